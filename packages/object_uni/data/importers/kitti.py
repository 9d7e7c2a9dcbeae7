"""KITTI's object benchmark in its native layout."""

import math
import sys
from pathlib import Path

import numpy as np

from object_uni.data.importers.poses import cuboid_fields, intrinsics_from_matrix
from object_uni.records import SceneObject, SceneRecord
from shared.errors import InputError
from shared.records.files import expecting, map_reporting_all_faults, read_text
from shared.records.images import find_image

# KITTI's own "moderate" difficulty.
MIN_HEIGHT_PX, MAX_OCCLUSION, MAX_TRUNCATION = 25, 1, 0.3


def import_kitti(source: Path, split: str | None = None, images: Path | None = None) -> list[SceneRecord]:
    folder = source / "training" if (source / "training").is_dir() else source
    if not (folder / "label_2").is_dir():
        raise InputError(f"{source} is not KITTI's object layout: it has no training/label_2")
    frames = sorted(path.stem for path in (folder / "label_2").glob("[!.]*.txt"))
    if split:
        listing = folder.parent / "ImageSets" / f"{split}.txt"
        if not listing.is_file():
            known = ", ".join(sorted(path.stem for path in listing.parent.glob("*.txt"))) or "none"
            raise InputError(f"{source} has no split {split} (ImageSets holds: {known})")
        frames = list(dict.fromkeys(frame.zfill(6) for frame in read_text(listing).split()))
    left_out = 0

    def record(frame: str) -> SceneRecord:
        nonlocal left_out
        projection = _projection(folder / "calib" / f"{frame}.txt")
        labels = folder / "label_2" / f"{frame}.txt"
        objects = []
        for number, line in enumerate(read_text(labels).splitlines(), 1):
            if line.strip() and line.split()[0].casefold() != "dontcare":
                with expecting(f"{labels}:{number}", "a KITTI label"):
                    thing = _object(line, projection)
                objects += [thing] if thing else []
                left_out += thing is None
        image = find_image([images or folder / "image_2"], frame)
        return SceneRecord(
            image=image, source="kitti", intrinsics=intrinsics_from_matrix(projection[:, :3]), objects=objects
        )

    records = map_reporting_all_faults(record, frames)
    print(
        f"Left out {left_out} objects: Misc, under {MIN_HEIGHT_PX} px high, largely hidden, "
        f"or more than {MAX_TRUNCATION:.0%} outside the image.",
        file=sys.stderr,
    )
    return records


def _projection(path: Path) -> np.ndarray:
    rows = {name.strip(): values for name, _, values in (line.partition(":") for line in read_text(path).splitlines())}
    with expecting(path, "a KITTI calibration with a P2 line"):
        return np.array(rows["P2"].split(), dtype=float).reshape(3, 4)


def _object(line: str, projection: np.ndarray) -> SceneObject | None:
    name, *numbers = line.split()
    truncation, occlusion, _, x1, y1, x2, y2, height, width, length, x, y, z, yaw_rad = map(float, numbers[:14])
    if name.casefold() == "misc" or y2 - y1 < MIN_HEIGHT_PX or occlusion > MAX_OCCLUSION or truncation > MAX_TRUNCATION:
        return None
    # Labels give the centre of the bottom face, as seen from the reference camera.
    location = np.array([x, y - height / 2, z]) + np.linalg.solve(projection[:, :3], projection[:, 3])
    sin, cos = math.sin(yaw_rad), math.cos(yaw_rad)
    matrix = np.array([[cos, sin, 0], [0, 0, -1], [-sin, cos, 0]])
    return SceneObject(category=name, box=(x1, y1, x2, y2), **cuboid_fields(matrix, location, (length, width, height)))
