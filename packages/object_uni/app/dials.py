"""Sliders for an orientation."""

from shared.studio.editor import Dial

ORIENTATION_DIALS = (
    Dial("Turn", -180, 180, "0 faces you, 90 faces left, −90 faces right"),
    Dial("View from", 0, 180, "0 is from above, 90 level, 180 from below"),
    Dial("Roll", -180, 180, "counterclockwise"),
)
