"""Choosing which of a crowded panorama's objects a caption names."""

from collections import Counter

from panoctrl.records import PanoObject, bfov_tensor
from shared.geometry import bfov_area_sr


def salient_objects(objects: list[PanoObject], limit: int) -> list[PanoObject]:
    """The largest by solid angle. Each one chosen halves the claim of the rest of its category, for variety."""
    if len(objects) <= limit:
        return list(objects)
    areas_sr = dict(enumerate(bfov_area_sr(bfov_tensor(objects)).tolist()))
    taken: Counter[str] = Counter()
    chosen = []
    for _ in range(limit):
        best = max(areas_sr, key=lambda index: areas_sr[index] / 2 ** taken[objects[index].category])
        del areas_sr[best]
        taken[objects[best].category] += 1
        chosen.append(objects[best])
    return chosen
