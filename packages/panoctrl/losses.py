"""Matching and losses (Eq. 3, 4, 12 and 13)."""

from dataclasses import dataclass

import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn import functional as F

from panoctrl.networks.mentions import Said
from panoctrl.networks.parser import LAT_BINS, LON_BINS, Parse
from panoctrl.targets import UNKNOWN, Targets
from shared.geometry import bfov_mask, sector_index, spherical_distance_deg
from shared.geometry.sphere import POLAR_SECTOR_LAT_DEG

# Dearer than any other way to match.
_FORBIDDEN = 1e3


@dataclass
class LossWeights:
    """The λs of the paper, which gives no values for them.

    Args:
        parse: Of L_parse in the joint stage.
        rehearsal: Of the parser stage's prompts within it, beside the panoramas' captions.
        centre: λ_ctr, Eq. 4.
        sector: Of the chance summed over the true sector's longitudes. That is all a caption tells; the bin within
            the sector is mostly noise.
        offset: λ_off, Eq. 3.
        size: λ_size, Eq. 4, on spans in radians.
        name: Of the pointer to an object's name.
        mention: Of the count, relation and facing, whether there is a direction, and whether the prompt is understood.
        words: Of each pointer to the other words about an object.
        no_object: Of each unmatched candidate.
        object_region: λ_obj, Eq. 14.
        diffusion: λ, Eq. 15.
    """

    parse: float = 1.0
    rehearsal: float = 1.0
    centre: float = 0.3
    sector: float = 1.5
    offset: float = 1.0
    size: float = 1.0
    name: float = 0.5
    mention: float = 1.0
    words: float = 0.25
    no_object: float = 1.0
    object_region: float = 2.0
    diffusion: float = 1.0


def _at(values: Tensor, index: Tensor) -> Tensor:
    """(B, Q, C) at each of (B, N) -> (B, Q, N)."""
    return values.gather(-1, index[:, None].expand(-1, values.shape[1], -1))


def _surprise(logits: Tensor, label: Tensor) -> Tensor:
    """(B, Q, C) and (B, N) -> (B, Q, N) cross-entropy, or 0 where the label is unknown."""
    return -_at(logits.log_softmax(-1), label.clamp_min(0)) * (label != UNKNOWN)[:, None]


def _span_surprise(logits: Tensor, span: Tensor) -> Tensor:
    return _surprise(logits[..., 0, :], span[..., 0]) + _surprise(logits[..., 1, :], span[..., 1])


def _mention_costs(said: Said, targets: Targets, weights: LossWeights) -> Tensor:
    classes = _surprise(said.count_logits, targets.number) + _surprise(said.relation_logits, targets.relation)
    classes = classes + _surprise(said.facing_logits, targets.facing)
    classes = classes + _surprise(F.pad(said.directed_logit[..., None], (1, 0)), targets.directed)
    others = _surprise(said.landmark_logits, targets.landmark) + _surprise(said.target_logits, targets.target)
    costs = weights.mention * classes + weights.name * others
    for logits, span in zip(said.part_logits.unbind(2), targets.spans.unbind(2)[1:], strict=True):
        costs = costs + weights.words * _span_surprise(logits, span)
    return costs


