"""Keeping track of a stage's scores without making each step wait for the device."""

from collections import defaultdict

import torch
from torch import Tensor, distributed

from shared.errors import InputError

# Named results of a batch. `loss` is a scalar; the others hold one value for each sample, object or token.
Scores = dict[str, Tensor]


class Means:
    """Of all the values that every rank has added."""

    def __init__(self) -> None:
        self._sums: dict[str, list[Tensor]] = defaultdict(list)
        self._counts: dict[str, int] = defaultdict(int)

    def add(self, name: str, values: Tensor, samples: int) -> None:
        """A scalar stands for each of the batch's samples."""
        values = values.detach().expand(samples) if values.ndim == 0 else values.detach()
        if values.numel():
            self._sums[name].append(values.float().sum())
            self._counts[name] += values.numel()

    def take(self, ranks: int) -> dict[str, float]:
        """Every rank must call this."""
        own = {name: (sum(torch.stack(sums).tolist()), self._counts[name]) for name, sums in self._sums.items()}
        self._sums.clear()
        self._counts.clear()
        parts = [own] * ranks
        if ranks > 1:
            distributed.all_gather_object(parts, own)
        totals: dict[str, list[tuple[float, int]]] = defaultdict(list)
        for part in parts:
            for name, pair in part.items():
                totals[name].append(pair)
        return {name: sum(total for total, _ in it) / sum(count for _, count in it) for name, it in totals.items()}


class RecentLosses:
    """Training losses that are still on the device."""

    def __init__(self) -> None:
        self._waiting: list[tuple[int, list[str], Tensor]] = []

    def add(self, step: int, origins: list[str], loss: Tensor) -> None:
        self._waiting.append((step, origins, loss.detach()))

    def take(self) -> list[tuple[int, float]]:
        """Each with the number of steps done after it. One that is not finite is an error."""
        waiting, self._waiting = self._waiting, []
        values = torch.stack([loss for *_, loss in waiting]).cpu() if waiting else torch.zeros(0)
        for (step, origins, _), value in zip(waiting, values, strict=True):
            if not value.isfinite():
                raise InputError(f"the loss is {value} at step {step}, on {', '.join(origins)}")
        return [(step + 1, value) for (step, *_), value in zip(waiting, values.tolist(), strict=True)]
