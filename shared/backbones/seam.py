"""Rotary positions for which ±180° is a place like any other."""

from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn

from shared.backbones.family import CALL, Rotary

# Pretrained weights rely on each frequency, so one is rounded only if that changes it by no more than this share.
PRETRAINED_TOLERANCE = 0.06


@lru_cache(maxsize=16)
def wrapped_frequencies(rotary: Rotary, columns: int, tolerance: float, device: torch.device) -> Tensor:
    """(width / 2,) radians a column: whole turns over `columns`, where that is within `tolerance` of the stock one."""
    stock = rotary.theta ** -(torch.arange(0, rotary.width, 2, dtype=torch.float64) / rotary.width)
    one_turn = 2 * torch.pi / columns
    rounded = (stock / one_turn).round() * one_turn
    return torch.where((rounded - stock).abs() <= tolerance * stock, rounded, stock).float().to(device)


def wrap_columns(
    rotary: Rotary, columns: int, tolerance: float, _: nn.Module, arguments: Any, table: tuple[Tensor, Tensor]
) -> tuple[Tensor, Tensor]:
    """A forward hook for a stock position embedder, whose `table` holds the cosines and sines (tokens, head width)."""
    if CALL.get():
        ids, channels = arguments[0], slice(rotary.start, rotary.start + rotary.width)
        frequencies = wrapped_frequencies(rotary, columns, tolerance, ids.device)
        phases = (ids[:, rotary.axis, None] * frequencies).repeat_interleave(2, -1)
        table[0][:, channels], table[1][:, channels] = phases.cos(), phases.sin()
    return table
