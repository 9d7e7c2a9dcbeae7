"""What a picture's GPano metadata says of the sphere that it shows."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from PIL import Image

from shared.errors import Unusable

MAX_TILT_DEG = 2.0
_MIN_COVERED_SHARE = 0.99  # stitchers trim a few rows
_MAX_STRETCH = 0.02
_SIZES = [(f"CroppedAreaImage{side}Pixels", f"FullPano{side}Pixels") for side in ("Width", "Height")]
_POSE = ("PosePitchDegrees", "PoseRollDegrees")
_CORNER = ("CroppedAreaLeftPixels", "CroppedAreaTopPixels")
_FIELDS = {"ProjectionType", *_POSE, *_CORNER, *(name for pair in _SIZES for name in pair)}


def _leaves(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value.strip()
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from _leaves(name if key == "text" else key, part)
    elif isinstance(value, list):
        for part in value:
            yield from _leaves(name, part)


def xmp_fields(image: Image.Image) -> dict[str, str]:
    """Written as elements or as attributes. XMP that cannot be parsed says nothing, as it does to a viewer."""
    with suppress(RecursionError, SyntaxError, TypeError, ValueError):
        return {name: text for name, text in _leaves("", image.getxmp()) if text}
    return {}


def sphere_fields(image: Image.Image) -> dict[str, str]:
    return {name: text for name, text in xmp_fields(image).items() if name in _FIELDS}


def _number(fields: dict[str, str], name: str, field: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(fields.get(field, "0").replace(",", "."))):
            return value
    raise Unusable(f"{name}: its GPano {field} is {fields[field]!r}, which is not a number")


def _check_projection(fields: dict[str, str], name: str) -> None:
    if (projection := fields.get("ProjectionType", "equirectangular")).casefold() != "equirectangular":
        raise Unusable(f"{name} is {projection} by its GPano metadata, not equirectangular", "not equirectangular")


def cropped_area(fields: dict[str, str], size_px: tuple[int, int], name: str) -> tuple[float, float, float, float]:
    """The left, top, width and height of what a picture shows, in shares of the whole panorama."""
    _check_projection(fields, name)
    number = partial(_number, fields, name)
    (width, full_width), (height, full_height) = ((number(part), number(whole)) for part, whole in _SIZES)
    if not (0 < width <= full_width and 0 < height <= full_height):
        raise Unusable(f"{name}: its GPano metadata does not say which part of the sphere it shows")
    if abs(size_px[0] * height / (size_px[1] * width) - 1) > _MAX_STRETCH:
        raise Unusable(f"{name} was cropped after its GPano metadata was written, which says {width:g}×{height:g}")
    left, top = map(number, _CORNER)
    return left / full_width, max(top, 0) / full_height, width / full_width, height / full_height


def check_sphere_fields(fields: dict[str, str], name: str) -> None:
    """The sizes are compared with each other, since resizing a picture leaves them stale."""
    _check_projection(fields, name)
    number = partial(_number, fields, name)
    (width, full_width), (height, full_height) = ((number(part), number(whole)) for part, whole in _SIZES)
    if 0 < width < _MIN_COVERED_SHARE * full_width or 0 < height < _MIN_COVERED_SHARE * full_height:
        raise Unusable(
            f"{name} is a partial panorama: its GPano metadata says that it is {width:g}×{height:g} "
            f"of {full_width:g}×{full_height:g}",
            "partial panoramas",
        )
    pitch_deg, roll_deg = map(number, _POSE)
    if math.cos(math.radians(pitch_deg)) * math.cos(math.radians(roll_deg)) < math.cos(math.radians(MAX_TILT_DEG)):
        raise Unusable(
            f"{name} is tilted: its GPano metadata gives a pitch of {pitch_deg:g}° and a roll of {roll_deg:g}°, so "
            "its directions would be wrong. Export it with its horizon level",
            f"tilted by more than {MAX_TILT_DEG:g}°",
        )
