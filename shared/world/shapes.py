"""Each category as cuboid parts that fill the unit cube. The front is at x = 1, the object's left at y = 1.

Every shape is one colour, so its parts alone must tell its category and its front.
"""

import random
from collections.abc import Callable

Span = tuple[float, float]
Part = tuple[Span, Span, Span]

WHOLE: Span = (0.0, 1.0)


def _ends(thickness: float) -> list[Span]:
    return [(0.0, thickness), (1 - thickness, 1.0)]


def _middle(width: float) -> Span:
    return (0.5 - width / 2, 0.5 + width / 2)


def _legs(thickness_x: float, thickness_y: float, height: float) -> list[Part]:
    return [(x, y, (0, height)) for x in _ends(thickness_x) for y in _ends(thickness_y)]


def _column(width: float, z: Span) -> Part:
    return (_middle(width), _middle(width), z)


def _sofa(rng: random.Random) -> list[Part]:
    arm, seat = rng.uniform(0.1, 0.15), rng.uniform(0.36, 0.46)
    arms = [(WHOLE, y, (0.0, seat + 0.28)) for y in _ends(arm)]
    return [(WHOLE, WHOLE, (0.08, seat)), ((0, rng.uniform(0.22, 0.3)), WHOLE, (0.08, 1)), *arms]


def _chair(rng: random.Random) -> list[Part]:
    leg, seat = rng.uniform(0.14, 0.19), rng.uniform(0.36, 0.44)
    return [*_legs(leg, leg, seat), (WHOLE, WHOLE, (seat, seat + 0.09)), ((0, leg), WHOLE, (seat, 1))]


def _table(rng: random.Random) -> list[Part]:
    """A desk: the panel at its back gives it a front."""
    leg, top = rng.uniform(0.08, 0.11), rng.uniform(0.84, 0.89)
    return [*_legs(1.6 * leg, leg, top), (WHOLE, WHOLE, (top, 1)), ((0, 0.06), WHOLE, (0.55, top))]


def _bed(rng: random.Random) -> list[Part]:
    mattress = rng.uniform(0.4, 0.5)
    pillows = [((0.1, 0.3), y, (mattress, mattress + 0.17)) for y in ((0.08, 0.44), (0.56, 0.92))]
    return [*_legs(0.07, 0.09, 0.15), (WHOLE, WHOLE, (0.15, mattress)), ((0, 0.06), WHOLE, WHOLE), *pillows]


def _tv(rng: random.Random) -> list[Part]:
    stand = rng.uniform(0.24, 0.32)
    bezel = [((0.45, 0.8), y, (stand, 1.0)) for y in _ends(0.05)]
    bezel += [((0.45, 0.8), WHOLE, z) for z in ((stand, stand + 0.06), (0.94, 1.0))]
    housing: Part = ((0, 0.45), _middle(0.5), (stand + 0.1, 0.85))
    foot: list[Part] = [((0.3, 0.55), _middle(0.14), (0, stand + 0.1)), (WHOLE, _middle(0.5), (0, 0.06))]
    return [((0.4, 0.5), WHOLE, (stand, 1)), *bezel, housing, *foot]


def _lamp(rng: random.Random) -> list[Part]:
    shade = rng.uniform(0.66, 0.74)
    return [_column(0.7, (0, 0.05)), _column(0.16, (0, shade)), _column(1, (shade, 0.88)), _column(0.7, (0.88, 1))]


def _plant(rng: random.Random) -> list[Part]:
    parts = [_column(0.42, (0, rng.uniform(0.22, 0.3))), _column(0.1, (0, 0.9)), _column(0.24, (0.84, 1))]
    for reach, z in ((1.0, rng.uniform(0.4, 0.48)), (0.7, rng.uniform(0.63, 0.7))):
        parts += [(_middle(reach), _middle(0.2), (z, z + 0.1)), (_middle(0.2), _middle(reach), (z, z + 0.1))]
    return parts


def _bookshelf(rng: random.Random) -> list[Part]:
    gaps = rng.choice((3, 4))
    shelves = [(WHOLE, WHOLE, (0.94 * level / gaps, 0.94 * level / gaps + 0.06)) for level in range(gaps + 1)]
    return [((0, 0.1), WHOLE, WHOLE), *((WHOLE, y, WHOLE) for y in _ends(0.08)), *shelves]


def _door(rng: random.Random) -> list[Part]:
    frame = rng.uniform(0.09, 0.13)
    handle: Part = ((0.2, 1), rng.choice(((0.18, 0.38), (0.62, 0.82))), (0.43, 0.5))
    jambs = [((0.0, 0.7), y, WHOLE) for y in _ends(frame)]
    return [((0, 0.2), WHOLE, WHOLE), *jambs, ((0, 0.7), WHOLE, (1 - frame / 2, 1)), handle]


def _window(rng: random.Random) -> list[Part]:
    bar, depth = rng.uniform(0.08, 0.11), (0.0, 0.35)
    bars = [*_ends(bar), _middle(bar)]
    return [*((depth, y, WHOLE) for y in bars), *((depth, WHOLE, z) for z in bars), (WHOLE, WHOLE, (0, bar))]


def _fan(rng: random.Random) -> list[Part]:
    blade = _middle(rng.uniform(0.15, 0.21))
    return [_column(0.08, WHOLE), _column(0.3, (0, 0.5)), (WHOLE, blade, (0.2, 0.3)), (blade, WHOLE, (0.2, 0.3))]


def _rug(rng: random.Random) -> list[Part]:
    fringe = rng.uniform(0.07, 0.11)
    tassels = [((x, x + 0.12), WHOLE, (0.0, 0.5)) for x in (0.0, 0.22, 0.44, 0.66, 0.88)]
    return [(WHOLE, (fringe, 1 - fringe), WHOLE), *tassels]


def _car(rng: random.Random) -> list[Part]:
    body = rng.uniform(0.52, 0.62)
    wheels = [(x, y, (0.0, 0.36)) for x in ((0.1, 0.27), (0.7, 0.87)) for y in _ends(0.18)]
    cabin: Part = ((rng.uniform(0.03, 0.12), rng.uniform(0.55, 0.64)), _middle(0.8), (body, 1))
    return [(WHOLE, _middle(0.92), (0.18, body)), cabin, *wheels]


def _laptop(rng: random.Random) -> list[Part]:
    base = rng.uniform(0.07, 0.11)
    keys: Part = ((0.2, 0.65), _middle(0.84), (base, base + 0.03))
    return [(WHOLE, WHOLE, (0, base)), ((0, rng.uniform(0.05, 0.08)), WHOLE, WHOLE), keys]


SHAPES: dict[str, Callable[[random.Random], list[Part]]] = {
    "sofa": _sofa,
    "chair": _chair,
    "table": _table,
    "bed": _bed,
    "tv": _tv,
    "lamp": _lamp,
    "plant": _plant,
    "bookshelf": _bookshelf,
    "door": _door,
    "window": _window,
    "fan": _fan,
    "rug": _rug,
    "car": _car,
    "laptop": _laptop,
}
