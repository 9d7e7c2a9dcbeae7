"""Datasets in COCO's structure: with pixel boxes on the panorama, or with PANDORA's boxes on the sphere."""

import math
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from panoctrl.records import BFoV, PanoObject, PanoRecord, check_full_sphere
from shared.geometry import MAX_SPAN_DEG, pixel_box_to_bfov
from shared.records.files import expecting, map_reporting_all_faults, read_json
from shared.records.images import find_image
from shared.records.sources import annotation_files, image_folders

PixelBox = tuple[str, float, float, float, float]  # category, x1, y1, x2, y2
# (each annotation's category and bbox, image width, image height) -> objects
Dialect = Callable[[list[tuple[str, list[float]]], int, int], list[PanoObject]]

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


def _pixel_objects(annotations: list[tuple[str, list[float]]], width: int, height: int) -> list[PanoObject]:
    boxes = []
    for name, bbox in annotations:
        if len(bbox) != 4 or (
            _looks_spherical(bbox) and len(annotations) > 1 and all(_looks_spherical(b) for _, b in annotations)
        ):
            raise ValueError(f"bbox {bbox} looks like angles; try `import pandora`")
        x, y, box_width, box_height = bbox
        if min(box_width, box_height) < 0:
            raise ValueError(f"bbox {bbox} has a negative size")
        boxes.append((name, x, y, x + box_width, y + box_height))
    return [
        PanoObject(category=name, bfov=BFoV.from_tensor(pixel_box_to_bfov(torch.tensor(box), height, width)))
        for name, *box in join_across_seam(boxes, width)
    ]


def spherical_object(name: str, bbox: list[float]) -> PanoObject:
    """Longitude and latitude in radians, two spans in degrees, and perhaps a roll, which the result encloses."""
    if not _looks_spherical(bbox):
        raise ValueError(f"bbox {bbox} does not start with two angles in radians; for pixel boxes try `import coco`")
    lon_rad, lat_rad, width_deg, height_deg, roll_deg = [*bbox, 0] if len(bbox) == 4 else bbox
    across, up = (math.tan(math.radians(min(span_deg, MAX_SPAN_DEG)) / 2) for span_deg in (width_deg, height_deg))
    sin, cos = abs(math.sin(math.radians(roll_deg))), abs(math.cos(math.radians(roll_deg)))
    spans_rad = (2 * math.atan(cos * across + sin * up), 2 * math.atan(sin * across + cos * up))
    bfov = torch.tensor([lon_rad, min(max(lat_rad, -math.pi / 2), math.pi / 2), *spans_rad]).rad2deg()
    return PanoObject(category=name, bfov=BFoV.from_tensor(bfov))


def _spherical_objects(annotations: list[tuple[str, list[float]]], width: int, height: int) -> list[PanoObject]:
    return [spherical_object(*annotation) for annotation in annotations]


def _read(path: Path, images: Path | None, dialect: Dialect, source: str) -> list[PanoRecord]:
    folders = image_folders(path, images)
    with expecting(path, "a COCO file of that kind"):
        coco = read_json(path)
        names = {str(category["id"]): category["name"] for category in coco["categories"]}
        annotations = defaultdict(list)
        for annotation in coco["annotations"]:
            annotations[str(annotation["image_id"])].append(
                (names[str(annotation["category_id"])], list(map(float, annotation["bbox"])))
            )
        if orphans := annotations.keys() - {str(image["id"]) for image in coco["images"]}:
            raise ValueError(f"annotations name image {orphans.pop()}, which is not listed")

        def record(image: dict[str, Any]) -> PanoRecord:
            width, height = int(image["width"]), int(image["height"])
            check_full_sphere(width, height, f"{path}: {image['file_name']}")
            objects = dialect(annotations[str(image["id"])], width, height)
            return PanoRecord(image=find_image(folders, image["file_name"]), source=source, objects=objects)

        return map_reporting_all_faults(record, coco["images"])


def import_coco(source: Path, split: str | None = None, images: Path | None = None) -> list[PanoRecord]:
    """`bbox` is x, y, width and height in pixels."""
    files, name = annotation_files(source, split), (source if source.is_dir() else source.parent).resolve().name
    return [record for path in files for record in _read(path, images, _pixel_objects, name)]


def import_pandora(source: Path, split: str | None = None, images: Path | None = None) -> list[PanoRecord]:
    files = annotation_files(source, split)
    return [record for path in files for record in _read(path, images, _spherical_objects, "pandora")]
