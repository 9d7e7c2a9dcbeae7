"""Arrange cuboids, and generate their picture."""

from typing import Any

import gradio as gr
from PIL import Image

from object_uni.app.dials import ORIENTATION_DIALS
from object_uni.drawing import draw_cuboids
from object_uni.layout import DEFAULT_SIDE_PX, framed, placed_object
from object_uni.pipeline import ObjectUniPipeline
from object_uni.records import Orientation, SceneObject, SceneRecord
from shared.errors import InputError
from shared.records.categories import UNKNOWN_CATEGORY, canonical_category
from shared.studio.editor import Arrangement, Dial, Editor, Item
from shared.studio.page import Page, Values, downloads, picture, seed_box

_DIALS = (Dial("Left to right", 0, 100), Dial("Top to bottom", 0, 100), Dial("Size", 10, 120), *ORIENTATION_DIALS)
_OPENING = {"sofa": (35, 66, 65, -30, 70, 0), "chair": (74, 32, 50, 45, 70, 0)}
_ADDED = (50, 50, 55, 30, 70, 0)


def _scene(items: list[Item], caption: str | None = None) -> SceneRecord:
    objects = []
    for item in items:
        x, y, span, *angles_deg = item.values
        objects.append(placed_object(item.name, (x / 100, y / 100), span / 100, Orientation.from_angles(angles_deg)))
    return framed(SceneRecord(caption=caption, objects=objects).named("the scene"))


def _draw(arrangement: Arrangement) -> Image.Image:
    return draw_cuboids(_scene(arrangement.items), arrangement.chosen)


def _place_at(x: float, y: float) -> tuple[float, float]:
    return round(100 * x / DEFAULT_SIDE_PX), round(100 * y / DEFAULT_SIDE_PX)


class Arrange:
    def __init__(self, page: Page, pipeline: ObjectUniPipeline) -> None:
        self.page, self.pipeline = page, pipeline
        known = [name for name in pipeline.model.categories if name != UNKNOWN_CATEGORY] or [UNKNOWN_CATEGORY]
        opening = {name: values for name, values in _OPENING.items() if name in known} or {known[0]: _ADDED}
        caption = " and ".join(map("a {} {}".format, ("red", "blue"), opening))
        with gr.Row(equal_height=True):
            self.caption = gr.Textbox(caption, label="Caption: what each object looks like", scale=5)
            self.seed = seed_box()
        with gr.Row():
            controls = gr.Column()
            with gr.Column():
                preview = picture("**Poses.** Click to move the chosen object.", "poses")
                generate = gr.Button("Generate", variant="primary")
            with gr.Column():
                self.result = picture("**Generated**", "generated")
                self.files = downloads()
            with controls:
                self.category = gr.Dropdown(known, label="Category", allow_custom_value=True)
                add = gr.Button("Add", size="sm")
                self.editor = editor = Editor(page, preview, _DIALS, _draw, _place_at)
        self.last = gr.State()

        def start(*_: Any) -> Values:
            return editor.show([Item(*pair) for pair in opening.items()])

        page.on([page.load], start, [self.last], editor.outputs)
        page.on([add.click], self._add, [self.category, *editor.inputs], editor.outputs)
        inputs = [self.caption, self.seed, *editor.inputs]
        page.on([generate.click], self._generate, inputs, [self.result, self.files, self.last], model=True)

    def _add(self, given: Values, _: Any) -> Values:
        if not (given[self.category] or "").strip():
            raise InputError("choose or type a category first")
        items = self.editor.read(given).items
        return self.editor.show([*items, Item(canonical_category(given[self.category]), _ADDED)], len(items))

    def _generate(self, given: Values, _: Any) -> Values:
        scene = _scene(self.editor.read(given).items, given[self.caption])
        (image,) = self.pipeline.generate(scene, given[self.seed])
        files = self.page.offer({"scene.png": image, "scene.json": scene})
        boxed = [SceneObject(category=thing.category, box=thing.box) for thing in scene.objects]
        return {self.result: files[0], self.files: files, self.last: (image, boxed)}

    def generated(self, given: Values) -> tuple[Image.Image, list[SceneObject]]:
        if given[self.last] is None:
            raise InputError("generate a picture first")
        return given[self.last]
