"""Telling the generator which part of the panorama is already there. This is ours, and not in the paper."""

import torch
from einops import rearrange
from torch import Tensor, nn

from shared.backbones.family import PATCH
from shared.backbones.flow import Known, seeded_noise
from shared.geometry import bfov_mask
from shared.networks.layers import zeroed


class KnownInput(nn.Module):
    def __init__(self, latent_channels: int, width: int) -> None:
        super().__init__()
        self.project = zeroed(nn.Conv2d(2 * (latent_channels + 1), width, PATCH, PATCH, bias=False))

    def forward(self, known: Known) -> Tensor:
        """(B, tokens, width), which is zero for a panorama of which nothing is known."""
        given = ~known.free
        here = torch.cat([known.latents * given, given], 1)
        # The horizon is level, so what is known of a row says much about the rest of it.
        in_row = here.sum(-1, keepdim=True) / given.sum(-1, keepdim=True).clamp_min(1)
        return rearrange(self.project(torch.cat([here, in_row.expand_as(here)], 1)), "b d h w -> b (h w) d")


def known_in_training(latents: Tensor, bfovs: Tensor, present: Tensor, seeds: list[int], share: float) -> Known:
    """Of a `share` of the panoramas (B, C, h, w), one view is known, or all but a region and some of the objects.

    `bfovs` (B, N, 4) are the objects' boxes where `present` (B, N).
    """
    draws = torch.special.ndtr(seeded_noise((6 + bfovs.shape[1],), [seed + 2 for seed in seeds], latents.device))
    kind, lon, lat, width, height, growth = draws[:, :6, None].unbind(1)
    from_a_view, grid = kind < share / 2, latents.shape[-2:]
    view = torch.cat([360 * lon, 30 * (lat - 0.5), 45 + 100 * width, 35 + 80 * height], -1)
    region = torch.cat([360 * lon, (2 * lat - 1).asin().rad2deg(), 20 + 130 * width, 20 + 130 * height], -1)
    spans = (bfovs[..., 2:] + 6 + 24 * growth[..., None]).clamp_max(178)
    redrawn = (present & (draws[:, 6:] < 0.5))[..., None, None]
    around_objects = (bfov_mask(torch.cat([bfovs[..., :2], spans], -1), *grid) & redrawn).any(1)
    free = torch.where(from_a_view[..., None], ~bfov_mask(view, *grid), bfov_mask(region, *grid) | around_objects)
    return Known(latents, (free | (kind >= share)[..., None])[:, None])
