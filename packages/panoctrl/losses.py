"""Matching and losses (Eq. 3, 4, 12 and 13)."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn import functional as F

from panoctrl.networks.parser import LAT_BINS, LON_BINS, Parse
from shared.geometry import bfov_mask, sector_index, spherical_distance_deg
from shared.geometry.sphere import POLAR_SECTOR_LAT_DEG


@dataclass
class LossWeights:
    """The λs of the paper, which gives no values for them.

    Args:
        parse: Of L_parse in the joint stage.
        centre: λ_ctr, Eq. 4.
        sector: Of the chance summed over the true sector's longitudes. That is all a caption tells; the bin within
            the sector is mostly noise.
        offset: λ_off, Eq. 3.
        size: λ_size, Eq. 4, on spans in radians.
        name: Of the pointer to an object's name.
        no_object: Of each unmatched candidate.
        object_region: λ_obj, Eq. 14.
        diffusion: λ, Eq. 15.
    """

    parse: float = 1.0
    centre: float = 0.3
    sector: float = 1.5
    offset: float = 1.0
    size: float = 1.0
    name: float = 0.5
    no_object: float = 1.0
    object_region: float = 2.0
    diffusion: float = 1.0


class Targets(NamedTuple):
    """N slots for each of B prompts."""

    category: Tensor  # (B, N)
    bfov: Tensor  # (B, N, 4)
    span: Tensor  # (B, N, 2) first and last token of the name; -1 if unknown
    present: Tensor  # (B, N)


def pair_costs(parse: Parse, targets: Targets, weights: LossWeights) -> Tensor:
    """(B, Q, N) Eq. 4's term for each candidate as each target."""

    def at(values: Tensor, index: Tensor) -> Tensor:
        return values.gather(-1, index[:, None].expand(-1, values.shape[1], -1))

    costs = -at(parse.category_logits.log_softmax(-1), targets.category)
    for bins, angle_deg, logits, offsets in (
        (LON_BINS, targets.bfov[..., 0], parse.lon_logits, parse.lon_offsets),
        (LAT_BINS, targets.bfov[..., 1], parse.lat_logits, parse.lat_offsets),
    ):
        index, offset = bins.to_bin_and_offset(angle_deg)
        centre = weights.offset * (at(offsets, index) - offset[:, None]).abs() - at(logits.log_softmax(-1), index)
        costs = costs + weights.centre * centre
    on_horizon = F.pad(targets.bfov[..., :1], (0, 1))
    by_sector = parse.lon_logits.roll(1 + LON_BINS.count // 2, -1).unflatten(-1, (8, -1)).logsumexp(-1)
    is_level = targets.bfov[:, None, :, 1].abs() <= POLAR_SECTOR_LAT_DEG
    costs = costs - weights.sector * is_level * at(by_sector.log_softmax(-1), sector_index(on_horizon))
    costs = costs + weights.size * torch.deg2rad(parse.size_deg[:, :, None] - targets.bfov[:, None, :, 2:]).abs().sum(
        -1
    )
    for logits, token in zip(parse.span_logits.unbind(-2), targets.span.unbind(-1), strict=True):
        costs = costs - weights.name * at(logits.log_softmax(-1), token.clamp_min(0)) * (token >= 0)[:, None]
    return costs


def hungarian_match(costs: Tensor, candidate: Tensor, present: Tensor) -> Tensor:
    """Costs (B, Q, N) -> (B, Q) each candidate's target, or -1. Real entries come first in both masks."""
    matched = torch.full(costs.shape[:2], -1).numpy()
    # A non-finite cost must reach the check on the loss, which names the samples.
    matrices = costs.detach().nan_to_num(0, 0, 0).cpu().numpy()
    for row, (candidates, targets) in enumerate(zip(candidate.sum(1).tolist(), present.sum(1).tolist(), strict=True)):
        chosen, assigned = linear_sum_assignment(matrices[row, :candidates, :targets])
        matched[row, chosen] = assigned
    return torch.from_numpy(matched).to(costs.device)


def parse_loss(parse: Parse, targets: Targets, weights: LossWeights) -> tuple[Tensor, Tensor]:
    """Eq. 4 for each prompt (B,), and the match (B, Q) that minimises it."""
    costs = pair_costs(parse, targets, weights)
    unmatched = -weights.no_object * parse.category_logits.log_softmax(-1)[..., -1]
    match = hungarian_match(costs - unmatched[..., None], parse.candidate, targets.present)
    matched = costs.gather(-1, match.clamp_min(0)[..., None])[..., 0]
    return (torch.where(match >= 0, matched, unmatched) * parse.candidate).sum(1), match


@torch.no_grad()
def parse_quality(parse: Parse, targets: Targets, match: Tensor) -> dict[str, Tensor]:
    """For each true object, whether its category and sector were parsed; for each parsed one, whether it is extra."""
    found, bfov = parse.confidence() > 0.5, parse.bfov()
    true_centre = targets.bfov[..., :2].take_along_dim(match.clamp_min(0)[..., None], 1)
    right = found & (match >= 0) & (parse.category() == targets.category.gather(1, match.clamp_min(0)))
    right &= sector_index(bfov[..., :2]) == sector_index(true_centre)
    return {
        "pairs_parsed": torch.arange(int(targets.present.sum()), device=right.device) < right.sum(),
        "extra_objects": ~right[found],
        "centre_error_deg": spherical_distance_deg(bfov[..., :2], true_centre)[found & (match >= 0)],
    }


def diffusion_losses(velocity: Tensor, target: Tensor, bfov: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
    """Eq. 12 and 13 for each panorama (B,), from velocities (B, C, h, w) and true boxes (B, N, 4)."""
    squared = (velocity - target).square().mean(1)
    covered = (bfov_mask(bfov, *squared.shape[1:]) & present[..., None, None]).any(1)
    return squared.mean((1, 2)), (squared * covered).mean((1, 2))
