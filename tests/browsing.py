"""What a user does on a page."""

import io
from contextlib import contextmanager

from PIL import Image
from playwright.sync_api import expect

# Text that would run if a page took it for HTML.
MARKUP = '<img src=x onerror="window.hacked=1">'


def dial(tab, label):
    return tab.get_by_label(f"number input for {label}", exact=True).locator("visible=true")


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


@contextmanager
def redrawing(tab, name):
    """Waits at its end until the named picture has changed."""
    picture = tab.locator(f"#{name} img")
    before = picture.get_attribute("src") if picture.count() else ""
    yield
    expect(picture).to_be_visible()
    expect(picture).not_to_have_attribute("src", before)
    expect(picture).to_have_js_property("complete", True)


def click_at(tab, name, x_share, y_share):
    picture = tab.locator(f"#{name} img")
    box = picture.bounding_box()
    picture.click(position={"x": x_share * box["width"], "y": y_share * box["height"]})


def download(tab, name):
    with tab.expect_download() as started:
        tab.locator(f'a[download="{name}"]').locator("visible=true").first.click()
    return started.value.path().read_bytes()


def download_image(tab, name):
    return Image.open(io.BytesIO(download(tab, name)))
