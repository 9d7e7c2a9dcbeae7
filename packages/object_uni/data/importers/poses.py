"""From a dataset's rotation matrix and translation to a record's fields."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from object_uni.records import Intrinsics, Orientation, SceneRecord
from shared.geometry import camera_to_allocentric
from shared.records.images import image_header


def blank_record(image: Path, source: str, intrinsics: Intrinsics | None = None) -> SceneRecord:
    """Of a sound picture, with its size, and as yet no objects."""
    width, height = image_header(image).size_px
    return SceneRecord(image=image, source=source, width=width, height=height, intrinsics=intrinsics, objects=[])


def cuboid_fields(matrix: ArrayLike, location: ArrayLike, size: ArrayLike) -> dict[str, Any]:
    """The matrix's columns are the object's front, left and up in camera axes, and `size` is along those."""
    rotation, centre = (torch.from_numpy(np.array(part, dtype=float)) for part in (matrix, location))
    rotation = rotation.reshape(3, 3)
    if not torch.allclose(rotation @ rotation.T, torch.eye(3).double(), atol=0.05) or rotation.det() < 0:
        raise ValueError(f"{rotation.tolist()} is not a rotation")
    return {
        "orientation": Orientation.from_angles(camera_to_allocentric(rotation, centre).tolist()),
        "location": [round(part, 4) for part in centre.tolist()],
        "size": [round(float(part), 4) for part in np.ravel(size)],
    }


def intrinsics_from_matrix(matrix: ArrayLike) -> Intrinsics:
    (fx, _, cx), (_, fy, cy), _ = np.array(matrix, dtype=float).reshape(3, 3).tolist()
    return Intrinsics(fx=fx, fy=fy, cx=cx, cy=cy)
