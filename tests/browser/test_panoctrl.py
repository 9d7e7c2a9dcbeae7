"""`panoctrl app` in a browser."""

import json

import numpy as np
import pytest
from browsing import MARKUP, click_at, dial, download, download_image, press, redrawing
from playwright.sync_api import expect

from panoctrl import PanoCtrlPipeline
from panoctrl.app import studio
from panoctrl.language.mentions import Caption, Mention
from panoctrl.records import PanoObject, PanoRecord
from panoctrl.tasks.read import Reading


@pytest.fixture
def pipeline(panoctrl_run, monkeypatch):
    """Four steps of training give no usable parser, so each phrase between commas is put on the left."""
    pipeline = PanoCtrlPipeline.from_pretrained(panoctrl_run / "model", "cpu")

    def said(prompt):
        for name in map(str.strip, prompt.split(",")):
            sofa = PanoObject(category="sofa", phrase=name, bfov={"lon": -90, "lat": -15, "width": 60, "height": 35})
            span = prompt.index(name), prompt.index(name) + len(name)
            yield Mention([sofa], directed=False, spans=dict.fromkeys(["name", "description", "clause"], span))

    def read(prompts, seed=None):
        return [Reading(Caption(prompt, list(said(prompt))), prompt.count(",") + 1) for prompt in prompts]

    monkeypatch.setattr(pipeline, "read", read)
    return pipeline


def test_parse_edit_generate_look_around_and_download(pipeline, visit, tab):
    with redrawing(tab, "layout"):
        visit(studio(pipeline))
    tab.get_by_label("Prompt").fill(f"a sofa, a bed, {MARKUP}")
    with redrawing(tab, "layout"):
        press(tab, "Lay out")
    expect(tab.get_by_text(f"3. {MARKUP}")).to_be_visible()
    with redrawing(tab, "layout"):
        click_at(tab, "layout", 0.75, 0.5)
    with redrawing(tab, "layout"):
        tab.get_by_label("2. a bed").check()
    with redrawing(tab, "layout"):
        press(tab, "Remove the chosen object")
    dial(tab, "Width").fill("100")
    with redrawing(tab, "panorama"):
        press(tab, "Generate")

    layout = json.loads(download(tab, "layout.json"))
    assert [thing["phrase"] for thing in layout["objects"]] == ["a sofa", MARKUP]
    assert layout["caption"] == f"a sofa, {MARKUP}"
    moved, untouched = (list(thing["bfov"].values()) for thing in layout["objects"])
    assert (moved, untouched) == (pytest.approx([90, 0, 100, 35], abs=1), [-90, -15, 60, 35])
    jpeg = download_image(tab, "panorama.jpg")
    assert b"equirectangular" in jpeg.info["xmp"]
    assert abs(np.array(jpeg, int) - np.array(pipeline.generate(PanoRecord(**layout))[0])).mean() < 4

    for name in ("layout-sphere", "panorama-sphere"):
        tab.wait_for_function(f"document.getElementById('{name}').viewer?.isLoaded()")
    box = tab.locator("#panorama-sphere").bounding_box()
    tab.mouse.move(box["x"] + 300, box["y"] + 100)
    tab.mouse.down()
    tab.mouse.move(box["x"] + 100, box["y"] + 100, steps=4)
    tab.mouse.up()
    assert abs(tab.evaluate("document.getElementById('panorama-sphere').viewer.getYaw()")) > 10


def test_a_new_prompt_is_laid_out_first_and_the_flat_picture_needs_no_viewer(pipeline, visit, tab):
    tab.route("**/pannellum.js", lambda route: route.abort())
    with redrawing(tab, "layout"):
        visit(studio(pipeline))
    tab.get_by_label("Prompt").fill("a lamp")
    with redrawing(tab, "panorama"):
        press(tab, "Generate")
    assert [thing["phrase"] for thing in json.loads(download(tab, "layout.json"))["objects"]] == ["a lamp"]
    expect(tab.locator("#panorama-sphere")).to_contain_text("could not be downloaded")
    tab.get_by_label("Prompt").fill("a, " * 9 + "b")
    press(tab, "Generate")
    expect(tab.get_by_text("this model places at most 8")).to_be_visible()


def test_the_environment_cannot_open_the_app_to_others(pipeline, monkeypatch):
    for name, value in {"SHARE": "True", "SERVER_NAME": "0.0.0.0", "ANALYTICS_ENABLED": "True"}.items():
        monkeypatch.setenv(f"GRADIO_{name}", value)
    page, settings = studio(pipeline), {}
    monkeypatch.setattr(page, "launch", lambda **given: (settings.update(given), "", ""))
    page.serve(wait=False)
    assert (settings["server_name"], settings["share"], page.analytics_enabled) == ("127.0.0.1", False, False)
