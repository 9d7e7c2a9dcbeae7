"""Pictures, folders and records as one list of things to read."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from object_uni.drawing import DRAWING_NAME
from object_uni.records import Box, SceneRecord
from shared.datasets.left_out import LeftOut, pictures_in
from shared.errors import InputError
from shared.records.files import faults_at
from shared.records.images import upright_rgb

Picture = str | Path | Image.Image


class Source(NamedTuple):
    record: SceneRecord
    image: Image.Image | None  # if it is in no file
    to_detect: bool


Sources = Picture | SceneRecord | Sequence[Picture | SceneRecord | Source]


def _of_picture(picture: Picture, boxes: Sequence[Box] | None) -> Source:
    image, path = (upright_rgb(picture), None) if isinstance(picture, Image.Image) else (None, Path(picture))
    size = {"width": image.width, "height": image.height} if image else {}
    objects = [{"box": box} for box in ([] if boxes is None else boxes)]
    with faults_at(path or "the image"):
        record = SceneRecord.model_validate({"image": path, "objects": objects, **size})
    return Source(record.named(path or "the image"), image, boxes is None)


def _of_folder(folder: Path) -> list[Path]:
    left_out = LeftOut()
    pictures = pictures_in(folder, left_out, DRAWING_NAME)
    left_out.report(bool(pictures))
    return pictures


def gathered(sources: Sources, boxes: Sequence[Box] | None = None) -> list[Source]:
    """A folder stands for the pictures in and below it. What has a picture and no boxes goes to the detector."""
    found = []
    for item in [sources] if isinstance(sources, Picture | SceneRecord) else sources:
        if isinstance(item, Source):
            found.append(item)
        elif isinstance(item, SceneRecord):
            if boxes is not None:
                raise InputError("records carry their own boxes")
            found.append(Source(item, None, item.image is not None and not item.objects))
        elif not isinstance(item, Image.Image) and Path(item).is_dir():
            found += [_of_picture(path, boxes) for path in _of_folder(Path(item))]
        else:
            found.append(_of_picture(item, boxes))
    if boxes is not None and len(found) > 1:
        raise InputError(f"boxes are for one picture, and there are {len(found)}; give each its own in a manifest")
    return found
