"""Read the objects of a photograph, and turn one."""

import html
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import gradio as gr
from PIL import Image, ImageDraw

from object_uni.app.dials import ORIENTATION_DIALS
from object_uni.drawing import draw_poses
from object_uni.layout import framed
from object_uni.pipeline import ObjectUniPipeline
from object_uni.records import Orientation, SceneObject, SceneRecord
from object_uni.tasks.photos import Photo
from shared.errors import InputError
from shared.records.images import IMAGE_SUFFIXES, open_image
from shared.studio.page import SHOWN_PX, Page, Values, at_shown_size, downloads, picture, seed_box


@dataclass(frozen=True)
class Reading:
    image: Image.Image
    record: SceneRecord
    corner: tuple[float, float] | None = None  # of a box that is being drawn, in the shown picture

    def drawn(self, record: SceneRecord | None = None) -> Image.Image:
        shown = draw_poses(at_shown_size(self.image), record or self.record)
        if self.corner:
            ImageDraw.Draw(shown).circle(self.corner, 6, "#ffb020", "black")
        return shown


def _label(number: int, thing: SceneObject) -> str:
    confidence = "" if thing.confidence is None else f", confidence {thing.confidence:.0%}"
    fronts = f", {thing.symmetry} fronts alike" if thing.symmetry in (2, 4) else ""
    replaced = "" if thing.replaced_text is None else ", the model's words replaced"
    return f"{number}. {thing.category}{confidence}{fronts if thing.faces_a_way else ', no clear front'}{replaced}"


class PhotoDesk:
    def __init__(self, page: Page, pipeline: ObjectUniPipeline) -> None:
        self.page, self.pipeline = page, pipeline
        self.reading = gr.State()
        with gr.Row():
            with gr.Column():
                # A file, because Gradio's own decoding would lose transparency and 16-bit grey.
                self.upload = gr.File(label="Photo", file_types=["image", *IMAGE_SUFFIXES], height=130)
                self.choice = gr.Radio([], label="Objects", interactive=True)
                remove = gr.Button("Remove the chosen object", size="sm")
                self.sliders = [dial.slider() for dial in ORIENTATION_DIALS]
                self.seed = seed_box()
                turn = gr.Button("Turn the chosen object", variant="primary")
            with gr.Column():
                self.seen = picture("**As it is.** Click two opposite corners to add a box.", "seen")
                self.text = gr.Textbox(label="Description", interactive=False, lines=3)
            with gr.Column():
                self.turned = picture("**Turned**", "turned")
                self.files = downloads()
        self.outputs = [self.reading, self.choice, self.seen, self.text, self.turned, self.files, *self.sliders]

        chosen = [self.reading, self.choice]
        page.on([self.upload.upload], self._open, [self.upload], self.outputs, model=True)
        page.on([self.seen.select], self._click, [self.reading], self.outputs, model=True)
        page.on([remove.click], self._remove, chosen, self.outputs, model=True)
        page.on([self.choice.input], self._choose, chosen, [self.seen, *self.sliders])
        page.on([slider.input for slider in self.sliders], self._aim, [*chosen, *self.sliders], [self.seen])
        page.on([turn.click], self._turn, [*chosen, self.seed, *self.sliders], [self.turned, self.files], model=True)

    def show(self, image: Image.Image, objects: list[SceneObject], chosen: int = 0) -> Values:
        photo = Photo(framed(SceneRecord(objects=objects).named("the photo"), image.size), image)
        (record,) = self.pipeline.describe_photos([photo])
        reading = Reading(image, record)
        labels = [(_label(row + 1, thing), row) for row, thing in enumerate(record.objects)]
        return {
            self.reading: reading,
            self.choice: gr.Radio(labels, value=chosen if labels else None),
            self.text: record.spatial_text or "No object yet. Click two opposite corners of one.",
            self.turned: None,
            self.files: self.page.offer({"poses.json": record}),
            self.seen: reading.drawn(),
            **(self._dials(record.objects[chosen]) if labels else {}),
        }

    def _dials(self, thing: SceneObject) -> Values:
        return {it: round(math.remainder(a, 360)) for it, a in zip(self.sliders, thing.angles_deg(), strict=True)}

    def _open(self, given: Values, _: Any) -> Values:
        image = open_image(Path(given[self.upload]))
        try:
            objects = self.pipeline.photo(image).record.objects
        except InputError as error:  # without a detector, boxes can still be drawn
            objects = []
            gr.Warning(html.escape(str(error)))
        return self.show(image, objects)

    def _click(self, given: Values, click: Any) -> Values:
        reading = given[self.reading]
        if reading.corner is None:
            reading = replace(reading, corner=tuple(click.index))
            return {self.reading: reading, self.seen: reading.drawn()}
        scale = max(reading.image.size) / SHOWN_PX
        (x1, x2), (y1, y2) = (sorted(pair) for pair in zip(reading.corner, click.index, strict=True))
        if min(x2 - x1, y2 - y1) < 4:  # a second click on the corner takes it back
            reading = replace(reading, corner=None)
            return {self.reading: reading, self.seen: reading.drawn()}
        box: Any = tuple(round(edge * scale, 1) for edge in (x1, y1, x2, y2))
        return self.show(reading.image, [*reading.record.objects, SceneObject(box=box)], len(reading.record.objects))

    def _chosen(self, given: Values) -> tuple[Reading, int]:
        if given[self.choice] is None:
            raise InputError("drop a photo and choose one of its objects first")
        return given[self.reading], given[self.choice]

    def _remove(self, given: Values, _: Any) -> Values:
        reading, chosen = self._chosen(given)
        return self.show(reading.image, [it for row, it in enumerate(reading.record.objects) if row != chosen])

    def _choose(self, given: Values, _: Any) -> Values:
        reading, chosen = self._chosen(given)
        return {self.seen: reading.drawn(), **self._dials(reading.record.objects[chosen])}

    def _aim(self, given: Values, _: Any) -> Values:
        """The chosen object's axes follow the sliders."""
        angles_deg = [given[slider] for slider in self.sliders]
        if given[self.choice] is None or None in angles_deg or not 0 <= angles_deg[1] <= 180:
            return {self.seen: gr.skip()}
        reading, chosen = self._chosen(given)
        record = reading.record.model_copy(deep=True)
        record.objects[chosen].orientation = Orientation.from_angles(angles_deg)
        return {self.seen: reading.drawn(record)}

    def _turn(self, given: Values, _: Any) -> Values:
        reading, chosen = self._chosen(given)
        azimuth, polar, rotation = (given[slider] for slider in self.sliders)
        others = reading.record.boxes
        box = others.pop(chosen)
        image = self.pipeline.rotate(reading.image, box, azimuth, polar, rotation, given[self.seed], keep=others)
        files = self.page.offer({"turned.png": image, "poses.json": reading.record})
        return {self.turned: at_shown_size(image), self.files: files}
