"""ImageNet3D. Its annotations are pickles, which are read here without the power to run code."""

import math
import pickle
import sys
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import torch
from numpy.lib import format as npy
from tqdm import tqdm

from object_uni.records import Orientation, SceneObject, SceneRecord
from shared.errors import InputError
from shared.geometry import angles_to_matrix, matrix_to_angles
from shared.records.files import expecting, map_reporting_all_faults, read_text
from shared.records.images import find_image

_MULTIARRAY = ("numpy.core.multiarray", "numpy._core.multiarray")
_PLAIN_DATA = {
    ("numpy", "ndarray"),
    ("numpy", "dtype"),
    *((module, name) for module in _MULTIARRAY for name in ("_reconstruct", "scalar")),
}


class _DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _PLAIN_DATA:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, and only plain data is read")
        return super().find_class(module.replace("numpy.core", "numpy._core"), name)


def _annotations(path: Path) -> list[dict[str, Any]]:
    try:
        with ZipFile(path) as archive, archive.open("annotations.npy") as file:
            read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
            shape, _, _ = read_header(file)
            return [] if 0 in shape else np.ravel(_DataUnpickler(file).load()).tolist()
    except (BadZipFile, EOFError, pickle.UnpicklingError) as error:
        raise InputError(f"{path}: {error}") from error


def _object(annotation: dict[str, Any]) -> SceneObject | None:
    if annotation.get("ignore", 0) > 0 or annotation.get("distance", 0) <= 0 or "px" not in annotation:
        return None
    if annotation.get("object_status") == "status_bad":
        return None
    azimuth, elevation, theta = (math.degrees(annotation[name]) for name in ("azimuth", "elevation", "theta"))
    angles_deg = [azimuth, (90 - elevation) % 360, theta]
    if angles_deg[1] > 180:  # the camera has gone over a pole
        angles_deg = matrix_to_angles(angles_to_matrix(torch.tensor(angles_deg).double())).tolist()
    x1, y1, x2, y2 = map(float, annotation["bbox"])
    return SceneObject(
        category=annotation["class"], box=(x1, y1, x2, y2), orientation=Orientation.from_angles(angles_deg)
    )


def import_imagenet3d(source: Path, split: str | None = None, images: Path | None = None) -> list[SceneRecord]:
    root = source / "annotations" if (source / "annotations").is_dir() else source
    files = sorted(root.rglob("[!.]*.npz"))
    if split:
        listings = (source / "lists").glob(f"*_{split}.txt")
        listed = {
            (path.stem.rsplit("_", 2)[0], Path(name).stem) for path in listings for name in read_text(path).split()
        }
        files = [path for path in files if (path.parent.name, path.stem) in listed]
    if not files:
        raise InputError(
            f"{source} holds no ImageNet3D annotation" + (f" that lists/*_{split}.txt names" if split else "")
        )
    left_out = 0

    def record(path: Path) -> SceneRecord:
        nonlocal left_out
        folder = (images or (source / "images" if root != source else source)) / path.parent.relative_to(root)
        with expecting(path, "an ImageNet3D annotation"):
            objects = [_object(annotation) for annotation in _annotations(path)]
        left_out += objects.count(None)
        return SceneRecord(
            image=find_image([folder], path.stem), source="imagenet3d", objects=list(filter(None, objects))
        )

    records = map_reporting_all_faults(record, tqdm(files, "Reading", mininterval=2))
    if left_out:
        print(f"Left out {left_out} objects that are marked as ignored or bad, or have no pose.", file=sys.stderr)
    return records
