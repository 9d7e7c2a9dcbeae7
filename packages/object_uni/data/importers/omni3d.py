"""Omni3D. Only its driving subsets are known to give every object a true front."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from object_uni.data.importers.poses import cuboid_fields, intrinsics_from_matrix
from object_uni.records import SceneObject, SceneRecord
from shared.records.files import expecting, map_reporting_all_faults, read_json
from shared.records.images import find_image
from shared.records.sources import annotation_files


def import_omni3d(source: Path, split: str | None = None, images: Path | None = None) -> list[SceneRecord]:
    return [record for path in annotation_files(source, split) for record in _subset(path, images)]


def _object(annotation: dict[str, Any]) -> SceneObject | None:
    boxes = (annotation.get(f"bbox2D_{kind}") for kind in ("tight", "trunc", "proj"))
    box = next((box for box in boxes if isinstance(box, list) and box[0] < box[2] and box[1] < box[3]), None)
    if not annotation["valid3D"] or annotation.get("behind_camera") or box is None:
        return None
    (width, height, length), (front, down, left) = annotation["dimensions"], np.array(annotation["R_cam"]).T
    pose = cuboid_fields(np.stack([front, left, -down], 1), annotation["center_cam"], (length, width, height))
    return SceneObject(category=annotation["category_name"], box=tuple(box), **pose)


def _subset(path: Path, images: Path | None) -> list[SceneRecord]:
    # Its paths start at the folder that holds Omni3D/ beside each source's own folder.
    folders = [images] if images else [path.resolve().parent.parent, path.resolve().parent]
    with expecting(path, "an Omni3D file"):
        content = read_json(path)
        objects = defaultdict(list)
        for annotation in content["annotations"]:
            if annotation["category_name"].casefold() != "dontcare" and (thing := _object(annotation)):
                objects[annotation["image_id"]].append(thing)

        def record(image: dict[str, Any]) -> SceneRecord:
            return SceneRecord(
                image=find_image(folders, image["file_path"]),
                source=path.stem.rsplit("_", 1)[0].casefold(),
                width=image["width"],
                height=image["height"],
                intrinsics=intrinsics_from_matrix(image["K"]),
                objects=objects[image["id"]],
            )

        records = map_reporting_all_faults(record, content["images"])
        if left_out := len(content["annotations"]) - sum(len(record.objects) for record in records):
            print(f"{path.name}: left out {left_out} objects with no valid cuboid or box.", file=sys.stderr)
    return records
