"""Table 3: angles as viewpoint words.

The azimuth words say where the camera has moved to. "Right side" is 90°: the object faces image-left.
"""

from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple


class Word(NamedTuple):
    text: str
    margin_deg: float  # how far the truth is from being another word


@dataclass(frozen=True)
class Scale:
    """`words[i]` holds below `edges_deg[i]`, and the last word from the last edge on."""

    edges_deg: tuple[float, ...]
    words: tuple[str, ...]

    def __call__(self, angle_deg: float) -> Word:
        margin_deg = min(abs(angle_deg - edge_deg) for edge_deg in self.edges_deg)
        return Word(self.words[bisect_right(self.edges_deg, angle_deg)], margin_deg)


AZIMUTH = Scale(
    tuple(22.5 + 45 * step for step in range(8)),
    (
        "front",
        "front-right quarter",
        "right side",
        "back-right quarter",
        "back",
        "back-left quarter",
        "left side",
        "front-left quarter",
        "front",
    ),
)
POLAR = Scale(
    (15, 45, 75, 105, 135, 165),
    ("overhead", "high-angle", "mid-high", "eye-level", "mid-low", "low-angle", "bottom-up"),
)
ROTATION = Scale(
    (15, 180, 345),
    ("almost no in-plane rotation", "counterclockwise rotation", "clockwise rotation", "almost no in-plane rotation"),
)
