"""Laying an ordinary photograph, or a partial panorama, on the sphere."""

import math
import sys
from contextlib import suppress
from pathlib import Path

import torch
from PIL import ExifTags, Image
from torch import Tensor
from torch.nn import functional as F

from panoctrl.canvas import filled
from panoctrl.records import check_whole_sphere
from shared.errors import InputError
from shared.geometry import views_to_erp
from shared.records.images import open_image, to_image, to_pixels, to_signed, upright_rgb
from shared.records.photo_sphere import cropped_area, sphere_fields

Picture = str | Path | Image.Image

MAX_FOV_DEG = 170.0
_FILM_DIAGONAL_MM = math.hypot(36, 24)
_USUAL_FOCAL_MM = 26.0  # a phone's main camera, as on 35 mm film
_MM_PER_UNIT = {2: 25.4, 3: 10.0, 4: 1.0}


def _opened(picture: Picture, unnamed: str) -> tuple[Image.Image, str]:
    """With its name for messages."""
    if isinstance(picture, Image.Image):
        return upright_rgb(picture), unnamed
    return open_image(Path(picture)), str(picture)


def open_panorama(picture: Picture) -> Image.Image:
    image, name = _opened(picture, "the panorama")
    check_whole_sphere(image, name)
    return image


def with_profile_of(source: Image.Image, image: Image.Image) -> Image.Image:
    """`image`, with the colour profile of `source` and none of its other metadata."""
    image.info = {key: value for key, value in source.info.items() if key == "icc_profile"}
    return image


def _focal_in_diagonals(photo: Image.Image) -> float | None:
    """By the diagonal, which resizing and turning the picture leave true."""
    tags, names = photo.getexif().get_ifd(ExifTags.IFD.Exif), ExifTags.Base
    focal = 0.0
    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        focal = float(tags.get(names.FocalLengthIn35mmFilm, 0)) / _FILM_DIAGONAL_MM
        if not focal:
            pixels_per_mm = (
                tags[names.FocalPlaneXResolution] / _MM_PER_UNIT[tags.get(names.FocalPlaneResolutionUnit, 2)]
            )
            diagonal_px = math.hypot(tags[names.ExifImageWidth], tags[names.ExifImageHeight])
            focal = float(tags[names.FocalLength] * pixels_per_mm / diagonal_px)
    return focal if 0 < focal < math.inf else None


def horizontal_fov_deg(photo: Image.Image) -> float:
    told = _focal_in_diagonals(photo)
    focal_px = (told or _USUAL_FOCAL_MM / _FILM_DIAGONAL_MM) * math.hypot(*photo.size)
    fov_deg = 2 * math.degrees(math.atan(photo.width / 2 / focal_px))
    if not told:
        print(
            f"The photo's EXIF has no focal length, so it is taken to be {fov_deg:.0f}° wide (--fov).", file=sys.stderr
        )
    return fov_deg


def _projected(photo: Image.Image, fov_deg: float, height: int) -> tuple[Tensor, Tensor]:
    if not 0 < fov_deg <= MAX_FOV_DEG:
        raise InputError(f"a photo's field of view is above 0 and at most {MAX_FOV_DEG:g} degrees, not {fov_deg:g}")
    # About as fine as the panorama, so that sampling it neither blurs nor aliases.
    focal_px = photo.width / 2 / math.tan(math.radians(fov_deg / 2))
    scale = min(1.25 * height / math.pi / focal_px, 2 * height / max(photo.size))
    size = [2 * max(round(side * scale / 2), 1) for side in photo.size]
    pixels, side = to_signed(to_pixels(photo.resize(size, Image.Resampling.LANCZOS))), max(size) + 2
    margins = [(side - extent) // 2 for extent in size for _ in range(2)]
    square = torch.cat([F.pad(pixels, margins, mode="replicate"), F.pad(torch.ones_like(pixels[:1]), margins)])
    square_fov_deg = 2 * math.degrees(math.atan(math.tan(math.radians(fov_deg / 2)) * side / size[0]))
    panorama, _ = views_to_erp(square[None], 0.0, 0.0, square_fov_deg, height)
    return panorama[:3], panorama[3] > 0.5


def _placed(part: Image.Image, area: tuple[float, float, float, float], height: int) -> tuple[Tensor, Tensor]:
    left, top, width, rows = (round(share * side) for share, side in zip(area, (2 * height, height) * 2, strict=True))
    width, rows = max(width, 1), max(rows, 1)
    top = min(top, height - rows)
    panorama = torch.zeros(4, height, 2 * height)
    panorama[:3, top : top + rows, :width] = to_signed(to_pixels(part.resize((width, rows), Image.Resampling.LANCZOS)))
    panorama[3, top : top + rows, :width] = 1
    panorama = panorama.roll(left, -1)
    return panorama[:3], panorama[3] > 0


def on_sphere(picture: Picture, fov_deg: float | None, height: int) -> tuple[Image.Image, Tensor]:
    """A panorama that holds the picture, and the mask (height, 2 × height) of the pixels that it covers.

    A photo lies straight ahead. A panorama lies where its GPano metadata says, unless it is given a field of view.
    """
    image, name = _opened(picture, "the picture")
    if fov_deg is None and (fields := sphere_fields(image)):
        pixels, known = _placed(image, cropped_area(fields, image.size, name), height)
    else:
        pixels, known = _projected(image, horizontal_fov_deg(image) if fov_deg is None else fov_deg, height)
    if known.all():
        raise InputError(f"{name} already covers the whole sphere; to change it, use edit")
    if not known.any():
        raise InputError(f"{name} is too narrow to cover a pixel of a panorama that is {height} high")
    return with_profile_of(image, to_image(filled(pixels, known))), known
