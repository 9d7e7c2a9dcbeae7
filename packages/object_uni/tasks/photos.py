"""Reading photographs and their boxes, for every task that starts from one."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from object_uni.layout import (
    canvas_boxes,
    framed,
)
from object_uni.networks.model import ObjectUni
from object_uni.networks.reader import Prompt
from object_uni.pictures import object_crop, to_canvas
from object_uni.records import Box, SceneRecord
from shared.errors import InputError
from shared.judges.detector import Detector
from shared.judges.loading import load_detector
from shared.records.categories import UNKNOWN_CATEGORY
from shared.records.files import faults_at, map_reporting_all_faults
from shared.records.images import image_size, open_image, upright_rgb
from shared.storage.quiet import loading_quietly

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
IMAGES_PER_BATCH = 16
OBJECTS_PER_BATCH = 512

Picture = str | Path | Image.Image


class Photo(NamedTuple):
    """A framed record with its pixels."""

    record: SceneRecord
    image: Image.Image


def listed(scenes: SceneRecord | Sequence[SceneRecord]) -> list[SceneRecord]:
    return [scenes] if isinstance(scenes, SceneRecord) else list(scenes)


class Photos:
    def __init__(self, network: ObjectUni, detector: str = DEFAULT_DETECTOR) -> None:
        self.network, self.detector_name = network, detector

    @cached_property
    def detector(self) -> Detector:
        with loading_quietly():
            return load_detector(self.detector_name, self.network.device)

    def photo(self, picture: Picture, boxes: Sequence[Box] | None = None) -> Photo:
        """Boxes are in pixels of the upright picture. Without any, the detector proposes them."""
        path = None if isinstance(picture, Image.Image) else Path(picture)
        image = upright_rgb(picture) if isinstance(picture, Image.Image) else open_image(Path(picture))
        objects: list[dict] = [{"box": box} for box in boxes or []]
        if boxes is None:
            found = self.detector.detect(image, [name for name in self.network.categories if name != UNKNOWN_CATEGORY])
            objects = [{"category": it.category, "box": [round(edge, 1) for edge in it.box]} for it in found]
        with faults_at(path or "the image"):
            record = SceneRecord.model_validate({"image": path, "objects": objects})
        return Photo(framed(record.named(path or "the image"), image.size), image)

    def _photos(
        self, source: Picture | SceneRecord | Sequence[SceneRecord], boxes: Sequence[Box] | None
    ) -> Iterator[Photo]:
        if isinstance(source, Picture):
            return iter([self.photo(source, boxes)])
        if boxes is not None:
            raise InputError("records carry their own boxes")
        records = map_reporting_all_faults(lambda record: framed(record, image_size(record)), listed(source))
        return (Photo(record, open_image(record.image_path())) for record in records)

    def prompt(self, photo: Photo) -> Prompt:
        """What the model is shown of a photo."""
        anchor, picture = self.network.config.anchor, to_canvas(photo.image, self.network.config.language.image_px)
        crops = [object_crop(photo.image, box, anchor.crop) for box in photo.record.boxes]
        return Prompt(picture=picture, boxes=canvas_boxes(photo.record), crops=crops)
