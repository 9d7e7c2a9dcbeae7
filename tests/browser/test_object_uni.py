"""`object-uni app` in a browser."""

import json
from types import SimpleNamespace

import numpy as np
import pillow_heif
import pytest
from browsing import MARKUP, click_at, dial, download, download_image, press, redrawing
from PIL import Image
from playwright.sync_api import expect

from object_uni import ObjectUniPipeline
from object_uni.app import studio
from object_uni.records import SceneRecord
from shared.judges.detector import Detection


@pytest.fixture
def pipeline(object_uni_run):
    pipeline = ObjectUniPipeline.from_pretrained(object_uni_run / "model", "cpu")
    pipeline.detector = SimpleNamespace(detect=lambda image, names: [Detection("car", (10, 10, 70, 50), 0.9)])
    return pipeline


def test_read_a_photo_add_a_box_and_turn_it(pipeline, visit, tab, tmp_path):
    photo = Image.effect_mandelbrot((200, 100), (-2, -1, 1, 1), 40).convert("RGB")
    photo.save(tmp_path / "my photo.png")
    visit(studio(pipeline))
    with redrawing(tab, "seen"):
        tab.locator("input[type=file]").first.set_input_files(tmp_path / "my photo.png")
    expect(tab.get_by_text("1. car, confidence")).to_be_visible()
    for corner in ((0.9, 0.8), (0.6, 0.3)):
        with redrawing(tab, "seen"):
            click_at(tab, "seen", *corner)
    record = json.loads(download(tab, "poses.json"))
    box = record["objects"][1]["box"]
    assert (record["objects"][0]["category"], box) == ("car", pytest.approx([120, 30, 180, 80], abs=1.5))
    expect(tab.get_by_label("Description")).to_have_value(record["spatial_text"])

    for label, angle in (("Turn", 90), ("View from", 80), ("Roll", 0)):
        dial(tab, label).fill(str(angle))
    with redrawing(tab, "turned"):
        press(tab, "Turn the chosen object")
    wanted = pipeline.rotate(photo, box, 90, 80, 0)
    assert abs(np.array(download_image(tab, "turned.png"), int) - np.array(wanted)).max() <= 1


def test_a_heic_opens(pipeline, visit, tab, tmp_path):
    pillow_heif.from_pillow(Image.new("RGB", (100, 200))).save(tmp_path / "IMG_1.HEIC")
    visit(studio(pipeline))
    with redrawing(tab, "seen"):
        tab.locator("input[type=file]").first.set_input_files(tmp_path / "IMG_1.HEIC")
    assert json.loads(download(tab, "poses.json"))["height"] == 200


def test_arrange_generate_and_read_the_result(pipeline, visit, tab):
    with redrawing(tab, "poses"):
        visit(studio(pipeline))
        tab.get_by_role("tab", name="Arrange and generate").click()
    with redrawing(tab, "poses"):
        press(tab, "Remove the chosen object")
    tab.get_by_label("Category").fill(MARKUP)
    tab.get_by_label("Category").press("Enter")
    with redrawing(tab, "poses"):
        press(tab, "Add")
    with redrawing(tab, "poses"):
        click_at(tab, "poses", 0.25, 0.75)
    with redrawing(tab, "poses"):
        dial(tab, "Turn").fill("-90")
    with redrawing(tab, "generated"):
        press(tab, "Generate")

    scene = SceneRecord(**json.loads(download(tab, "scene.json")))
    added = scene.objects[-1]
    assert (added.category, added.orientation.azimuth) == (MARKUP, 270)
    assert [(added.box[axis] + added.box[axis + 2]) / 1024 for axis in (0, 1)] == pytest.approx([0.25, 0.75], abs=0.03)
    assert abs(np.array(download_image(tab, "scene.png"), int) - np.array(pipeline.generate(scene)[0])).max() <= 1
    with redrawing(tab, "seen"):
        press(tab, "Read or turn this picture")
    expect(tab.get_by_text(f"{MARKUP}, confidence")).to_be_visible()


def test_mistakes_are_explained(pipeline, visit, tab, tmp_path):
    (tmp_path / "torn.png").write_bytes(b"not a picture")
    visit(studio(pipeline))
    press(tab, "Turn the chosen object")
    expect(tab.get_by_text("drop a photo and choose")).to_be_visible()
    tab.locator("input[type=file]").first.set_input_files(tmp_path / "torn.png")
    expect(tab.get_by_text("cannot read image")).to_be_visible()
