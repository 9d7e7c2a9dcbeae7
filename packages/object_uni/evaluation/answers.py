"""Questions for an orientation estimator, and its answers, as records."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import torch
from scipy.optimize import linear_sum_assignment

from object_uni.records import Box, Orientation, SceneObject, SceneRecord
from object_uni.tasks.photos import Photo
from shared.geometry import box_iou


class Estimator(Protocol):
    def estimate_photos(self, photos: Iterable[Photo]) -> Iterator[SceneRecord]:
        """Each photo's record, with an orientation for every object that it can answer for."""


def question(record: SceneRecord) -> SceneRecord:
    """The record with nothing left that tells a pose."""
    objects = [SceneObject(category=thing.category, box=thing.box) for thing in record.objects]
    return record.model_copy(update={"objects": objects, "caption": None, "spatial_text": None})


def with_angles(record: SceneRecord, answers: Iterable[Sequence[float] | None]) -> SceneRecord:
    """An answer that is no orientation, such as a polar angle of 200, is no answer."""
    objects = []
    for thing, angles_deg in zip(record.objects, answers, strict=True):
        sound = angles_deg is not None and all(map(math.isfinite, angles_deg)) and 0 <= angles_deg[1] <= 180
        orientation = Orientation.from_angles(list(angles_deg or ())) if sound else None
        objects.append(thing.model_copy(update={"orientation": orientation}))
    return record.model_copy(update={"objects": objects})


def match_boxes(
    wanted: Sequence[Box], found: Sequence[Box], allowed: Sequence[Sequence[bool]] | None = None
) -> dict[int, tuple[int, float]]:
    """For each wanted box that has one, its found box and their IoU. A found box answers one at most."""
    if not wanted or not found:
        return {}
    overlaps = box_iou(torch.tensor(wanted)[:, None], torch.tensor(found))
    overlaps = overlaps if allowed is None else overlaps * torch.tensor(allowed)
    pairs = zip(*(side.tolist() for side in linear_sum_assignment(overlaps, maximize=True)), strict=True)
    return {row: (column, overlaps[row, column].item()) for row, column in pairs if overlaps[row, column] > 0}
