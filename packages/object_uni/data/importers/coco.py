"""Ordinary COCO boxes, which `estimate` can then give orientations."""

from pathlib import Path

from object_uni.data.importers.poses import blank_record
from object_uni.layout import framed_object
from object_uni.records import SceneObject, SceneRecord
from shared.datasets.coco import LAYOUT, coco_images
from shared.datasets.left_out import Excluded, LeftOut


def import_coco(source: Path, split: str | None = None, images: Path | None = None) -> list[SceneRecord]:
    left_out, records = LeftOut(), []
    found = coco_images(source, split, images, left_out)
    # Some tools set `iscrowd` on everything.
    marks_crowds = not all(annotation.crowd for image in found for annotation in image.annotations)
    for image in found:
        with left_out.trying("images", image.place, "a COCO image"):
            record = blank_record(image.path, image.dataset)
            for annotation in image.annotations:
                with left_out.trying("objects", annotation.place, LAYOUT):
                    if annotation.crowd and marks_crowds:
                        raise Excluded("crowds")
                    thing = SceneObject(category=annotation.category, box=image.pixel_box(annotation))
                    record.objects.append(framed_object(thing, record))
            records.append(SceneRecord.model_validate(dict(record)))  # for the limit on objects
    return left_out.labelled(records)