def pair_costs(parse: Parse, targets: Targets, weights: LossWeights) -> Tensor:
    """(B, Q, N) Eq. 4's term for each candidate as each target."""
    has_lon = (targets.directed != 0)[:, None]
    costs = _surprise(parse.category_logits, targets.category)
    for bins, angle_deg, logits, offsets, known in (
        (LON_BINS, targets.bfov[..., 0], parse.lon_logits, parse.lon_offsets, has_lon),
        (LAT_BINS, targets.bfov[..., 1], parse.lat_logits, parse.lat_offsets, True),
    ):
        index, offset = bins.to_bin_and_offset(angle_deg)
        centre = weights.offset * (_at(offsets, index) - offset[:, None]).abs() + _surprise(logits, index)
        costs = costs + weights.centre * centre * known
    on_horizon = F.pad(targets.bfov[..., :1], (0, 1))
    by_sector = parse.lon_logits.roll(1 + LON_BINS.count // 2, -1).unflatten(-1, (8, -1)).logsumexp(-1)
    is_level = targets.bfov[:, None, :, 1].abs() <= POLAR_SECTOR_LAT_DEG
    costs = costs + weights.sector * (is_level & has_lon) * _surprise(by_sector, sector_index(on_horizon))
    size_error = torch.deg2rad(parse.size_deg[:, :, None] - targets.bfov[:, None, :, 2:]).abs().sum(-1)
    costs = costs + weights.size * size_error + weights.name * _span_surprise(parse.span_logits, targets.spans[:, :, 0])
    return costs + _mention_costs(parse.said, targets, weights) if parse.said else costs


def hungarian_match(costs: Tensor, candidate: Tensor, present: Tensor) -> Tensor:
    """Costs (B, Q, N) -> (B, Q) each candidate's target, or -1. Real entries come first in both masks."""
    matched = torch.full(costs.shape[:2], -1).numpy()
    # A non-finite cost must reach the check on the loss, which names the samples.
    matrices = costs.detach().nan_to_num(0, 0, 0).cpu().numpy()
    for row, (candidates, targets) in enumerate(zip(candidate.sum(1).tolist(), present.sum(1).tolist(), strict=True)):
        chosen, assigned = linear_sum_assignment(matrices[row, :candidates, :targets])
        matched[row, chosen] = assigned
    return torch.from_numpy(matched).to(costs.device)


def parse_loss(parse: Parse, targets: Targets, weights: LossWeights, by_token: bool = False) -> tuple[Tensor, Tensor]:
    """Eq. 4 for each prompt (B,), and the match (B, Q) that minimises it. `by_token`, a target takes its anchor."""
    costs = pair_costs(parse, targets, weights)
    unmatched = -weights.no_object * parse.category_logits.log_softmax(-1)[..., -1]
    gains, anchor = costs - unmatched[..., None], targets.anchor[:, None]
    if by_token:
        tokens = torch.arange(costs.shape[1], device=costs.device)[:, None]
        gains = gains + _FORBIDDEN * ((anchor != tokens) & (anchor != UNKNOWN))
    match = hungarian_match(gains, parse.candidate, targets.present)
    matched = costs.gather(-1, match.clamp_min(0)[..., None])[..., 0]
    loss = (torch.where(match >= 0, matched, unmatched) * parse.candidate).sum(1)
    if parse.said:
        understood = F.binary_cross_entropy_with_logits(
            parse.said.understood_logit, targets.understood, reduction="none"
        )
        loss = loss + weights.mention * understood
    return loss, match


@torch.no_grad()
def parse_quality(parse: Parse, targets: Targets, match: Tensor) -> dict[str, Tensor]:
    """For each true mention, whether all that it says was parsed; for each parsed one, whether it is extra."""
    found, centre = parse.found(), parse.bfov()[..., :2]

    def true(labels: Tensor) -> Tensor:
        return labels.gather(1, match.clamp_min(0))

    true_centre = targets.bfov[..., :2].take_along_dim(match.clamp_min(0)[..., None], 1)
    directed = true(targets.directed) != 0
    right = found & (match >= 0) & (parse.category() == true(targets.category))
    right &= (sector_index(centre) == sector_index(true_centre)) | ~directed
    if parse.said:
        right &= parse.said.count_logits.argmax(-1) == true(targets.number)
        said = parse.said
        for logits, labels in ((said.relation_logits, targets.relation), (said.facing_logits, targets.facing)):
            right &= (logits.argmax(-1) == true(labels)) | (true(labels) == UNKNOWN)
    return {
        "pairs_parsed": torch.arange(int(targets.present.sum()), device=right.device) < right.sum(),
        "extra_objects": ~right[found],
        "centre_error_deg": spherical_distance_deg(centre, true_centre)[found & (match >= 0) & directed],
    }


def diffusion_losses(velocity: Tensor, target: Tensor, bfov: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
    """Eq. 12 and 13 for each panorama (B,), from velocities (B, C, h, w) and true boxes (B, N, 4)."""
    squared = (velocity - target).square().mean(1)
    covered = (bfov_mask(bfov, *squared.shape[1:]) & present[..., None, None]).any(1)
    return squared.mean((1, 2)), (squared * covered).mean((1, 2))
