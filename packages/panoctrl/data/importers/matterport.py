"""Matterport3D's skyboxes, stitched once into panoramas."""

from pathlib import Path

import torch
from tqdm import tqdm

from panoctrl.data.importers.folder import caption_in
from panoctrl.records import PanoRecord
from shared.errors import InputError
from shared.geometry import cube_to_erp
from shared.records.files import map_reporting_all_faults
from shared.records.images import open_image, save_image, to_image, to_pixels, to_signed
from shared.records.sources import refuse_split

# For front, right, back, left, up and down: the skybox's number, and its counterclockwise quarter turns.
_FACES = ((2, 0), (3, 0), (4, 0), (1, 0), (0, -1), (5, 1))


def import_matterport(source: Path, split: str | None = None, images: Path | None = None) -> list[PanoRecord]:
    """Panoramas go to `images`, or to `panoramas/`. Each is as high as a face, and PanFusion's captions are kept."""
    refuse_split(split)
    views = sorted(
        {(path.parent, path.name.partition("_skybox")[0]) for path in source.rglob("[!.]*_skybox[0-5]_sami.jpg")}
    )
    if not views:
        raise InputError(f"{source} holds no SCENE/matterport_skybox_images/VIEW_skybox0_sami.jpg")

    def record(view: tuple[Path, str]) -> PanoRecord:
        folder, name = view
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
        return PanoRecord(image=path, caption=caption, source="matterport", objects=[])

    return map_reporting_all_faults(record, tqdm(views, "Stitching"))
