"""What a picture's GPano metadata says of the sphere that it shows."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from PIL import Image

from shared.errors import Unusable

MAX_TILT_DEG = 2.0
_MIN_COVERED_SHARE = 0.99  # stitchers trim a few rows
_SIZES = [(f"CroppedAreaImage{side}Pixels", f"FullPano{side}Pixels") for side in ("Width", "Height")]
_POSE = ("PosePitchDegrees", "PoseRollDegrees")
_FIELDS = {"ProjectionType", *_POSE, *(name for pair in _SIZES for name in pair)}


def _leaves(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value.strip()
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from _leaves(name if key == "text" else key, part)
    elif isinstance(value, list):
        for part in value:
            yield from _leaves(name, part)


def sphere_fields(image: Image.Image) -> dict[str, str]:
    """Written as elements or as attributes. XMP that cannot be parsed says nothing, as it does to a viewer."""
    with suppress(RecursionError, SyntaxError, TypeError, ValueError):
        return {name: text for name, text in _leaves("", image.getxmp()) if name in _FIELDS and text}
    return {}


def check_sphere_fields(fields: dict[str, str], name: str) -> None:
    """The sizes are compared with each other, since resizing a picture leaves them stale."""

    def number(field: str) -> float:
        with suppress(ValueError):
            if math.isfinite(value := float(fields.get(field, "0").replace(",", "."))):
                return value
        raise Unusable(f"{name}: its GPano {field} is {fields[field]!r}, which is not a number")

    if (projection := fields.get("ProjectionType", "equirectangular")).casefold() != "equirectangular":
        raise Unusable(f"{name} is {projection} by its GPano metadata, not equirectangular", "not equirectangular")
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
