"""Running a network over a wide grid in overlapping pieces, so that its memory does not grow with the area."""

import math
from collections.abc import Callable
from itertools import product

import torch
from torch import Tensor

_OVERLAP = 0.25


def _starts(length: int, side: int, wraps: bool, step: int) -> list[int]:
    """Evenly spread multiples of `step`."""
    span = length if wraps else length - side
    gaps = math.ceil(span / max(math.floor(side * (1 - _OVERLAP) / step) * step, step))
    return [round(span * gap / max(gaps, 1) / step) * step for gap in range(gaps + (not wraps))]


def _fade(side: int, device: torch.device) -> Tensor:
    """A piece knows least about its edges."""
    inwards = torch.arange(side, device=device) + 0.5
    return (inwards.minimum(inwards.flip(0)) / (side * _OVERLAP)).clamp_max(1) ** 2


def in_pieces(
    run: Callable[[Tensor, int], Tensor], grid: Tensor, side: int, step: int, wanted: Tensor | None = None
) -> Tensor:
    """`run(square piece, its top row)` over a grid (B, C, H, W) whose left and right edges meet, blended.

    Its results may be finer or coarser than the grid, by a factor that divides `step`. With a mask `wanted` (H, W),
    pieces that miss it are skipped, and the result is zero where none ran.
    """
    height, width = grid.shape[-2:]
    total = weights = None
    for top, left in product(_starts(height, side, False, step), _starts(width, side, True, step)):
        columns = torch.arange(left, left + side, device=grid.device) % width
        if wanted is not None and not wanted[top : top + side, columns].any():
            continue
        piece = run(grid[..., top : top + side, columns], top)
        size = piece.shape[-1]
        if total is None or weights is None:
            total = piece.new_zeros(*piece.shape[:2], height * size // side, width * size // side)
            weights = torch.zeros_like(total[0, 0])
        fade = _fade(size, grid.device)
        rows = slice(top * size // side, top * size // side + size)
        columns = (torch.arange(size, device=grid.device) + left * size // side) % total.shape[-1]
        total[..., rows, columns] += piece * fade * fade[:, None]
        weights[rows, columns] += fade * fade[:, None]
    assert total is not None and weights is not None
    return total.div_(weights.clamp_min_(1e-20))
