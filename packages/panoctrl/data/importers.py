"""Annotated panorama datasets as records."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from panoctrl.records import BFoV, PanoObject, PanoRecord
from shared.errors import InputError
from shared.geometry import MAX_SPAN_DEG, pixel_box_to_bfov
from shared.records.files import faults_at, map_reporting_all_faults, parse_json, read_text
from shared.records.images import find_image

PixelBox = tuple[str, float, float, float, float]  # category, x1, y1, x2, y2

_EDGE_PX = 1.5


@contextmanager
def _reading(path: Path, layout: str) -> Iterator[Any]:
    """A JSON file's content. Any surprise in its structure becomes an error that names the file."""
    content = parse_json(read_text(path), path)
    try:
        with faults_at(path):
            yield content
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not {layout}: {type(error).__name__}: {error}") from error


def _annotation_files(source: Path, split: str | None) -> list[Path]:
    if source.is_file() and split is None:
        return [source]
    if not source.is_dir():
        raise InputError(
            f"{source}: {'--split chooses among the files of a folder' if source.exists() else 'no such file or folder'}"
        )
    pattern = f"*{split}*.json" if split else "*.json"
    files = sorted([*source.glob(pattern), *source.glob(f"annotations/{pattern}")])
    if not files:
        raise InputError(f"{source} holds no {pattern}")
    return files


def _image_folders(annotations: Path, images: Path | None) -> list[Path]:
    if images:
        return [images]
    root = annotations.parent.parent if annotations.parent.name == "annotations" else annotations.parent
    return [root, *sorted(folder for folder in root.iterdir() if folder.is_dir())]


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


def import_coco(source: Path, split: str | None = None, images: Path | None = None) -> list[PanoRecord]:
    """COCO JSON whose `bbox` is x, y, width, height in pixels of a full panorama."""
    return [
        record for path in _annotation_files(source, split) for record in _coco_file(path, _image_folders(path, images))
    ]


def _coco_file(path: Path, folders: list[Path]) -> list[PanoRecord]:
    with _reading(path, "COCO annotations with pixel boxes") as coco:
        names = {category["id"]: category["name"] for category in coco["categories"]}
        boxes: dict[Any, list[PixelBox]] = defaultdict(list)
        for annotation in coco["annotations"]:
            x, y, width, height = map(float, annotation["bbox"])
            if min(width, height) < 0:
                raise ValueError(f"bbox {annotation['bbox']} has a negative size")
            boxes[annotation["image_id"]].append((names[annotation["category_id"]], x, y, x + width, y + height))
        corners = [box[1:3] for found in boxes.values() for box in found]
        if (
            corners
            and all(abs(x) <= math.pi and abs(y) <= math.pi / 2 for x, y in corners)
            and any(min(c) < 0 for c in corners)
        ):
            raise ValueError("its boxes are angles in radians")
        if orphans := boxes.keys() - {image["id"] for image in coco["images"]}:
            raise ValueError(f"annotations name image {orphans.pop()}, which is not listed")

        def record(image: dict[str, Any]) -> PanoRecord:
            width, height = image["width"], image["height"]
            if abs(width - 2 * height) > 2:
                raise InputError(f"{path}: {image['file_name']} is {width}×{height}, but a full panorama is 2:1")
            objects = [
                PanoObject(category=name, bfov=BFoV.from_tensor(pixel_box_to_bfov(torch.tensor(box), height, width)))
                for name, *box in join_across_seam(boxes[image["id"]], width)
            ]
            return PanoRecord(image=find_image(folders, image["file_name"]), objects=objects)

        return map_reporting_all_faults(record, coco["images"])


def import_360indoor(source: Path, split: str | None = None, images: Path | None = None) -> list[PanoRecord]:
    """A JSON file for each panorama, with `boxes` of x, y, longitude and latitude in radians, spans in degrees, name."""
    if split:
        raise InputError("360-Indoor's files have no splits; leave --split out")

    def record(path: Path) -> PanoRecord:
        with _reading(path, "a 360-Indoor annotation") as annotation:
            objects = []
            for _, _, lon_rad, lat_rad, width_deg, height_deg, name in annotation["boxes"]:
                bfov = [
                    math.degrees(lon_rad),
                    math.degrees(lat_rad),
                    min(width_deg, MAX_SPAN_DEG),
                    min(height_deg, MAX_SPAN_DEG),
                ]
                objects.append(PanoObject(category=name, bfov=BFoV.from_tensor(torch.tensor(bfov))))
            return PanoRecord(image=find_image(_image_folders(path, images), path.stem), objects=objects)

    return map_reporting_all_faults(record, _annotation_files(source, None))


IMPORTERS: dict[str, Callable[[Path, str | None, Path | None], list[PanoRecord]]] = {
    "coco": import_coco,
    "360indoor": import_360indoor,
}
