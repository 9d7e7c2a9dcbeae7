"""KITTI's object benchmark in its native layout, which labelling tools such as labelCloud also write."""

import math
from pathlib import Path

import numpy as np

from object_uni.data.importers.poses import blank_record, cuboid_fields, intrinsics_from_matrix
from object_uni.layout import framed_object, projected_box
from object_uni.records import SceneObject, SceneRecord
from shared.datasets.left_out import Excluded, LeftOut
from shared.errors import InputError
from shared.progress import progress
from shared.records.files import expecting, read_text
from shared.records.sources import find_image

# KITTI's own "moderate" difficulty.
MIN_HEIGHT_PX, MAX_OCCLUSION, MAX_TRUNCATION = 25, 1, 0.3


def import_kitti(source: Path, split: str | None = None, images: Path | None = None) -> list[SceneRecord]:
    folder = source / "training" if (source / "training").is_dir() else source
    if not (folder / "label_2").is_dir():
        raise InputError(f"{source} is not KITTI's object layout: it has no training/label_2")
    left_out, records = LeftOut(), []
    for frame in progress(_frames(source, folder, split), "Reading", unit=" frames"):
        labels = folder / "label_2" / f"{frame}.txt"
        with left_out.trying("images", labels, "a KITTI frame"):
            lines, projection = read_text(labels).splitlines(), _projection(folder / "calib" / f"{frame}.txt")
            image = find_image([images or folder / "image_2"], frame)
            record = blank_record(image, "kitti", intrinsics_from_matrix(projection[:, :3]))
            for number, line in enumerate(lines, 1):
                if line.strip():
                    with left_out.trying("objects", f"{labels}:{number}", "a KITTI label"):
                        record.objects.append(_object(line, projection, record))
            records.append(record)
    return left_out.labelled(records)


def _frames(source: Path, folder: Path, split: str | None) -> list[str]:
    labelled = {path.stem for path in (folder / "label_2").glob("[!.]*.txt")}
    if not split:
        return sorted(labelled)
    lists = next((path for path in (source / "ImageSets", folder / "../ImageSets") if path.is_dir()), source)
    if not (lists / f"{split}.txt").is_file():
        known = ", ".join(sorted(path.stem for path in lists.glob("*.txt"))) or "none"
        raise InputError(f"{source} has no split {split} (ImageSets holds: {known})")
    # A spreadsheet drops the leading zeros.
    unpadded = {frame.lstrip("0"): frame for frame in sorted(labelled)}
    lines = filter(None, map(str.strip, read_text(lists / f"{split}.txt").splitlines()))
    return list(dict.fromkeys(name if name in labelled else unpadded.get(name.lstrip("0"), name) for name in lines))


def _projection(path: Path) -> np.ndarray:
    rows = {name.strip(): values for name, _, values in (line.partition(":") for line in read_text(path).splitlines())}
    with expecting(path, "a KITTI calibration with a P2 line"):
        return np.array(rows["P2"].split(), dtype=float).reshape(3, 4)


def _object(line: str, projection: np.ndarray, record: SceneRecord) -> SceneObject:
    words = line.split()
    # A tool's own class names may hold spaces.
    first = next((index for index, word in enumerate(words) if index and not word[0].isalpha()), 1)
    name, numbers = " ".join(words[:first]), words[first:]
    if name.casefold() in ("dontcare", "misc"):
        raise Excluded("DontCare or Misc")
    if len(numbers) not in (14, 15):  # predictions add a score
        raise ValueError(f"it has {len(numbers)} numbers after its class, not 14")
    truncation, occlusion, _, x1, y1, x2, y2, height, width, length, x, y, z, yaw_rad = map(float, numbers[:14])
    if occlusion > MAX_OCCLUSION:
        raise Excluded("largely hidden, or not known to be visible")
    if z <= 0:
        raise Excluded("behind the camera")
    # Labels give the centre of the bottom face, as seen from the reference camera.
    location = np.array([x, y - height / 2, z]) + np.linalg.solve(projection[:, :3], projection[:, 3])
    sin, cos = math.sin(yaw_rad), math.cos(yaw_rad)
    pose = cuboid_fields(np.array([[cos, sin, 0], [0, 0, -1], [-sin, cos, 0]]), location, (length, width, height))
    if x1 == x2 and y1 == y2:  # a tool that labels only the point cloud leaves the box blank
        x1, y1, x2, y2 = projected_box(SceneObject(**pose), record)
        seen = max(min(x2, record.size_px[0]) - max(x1, 0), 0) * max(min(y2, record.size_px[1]) - max(y1, 0), 0)
        truncation = 1 - seen / ((x2 - x1) * (y2 - y1))
    if truncation > MAX_TRUNCATION:
        raise Excluded(f"more than {MAX_TRUNCATION:.0%} outside the image")
    thing = framed_object(SceneObject(category=name, box=(x1, y1, x2, y2), **pose), record)
    if y2 - y1 < MIN_HEIGHT_PX:
        raise Excluded(f"under {MIN_HEIGHT_PX} px high")
    return thing
