"""Whether ±180° can be seen."""

import torch
from PIL import Image
from torch import Tensor

from shared.records.images import to_pixels

# Latent models leave faint edges on this grid, so the seam is compared with those and not with any column.
_GRID_PX = 8


def boundary_steps(panorama: Image.Image) -> Tensor:
    """The mean absolute pixel step at every eighth column, the seam first."""
    pixels = to_pixels(panorama).float()
    return (pixels - pixels.roll(1, -1)).abs().mean((0, 1))[::_GRID_PX]


def seam_steps(panorama: Image.Image) -> Tensor:
    """(2,) the step across the seam, and the mean step at the other boundaries. Their ratio is 1 if seamless."""
    steps = boundary_steps(panorama)
    return torch.stack([steps[0], steps[1:].mean()])
