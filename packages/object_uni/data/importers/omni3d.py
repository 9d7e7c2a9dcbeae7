"""Omni3D. Only its driving subsets are known to give every object a true front."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from object_uni.data.importers.poses import blank_record, cuboid_fields, intrinsics_from_matrix
from object_uni.layout import framed_object
from object_uni.records import SceneObject, SceneRecord
from shared.datasets.left_out import Excluded, LeftOut
from shared.errors import InputError, Unusable
from shared.progress import progress
from shared.records.files import expecting, read_json
from shared.records.sources import annotation_files, find_image

# Cube R-CNN's own settings. Any of these measures is -1 where it is unknown.
MAX_DEPTH_ERROR, MIN_VISIBILITY, MAX_TRUNCATION = 0.5, 0.25, 0.75
_LAYOUT = "an Omni3D annotation"


def import_omni3d(source: Path, split: str | None = None, images: Path | None = None) -> list[SceneRecord]:
    files, left_out = annotation_files(source, split), LeftOut()
    files = [path for path in files if path == source or path.stem.endswith(("_train", "_val", "_test"))]
    if not files:
        raise InputError(f"{source} holds no *_train.json, *_val.json or *_test.json")
    return left_out.labelled([record for path in files for record in _subset(path, images, left_out)])


def _exclude(annotation: dict[str, Any]) -> None:
    def measure(name: str) -> float:
        return annotation.get(name, -1)

    if annotation["category_name"].casefold() in ("dontcare", "ignore", "void"):
        raise Excluded("dontcare, ignore or void")
    if annotation.get("behind_camera"):
        raise Excluded("behind the camera")
    if not annotation["valid3D"]:
        raise Excluded("no valid cuboid")
    for reason, applies in {
        "behind the camera": annotation["center_cam"][2] <= 0,
        "a size of 0 or less": min(annotation["dimensions"]) <= 0,
        "no lidar points": measure("lidar_pts") == 0,
        "no segmentation points": measure("segmentation_pts") == 0,
        f"a depth error over {MAX_DEPTH_ERROR}": measure("depth_error") > MAX_DEPTH_ERROR,
        f"at most {MIN_VISIBILITY:.0%} visible": 0 <= measure("visibility") <= MIN_VISIBILITY,
        f"at least {MAX_TRUNCATION:.0%} truncated": measure("truncation") >= MAX_TRUNCATION,
    }.items():
        if applies:
            raise Excluded(reason)


def _object(annotation: dict[str, Any], record: SceneRecord) -> SceneObject:
    _exclude(annotation)
    boxes = (annotation.get(f"bbox2D_{kind}") for kind in ("tight", "trunc", "proj"))
    box = next((tuple(box) for box in boxes if isinstance(box, list) and box[0] < box[2] and box[1] < box[3]), None)
    (width, height, length), (front, down, left) = annotation["dimensions"], np.array(annotation["R_cam"]).T
    pose = cuboid_fields(np.stack([front, left, -down], 1), annotation["center_cam"], (length, width, height))
    return framed_object(SceneObject(category=annotation["category_name"], box=box, **pose), record)


def _subset(path: Path, images: Path | None, left_out: LeftOut) -> list[SceneRecord]:
    # Its paths start at the folder that holds Omni3D/ beside each source's own folder.
    folders = [images] if images else [path.resolve().parent.parent, path.resolve().parent]
    source, by_image, records = path.stem.rsplit("_", 1)[0].casefold(), defaultdict(list), []
    with expecting(path, "an Omni3D file"):
        content = read_json(path)
        listed = {image.get("id") for image in content["images"]}
        for number, annotation in enumerate(content["annotations"]):
            place = f"{path}: annotations.{number}"
            with left_out.trying("objects", place, _LAYOUT):
                if annotation["image_id"] not in listed:
                    raise Unusable(
                        f"it names image {annotation['image_id']}, which is not listed", "on no listed image"
                    )
                by_image[annotation["image_id"]].append((place, annotation))
    for number, image in enumerate(progress(content["images"], path.name, unit=" images")):
        with left_out.trying("images", f"{path}: images.{number}", "an Omni3D image"):
            record = blank_record(find_image(folders, image["file_path"]), source, intrinsics_from_matrix(image["K"]))
            if record.size_px != (image["width"], image["height"]):
                labelled = f"{image['width']}×{image['height']}"
                raise Unusable(f"{record.image} was labelled at {labelled}", "labelled at another size")
            for place, annotation in by_image[image["id"]]:
                with left_out.trying("objects", place, _LAYOUT):
                    record.objects.append(_object(annotation, record))
            records.append(record)
    return records
