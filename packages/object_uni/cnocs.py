"""A scene's CNOCS map as a file. It is rendered in strips, since the largest would take many gigabytes at once."""

from pathlib import Path

import numpy as np
from PIL import Image

from object_uni.layout import cnocs_strips, framed
from object_uni.records import SceneRecord
from shared.progress import waiting
from shared.records.files import replacing
from shared.records.images import save_image, to_image


def save_cnocs(scene: SceneRecord, path: Path) -> None:
    """As a .png, or else as float32 H×W×3 in NumPy's format."""
    width, height = framed(scene).size_px
    if path.suffix.lower() == ".png":
        image = Image.new("RGB", (width, height))
        for top, strip in cnocs_strips(scene):
            image.paste(to_image(strip), (0, top))
        with waiting("Saving"):
            save_image(image, path)
        return
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f4", "fortran_order": False, "shape": (height, width, 3)}
        )
        for _, strip in cnocs_strips(scene):
            file.write(strip.permute(1, 2, 0).numpy().astype("<f4", copy=False).tobytes())
