"""Spatial captions: a line for each object, with its region, its viewpoint and its relations to the one before."""

import math
import re

import torch

from object_uni.language.viewpoint import AZIMUTH, POLAR, ROTATION, Word
from object_uni.layout import Layout
from shared.geometry import allocentric_to_camera
from shared.records.sizes import WITHOUT_FRONT

Facts = dict[str, Word]

VIEWPOINT_KINDS = ("azimuth", "polar", "rotation")
RELATION_KINDS = ("in_image", "in_own_frame")

_REGIONS = (
    ("top left", "top center", "top right"),
    ("middle left", "center", "middle right"),
    ("bottom left", "bottom center", "bottom right"),
)
# The words for the positive and the negative end of each axis.
_IMAGE_AXES = (("to the right of", "to the left of"), ("below", "above"))
_OBJECT_AXES = (("in front of", "behind"), ("to the left of", "to the right of"), ("above", "below"))
# Each kind of fact in order: its clause, and the words that can fill it.
_CLAUSES = {
    "region": (" is at the {}", sum(_REGIONS, ())),
    "azimuth": (", {} view", AZIMUTH.words),
    "polar": (", {}", POLAR.words),
    "rotation": (", {}.", ROTATION.words),
    "in_image": (" In the image it is {} the previous object.", sum(_IMAGE_AXES, ())),
    "in_own_frame": (" From that object's point of view, it is {} it.", sum(_OBJECT_AXES, ())),
}
_PATTERNS = {
    kind: re.compile(re.escape(clause).replace(r"\{\}", f"({'|'.join(map(re.escape, words))})"))
    for kind, (clause, words) in _CLAUSES.items()
}


def _dominant(offset: list[float], axes: tuple[tuple[str, str], ...]) -> Word:
    first, second = sorted(range(len(offset)), key=lambda axis: -abs(offset[axis]))[:2]
    lead = (abs(offset[first]) - abs(offset[second])) / (math.sqrt(2) * math.hypot(*offset) or 1)
    return Word(axes[first][offset[first] < 0], math.degrees(math.asin(lead)))


def spatial_facts(layout: Layout) -> list[Facts]:
    """An object with no front has no azimuth, and no point of view."""
    cells = (layout.centres_in_picture() * 3).long().clamp(0, 2).tolist()
    in_image = (layout.boxes[:, :2] + layout.boxes[:, 2:]).diff(dim=0).tolist()
    frames = allocentric_to_camera(layout.angles_deg, layout.location)[:-1]
    in_own_frame = torch.einsum("nca,nc->na", frames, layout.location.diff(dim=0)).tolist()
    described = []
    for row, (azimuth, polar, rotation) in enumerate(layout.angles_deg.tolist()):
        facts = {
            "region": Word(_REGIONS[cells[row][1]][cells[row][0]], math.inf),
            "polar": POLAR(polar),
            "rotation": ROTATION(rotation),
        }
        if layout.categories[row] not in WITHOUT_FRONT:
            facts["azimuth"] = AZIMUTH(azimuth)
        if row:
            facts["in_image"] = _dominant(in_image[row - 1], _IMAGE_AXES)
            if layout.categories[row - 1] not in WITHOUT_FRONT:
                facts["in_own_frame"] = _dominant(in_own_frame[row - 1], _OBJECT_AXES)
        described.append(facts)
    return described


def spatial_lines(layout: Layout) -> list[str]:
    """What follows each object's heading."""
    return [
        "".join(clause.format(facts[kind].text) for kind, (clause, _) in _CLAUSES.items() if kind in facts)
        for facts in spatial_facts(layout)
    ]


def heading(row: int, category: str) -> str:
    return f"Object {row + 1} ({category})"


def spatial_text(categories: list[str], lines: list[str]) -> str:
    return "\n".join(heading(row, name) + line for row, (name, line) in enumerate(zip(categories, lines, strict=True)))


def read_line(line: str) -> dict[str, str]:
    """The word that a line uses for each kind of fact."""
    return {kind: match[1] for kind, pattern in _PATTERNS.items() if (match := pattern.search(line))}


def with_viewpoint(line: str, facts: Facts) -> str:
    """Near a boundary the model may write the neighbouring word. This makes the text agree with the angles."""
    for kind in VIEWPOINT_KINDS:
        line = _PATTERNS[kind].sub(_CLAUSES[kind][0].format(facts[kind].text) if kind in facts else "", line)
    return line


def clauses() -> list[str]:
    """Every clause that a line can hold."""
    return sorted({clause.format(word) for clause, words in _CLAUSES.values() for word in words})
