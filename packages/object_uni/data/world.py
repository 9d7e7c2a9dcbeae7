"""Scenes of the procedural world as records."""

import random
from typing import Any

from torch import Tensor

from object_uni.records import Orientation, SceneObject, SceneRecord
from shared.records.categories import join_phrases, with_article
from shared.world.scenes import Scene

_PAIRED_SHARE = 0.35


def draw_scene(rng: random.Random, name: str, side_px: int) -> list[tuple[Tensor, SceneRecord]]:
    """A scene, and for some also a second view in which the first object has turned."""
    scenes = [Scene.sample(rng)]
    if rng.random() < _PAIRED_SHARE:
        scenes.append(scenes[0].with_first_turned(rng))
    return [(scene.render(side_px), _record(scene, side_px, name if len(scenes) > 1 else None)) for scene in scenes]


def _rounded(values: list[float], digits: int) -> Any:
    return [round(value, digits) for value in values]


def _record(scene: Scene, side_px: int, instance: str | None) -> SceneRecord:
    objects = [
        SceneObject(
            category=thing.category,
            box=_rounded(box, 2),
            instance=None if number else instance,
            orientation=Orientation.from_angles(angles_deg),
            location=_rounded(thing.centre_m.tolist(), 4),
            size=_rounded(thing.size_m.tolist(), 4),
        )
        for number, (thing, box, angles_deg) in enumerate(
            zip(scene.things, scene.boxes(side_px).tolist(), scene.angles_deg.tolist(), strict=True)
        )
    ]
    caption = join_phrases([with_article(f"{thing.colour} {thing.category}") for thing in scene.things])
    return SceneRecord(caption=caption, width=side_px, height=side_px, objects=objects)
