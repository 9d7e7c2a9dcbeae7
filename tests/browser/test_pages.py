"""The pages that open straight from disk."""

import pytest
from browsing import MARKUP, press
from PIL import Image
from playwright.sync_api import expect

from panoctrl.data.review import write_review
from panoctrl.records import PanoRecord
from shared.report.page import Example, Findings, write_page


@pytest.mark.parametrize("run", ["panoctrl_run", "object_uni_run"])
def test_a_report_opens_from_disk_with_every_picture(run, request, tab):
    tab.goto((request.getfixturevalue(run) / "report.html").as_uri())
    widths = tab.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) > 10
    assert min(widths) > 0
    expect(tab.get_by_text("val/loss").first).to_be_visible()


def test_text_in_a_report_stays_text(tab, tmp_path):
    example = Example(MARKUP, {MARKUP: Image.new("RGB", (8, 8))})
    write_page(tmp_path / "report.html", MARKUP, [MARKUP], Findings({MARKUP: {MARKUP: 1}}, {MARKUP: [example]}))
    tab.goto((tmp_path / "report.html").as_uri())
    expect(tab.locator("body").get_by_text(MARKUP)).to_have_count(7)


def test_the_review_page_saves_what_was_clicked(tab, tmp_path):
    records = [PanoRecord(image=tmp_path / name, caption=MARKUP, objects=[]) for name in ("a.png", 'b "&.png')]
    for record in records:
        Image.new("RGB", (64, 32)).save(record.image)
    tab.goto(write_review(records, tmp_path / "review").as_uri())
    tab.locator("img").nth(1).click()
    tab.reload()
    with tab.expect_download() as started:
        press(tab, "save rejected.txt (1)")
    assert started.value.path().read_text() == str(records[1].image.resolve())
