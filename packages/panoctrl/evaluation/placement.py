"""Whether the objects of a layout are where, and what, it says."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from panoctrl.evaluation.judge import Sighting, colour_of
from panoctrl.records import PanoObject, PanoRecord, bfov_tensor
from shared.geometry import lonlat_to_ray, ray_to_lonlat, spherical_distance_deg


def placement_scores(truths: Sequence[PanoRecord], sightings: Sequence[list[Sighting]]) -> dict[str, float]:
    """Shares of all asked objects that are seen, seen in their sector, and also in their colour (Eq. 16 and 18).

    A sighting answers one object of its category at most. The localisation error is over the objects seen anywhere.
    """
    asked = sum(len(truth.objects) for truth in truths)
    errors_deg, in_sector, in_colour = [], 0, 0
    for truth, seen in zip(truths, sightings, strict=True):
        if not seen or not truth.objects:
            continue
        centres = torch.stack([sighting.lonlat_deg for sighting in seen])
        distances_deg = spherical_distance_deg(bfov_tensor(truth.objects)[:, None, :2], centres)
        mismatched = torch.tensor(
            [[thing.category != sighting.category for sighting in seen] for thing in truth.objects]
        )
        for row, column in zip(*linear_sum_assignment(distances_deg + 1000 * mismatched), strict=True):
            if not mismatched[row, column]:
                thing, sighting = truth.objects[row], seen[column]
                errors_deg.append(distances_deg[row, column].item())
                in_sector += thing.bfov.sector == sighting.sector
                in_colour += thing.bfov.sector == sighting.sector and colour_of(thing) == sighting.colour
    scores = {
        "objects": asked,
        "seen": len(errors_deg) / asked,
        "presence_in_sector": in_sector / asked,
        "presence_in_sector_and_colour": in_colour / asked,
        "extra_sightings": (sum(map(len, sightings)) - len(errors_deg)) / asked,
    }
    return scores | ({"localisation_error_deg": fmean(errors_deg)} if errors_deg else {})


def localisation_floor_deg(training: Sequence[PanoRecord], truths: Sequence[PanoRecord]) -> float:
    """The error of answering each category's mean position in its sector, which is all that a sector can tell."""
    sums: dict[tuple[str, str], Tensor] = defaultdict(lambda: torch.zeros(3))

    def flat(records: Sequence[PanoRecord]) -> list[PanoObject]:
        return [thing for record in records for thing in record.objects]

    for thing, ray in zip(flat(training), lonlat_to_ray(bfov_tensor(flat(training))[:, :2]), strict=True):
        sums[thing.category, thing.bfov.sector] += ray
    answers = ray_to_lonlat(torch.stack([sums[thing.category, thing.bfov.sector] for thing in flat(truths)]))
    return spherical_distance_deg(answers, bfov_tensor(flat(truths))[:, :2]).mean().item()


def boundary_steps(panoramas: Tensor, token_px: int) -> Tensor:
    """Panoramas (B, 3, H, W) -> (W / token_px,) mean absolute pixel step at each token boundary, the seam first."""
    return (panoramas - panoramas.roll(1, -1)).abs().mean((0, 1, 2))[::token_px]


def seam_ratio(panoramas: Tensor, token_px: int) -> float:
    """The step across the seam over the mean step at the other token boundaries. 1 is seamless."""
    steps = boundary_steps(panoramas, token_px)
    return (steps[0] / steps[1:].mean().clamp_min(1e-9)).item()
