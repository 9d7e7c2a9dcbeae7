"""ImageNet3D. Its annotations are pickles, which are read here without the power to run code."""

import math
import pickle
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import torch
from numpy.lib import format as npy

from object_uni.data.importers.poses import blank_record
from object_uni.layout import framed_object
from object_uni.records import Orientation, SceneObject, SceneRecord
from shared.datasets.left_out import Excluded, LeftOut
from shared.errors import InputError, Unusable
from shared.geometry import angles_to_matrix, matrix_to_angles
from shared.progress import progress
from shared.records.files import read_text
from shared.records.guard import note_input
from shared.records.images import Header, image_header
from shared.records.sources import files_below, find_image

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
        with ZipFile(note_input(path)) as archive, archive.open("annotations.npy") as file:
            read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
            shape, _, _ = read_header(file)
            return [] if 0 in shape else np.ravel(_DataUnpickler(file).load()).tolist()
    except (BadZipFile, EOFError, pickle.UnpicklingError) as error:
        raise Unusable(f"{path}: {error}", "unreadable") from error


def _object(annotation: dict[str, Any], header: Header) -> SceneObject:
    """Its labels are for the pixels as they are stored, before any EXIF turn."""
    if annotation.get("ignore", 0) > 0:
        raise Excluded("marked as ignored")
    if annotation.get("distance", 0) <= 0 or "px" not in annotation:
        raise Excluded("no pose")
    if annotation.get("object_status") == "status_bad":
        raise Excluded("marked as bad")
    azimuth, elevation, theta = (math.degrees(annotation[name]) for name in ("azimuth", "elevation", "theta"))
    sign = -1 if header.mirrored else 1
    angles_deg = [sign * azimuth, (90 - elevation) % 360, sign * theta + 90 * header.quarter_turns]
    if angles_deg[1] > 180:  # the camera has gone over a pole
        angles_deg = matrix_to_angles(angles_to_matrix(torch.tensor(angles_deg).double())).tolist()
    box = header.upright_box(list(map(float, annotation["bbox"])))
    return SceneObject(category=annotation["class"], box=box, orientation=Orientation.from_angles(angles_deg))


def import_imagenet3d(source: Path, split: str | None = None, images: Path | None = None) -> list[SceneRecord]:
    root = source / "annotations" if (source / "annotations").is_dir() else source
    files = sorted(path for path in files_below(root) if path.suffix == ".npz")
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
    left_out, records = LeftOut(), []
    for path in progress(files, "Reading", unit=" images"):
        folder = (images or (source / "images" if root != source else source)) / path.parent.relative_to(root)
        with left_out.trying("images", path, "an ImageNet3D annotation"):
            annotations, image = _annotations(path), find_image([folder], path.stem)
            record = blank_record(image, "imagenet3d")
            for number, annotation in enumerate(annotations):
                with left_out.trying("objects", f"{path}: annotations.{number}", "an ImageNet3D annotation"):
                    record.objects.append(framed_object(_object(annotation, image_header(image)), record))
            records.append(record)
    return left_out.labelled(records)
