"""Type a prompt, edit its layout, generate, and look around."""

from typing import Any

import gradio as gr
import torch
from PIL import Image

from panoctrl.app.viewer import sphere_view
from panoctrl.drawing import draw_layout, sector_map
from panoctrl.pipeline import PanoCtrlPipeline
from panoctrl.records import BFoV, PanoObject, PanoRecord
from shared.errors import InputError
from shared.geometry import pixel_to_lonlat
from shared.studio.editor import Arrangement, Dial, Editor, Item
from shared.studio.page import Page, Values, downloads, picture, seed_box

_EXAMPLE = "a red sofa on my left, a green plant ahead and a blue bed behind me"
_MAP_HEIGHT_PX = 512
_DIALS = (
    Dial("Direction", -180, 180, "0 is ahead, 90 on your right, ±180 behind"),
    Dial("Elevation", -90, 90, "0 is eye level, 90 overhead"),
    Dial("Width", 1, 179),
    Dial("Height", 1, 179),
)


def _item(thing: PanoObject) -> Item:
    lon, lat, width, height = (round(angle) for angle in thing.bfov.model_dump().values())
    return Item(
        thing.phrase or thing.category, (lon, lat, *(min(max(span, 1), 179) for span in (width, height))), thing
    )


def _objects(items: list[Item]) -> list[PanoObject]:
    boxes = (BFoV(**dict(zip(BFoV.model_fields, item.values, strict=True))) for item in items)
    return [item.source.model_copy(update={"bfov": bfov}) for item, bfov in zip(items, boxes, strict=True)]


def _draw(arrangement: Arrangement) -> Image.Image:
    return draw_layout(sector_map(_MAP_HEIGHT_PX), _objects(arrangement.items), arrangement.chosen)


def _direction_at(x: float, y: float) -> tuple[float, float]:
    lon, lat = pixel_to_lonlat(torch.tensor([x, y]), _MAP_HEIGHT_PX, 2 * _MAP_HEIGHT_PX).round().tolist()
    return lon, lat


class Compose:
    def __init__(self, page: Page, pipeline: PanoCtrlPipeline) -> None:
        self.page, self.pipeline = page, pipeline
        gr.Markdown("# PanoCtrl")
        with gr.Row(equal_height=True):
            self.prompt = gr.Textbox(_EXAMPLE, label="Prompt", scale=5)
            self.seed = seed_box()
            with gr.Column():
                lay_out, generate = gr.Button("Lay out"), gr.Button("Generate", variant="primary")
        with gr.Row():
            controls = gr.Column(scale=2)
            with gr.Column(scale=3):
                layout = picture("**Layout.** Click to move the chosen object.", "layout")
                sphere_view(layout, "layout-sphere")
            with gr.Column(scale=3):
                self.flat = picture("**Panorama.** Drag the lower view to look around.", "panorama")
                sphere_view(self.flat, "panorama-sphere")
                self.files = downloads()
            with controls:
                self.editor = Editor(page, layout, _DIALS, _draw, _direction_at)
        self.laid_out = gr.State("")  # the prompt that the editor's objects came from

        edited = [self.laid_out, *self.editor.outputs]
        page.on([page.load, self.prompt.submit, lay_out.click], self._lay_out, [self.prompt], edited, model=True)
        inputs = [self.prompt, self.seed, self.laid_out, *self.editor.inputs]
        page.on([generate.click], self._generate, inputs, [self.flat, self.files, *edited], model=True)

    def _lay_out(self, given: Values, _: Any = None) -> Values:
        if not (prompt := given[self.prompt].strip()):
            raise InputError("the prompt is empty")
        (layout,) = self.pipeline.parse(prompt)
        return {self.laid_out: prompt, **self.editor.show(list(map(_item, layout.objects)))}

    def _generate(self, given: Values, _: Any) -> Values:
        prompt = given[self.prompt].strip()
        fresh = {} if prompt and prompt == given[self.laid_out] else self._lay_out(given)
        layout = PanoRecord(caption=prompt, objects=_objects(self.editor.read(given | fresh).items))
        (panorama,) = self.pipeline.generate(layout, given[self.seed])
        files = self.page.offer({"panorama.jpg": panorama, "layout.json": self.pipeline.reconcile([layout])[0]})
        return fresh | {self.flat: files[0], self.files: files}
