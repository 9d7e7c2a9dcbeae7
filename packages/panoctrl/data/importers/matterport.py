"""Matterport3D's skyboxes, stitched once into panoramas."""

from pathlib import Path

import torch

from panoctrl.data.importers.folder import caption_in
from panoctrl.records import PanoRecord
from shared.datasets.left_out import LeftOut
from shared.errors import InputError
from shared.geometry import cube_to_erp
from shared.progress import progress
from shared.records.images import open_image, save_image, to_image, to_pixels, to_signed
from shared.records.sources import files_below, refuse_split

# For front, right, back, left, up and down: the skybox's number, and its counterclockwise quarter turns.
_FACES = ((2, 0), (3, 0), (4, 0), (1, 0), (0, -1), (5, 1))


def import_matterport(source: Path, split: str | None = None, images: Path | None = None) -> list[PanoRecord]:
    """Panoramas go to `images`, or to `panoramas/`. Each is as high as a face, and PanFusion's captions are kept."""
    refuse_split(split)
    faces = (path for path in files_below(source.absolute()) if path.match("*_skybox[0-5]_sami.jpg"))
    views = sorted({(path.parent, path.name.partition("_skybox")[0]) for path in faces})
    if not views:
        raise InputError(f"{source} holds no SCENE/matterport_skybox_images/VIEW_skybox0_sami.jpg")

    def record(folder: Path, name: str) -> PanoRecord:
        path = (images or source / "panoramas") / folder.parent.name / f"{name}.jpg"
        if not path.exists():
            faces = [
                to_pixels(open_image(folder / f"{name}_skybox{n}_sami.jpg")).rot90(turns, (1, 2)) for n, turns in _FACES
            ]
            side = faces[0].shape[1]
            if any(face.shape != (3, side, side) for face in faces):
                raise InputError(f"{folder / name}: the six faces are not squares of one size")
            save_image(to_image(cube_to_erp(to_signed(torch.stack(faces)), side)), path)
        caption = caption_in(folder.parent / "blip3_stitched" / f"{name}.txt")
        building = f"matterport/{folder.parent.name}"  # its views overlap
        return PanoRecord(image=path, caption=caption, source="matterport", group=building, objects=[])

    left_out, records = LeftOut(), []
    for folder, name in progress(views, "Stitching"):
        with left_out.trying("images", folder / name, "a skybox"):
            records.append(record(folder, name))
    left_out.report(bool(records))
    return records
