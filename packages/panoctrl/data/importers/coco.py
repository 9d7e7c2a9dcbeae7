"""Datasets in COCO's structure: with pixel boxes on the panorama, or with PANDORA's boxes on the sphere."""

import math
from collections.abc import Callable
from pathlib import Path

import torch

from panoctrl.records import BFoV, PanoObject, PanoRecord, check_panorama
from shared.datasets.coco import LAYOUT, CocoImage, coco_images
from shared.datasets.left_out import LeftOut
from shared.errors import InputError, Unusable
from shared.geometry import MAX_SPAN_DEG, pixel_box_to_bfov

PixelBox = tuple[str, float, float, float, float]  # category, x1, y1, x2, y2

_EDGE_PX = 1.5


def join_across_seam(boxes: list[PixelBox], width: float) -> list[PixelBox]:
    """Make one box, with x2 > width, of two that meet at the seam with one category and much the same rows."""

    def row_overlap(first: PixelBox, second: PixelBox) -> float:
        union = max(first[4], second[4]) - min(first[2], second[2])
        return (min(first[4], second[4]) - max(first[2], second[2])) / max(union, 1e-9)

    ending = [i for i, box in enumerate(boxes) if box[3] >= width - _EDGE_PX and box[1] > _EDGE_PX]
    starting = [i for i, box in enumerate(boxes) if box[1] <= _EDGE_PX and box[3] < width - _EDGE_PX]
    pairs = [(row_overlap(boxes[i], boxes[j]), i, j) for i in ending for j in starting if boxes[i][0] == boxes[j][0]]
    result, used = dict(enumerate(boxes)), set()
    for overlap, i, j in sorted(pairs, reverse=True):
        if overlap > 0.5 and i not in used and j not in used:
            used |= {i, j}
            (name, x1, top, _, bottom), (_, _, other_top, x2, other_bottom) = boxes[i], result.pop(j)
            result[i] = (name, x1, min(top, other_top), width + x2, max(bottom, other_bottom))
    return list(result.values())


def _looks_spherical(bbox: list[float]) -> bool:
    return abs(bbox[0]) <= math.pi + 0.01 and abs(bbox[1]) <= math.pi / 2 + 0.01


def _pixel_objects(image: CocoImage, left_out: LeftOut) -> list[PanoObject]:
    (width, height), boxes = image.header.size_px, []
    for annotation in image.annotations:
        with left_out.trying("objects", annotation.place, LAYOUT):
            x1, y1, x2, y2 = image.pixel_box(annotation)
            boxes.append((annotation.category, x1, max(y1, 0), min(x2, x1 + width), min(y2, height)))
    return [
        PanoObject(category=name, bfov=BFoV.from_tensor(pixel_box_to_bfov(torch.tensor(box), height, width)))
        for name, *box in join_across_seam(boxes, width)
    ]


def spherical_object(name: str, bbox: list[float]) -> PanoObject:
    """Longitude and latitude in radians, two spans in degrees, and perhaps a roll, which the result encloses."""
    if not _looks_spherical(bbox):
        raise Unusable(f"bbox {bbox} does not start with two angles in radians; for pixel boxes try `import coco`")
    lon_rad, lat_rad, width_deg, height_deg, roll_deg = [*bbox, 0] if len(bbox) == 4 else bbox
    if min(width_deg, height_deg) <= 0:
        raise Unusable(f"bbox {bbox} has no area", "empty boxes")
    across, up = (math.tan(math.radians(min(span_deg, MAX_SPAN_DEG)) / 2) for span_deg in (width_deg, height_deg))
    sin, cos = abs(math.sin(math.radians(roll_deg))), abs(math.cos(math.radians(roll_deg)))
    spans_rad = (2 * math.atan(cos * across + sin * up), 2 * math.atan(sin * across + cos * up))
    bfov = torch.tensor([lon_rad, min(max(lat_rad, -math.pi / 2), math.pi / 2), *spans_rad]).rad2deg()
    return PanoObject(category=name, bfov=BFoV.from_tensor(bfov))


def _spherical_objects(image: CocoImage, left_out: LeftOut) -> list[PanoObject]:
    objects = []
    for annotation in image.annotations:
        with left_out.trying("objects", annotation.place, LAYOUT):
            objects.append(spherical_object(annotation.category, annotation.bbox))
    return objects


def _records(
    found: list[CocoImage],
    objects_of: Callable[[CocoImage, LeftOut], list[PanoObject]],
    left_out: LeftOut,
    source: str | None = None,
) -> list[PanoRecord]:
    records = []
    for image in found:
        with left_out.trying("images", image.place, "a panorama"):
            record = PanoRecord(image=image.path, source=source or image.dataset, objects=[]).named(image.place)
            check_panorama(record).objects = objects_of(image, left_out)
            records.append(record)
    return left_out.labelled(records)


def import_coco(source: Path, split: str | None = None, images: Path | None = None) -> list[PanoRecord]:
    """`bbox` is x, y, width and height in pixels."""
    left_out = LeftOut()
    found = coco_images(source, split, images, left_out)
    bboxes = [it.bbox for image in found for it in image.annotations if len(it.bbox) > 3 and max(it.bbox[2:]) > 1]
    if all(map(_looks_spherical, bboxes)) and any(bbox[0] % 1 or bbox[1] % 1 or len(bbox) > 4 for bbox in bboxes):
        raise InputError(f"{source}: its boxes, such as {bboxes[0]}, look like angles; try `import pandora`")
    return _records(found, _pixel_objects, left_out)


def import_pandora(source: Path, split: str | None = None, images: Path | None = None) -> list[PanoRecord]:
    left_out = LeftOut()
    return _records(coco_images(source, split, images, left_out), _spherical_objects, left_out, "pandora")
