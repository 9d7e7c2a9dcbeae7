"""Angles as classes: soft targets, bin plus offset, and decoding finer than a bin."""

from dataclasses import dataclass

import torch
from torch import Tensor

from shared.geometry.arrays import taking_arrays
from shared.geometry.numerics import dot, wrap_deg


@dataclass(frozen=True)
class AngleBins:
    """`count` equal bins over [low, high].

    Circular bins span a whole turn and centre bin 0 on `low_deg`. Linear bins start bin 0 there.
    """

    count: int
    low_deg: float = 0.0
    high_deg: float = 360.0
    circular: bool = True

    def __post_init__(self) -> None:
        if self.count < 1 or self.high_deg <= self.low_deg:
            raise ValueError(f"{self} needs at least one bin and low_deg < high_deg")
        if self.circular and self.high_deg - self.low_deg != 360:
            raise ValueError(f"{self} is circular, so it must span 360 degrees")

    @property
    def width_deg(self) -> float:
        return (self.high_deg - self.low_deg) / self.count

    @property
    def _first_centre_deg(self) -> float:
        return self.low_deg if self.circular else self.low_deg + self.width_deg / 2

    @taking_arrays
    def difference_deg(self, angle_deg: Tensor, reference_deg: Tensor) -> Tensor:
        """Signed difference, the shorter way round if circular."""
        return wrap_deg(angle_deg - reference_deg) if self.circular else angle_deg - reference_deg

    @taking_arrays
    def centre_distances_deg(self, angle_deg: Tensor) -> Tensor:
        """(...) -> (..., count) signed distance from the angle to each bin's centre."""
        steps = torch.arange(self.count, device=angle_deg.device, dtype=angle_deg.dtype)
        return self.difference_deg(self._first_centre_deg + steps * self.width_deg, angle_deg[..., None])

    @taking_arrays
    def soft_targets(self, angle_deg: Tensor, sigma_deg: float) -> Tensor:
        """(...) -> (..., count) Gaussian around the angle, summing to 1."""
        return (-0.5 * (self.centre_distances_deg(angle_deg) / sigma_deg) ** 2).softmax(-1)

    @taking_arrays
    def to_bin_and_offset(self, angle_deg: Tensor) -> tuple[Tensor, Tensor]:
        """(...) -> bin index and offset from its centre, in bin widths within [-0.5, 0.5]."""
        position = (angle_deg - self._first_centre_deg) / self.width_deg
        nearest = (position + 0.5).floor()
        if self.circular:
            return nearest.long() % self.count, position - nearest
        nearest = nearest.clamp(0, self.count - 1)
        return nearest.long(), position - nearest

    @taking_arrays
    def from_bin_and_offset(self, index: Tensor, offset: Tensor) -> Tensor:
        """The inverse of `to_bin_and_offset`, differentiable in the offset."""
        return self._into_range(self._first_centre_deg + (index + offset) * self.width_deg)

    @taking_arrays
    def decode(self, logits: Tensor, window_deg: float) -> Tensor:
        """(..., count) -> (...) mean of the distribution within `window_deg` of its peak.

        The window keeps a second mode, such as the front-back twin, from dragging the answer between the two.
        """
        logits = logits.to(torch.promote_types(logits.dtype, torch.float32))
        peak_deg = self._first_centre_deg + logits.argmax(-1).to(logits.dtype) * self.width_deg
        distances_deg = self.centre_distances_deg(peak_deg)
        # The slack keeps rounding from admitting a bin on one side of the peak only.
        weights = logits.masked_fill(distances_deg.abs() > window_deg + 1e-3, -torch.inf).softmax(-1)
        return self._into_range(peak_deg + dot(weights, distances_deg))

    def _into_range(self, angle_deg: Tensor) -> Tensor:
        return wrap_deg(angle_deg, self.low_deg) if self.circular else angle_deg.clamp(self.low_deg, self.high_deg)
