"""Remembering what frozen encoders gave, so that each input is encoded once."""

import hashlib
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import torch
from torch import Tensor


def _content(row: Tensor | str) -> Hashable:
    return row if isinstance(row, str) else hashlib.sha1(row.contiguous().numpy().data).digest()


class Memo:
    """Outputs kept on the host, up to a budget, under their inputs' content. It ends with its stage: never stale."""

    def __init__(self, budget_gib: float = 0.0) -> None:
        self._free_bytes = budget_gib * 2**30
        self._outputs: dict[Hashable, Tensor] = {}

    @torch.no_grad()
    def __call__(
        self, encode: Callable[[Any], Any], inputs: Tensor | Sequence[Tensor] | Sequence[str], device: torch.device
    ) -> list[Tensor]:
        """One output for each row or item. `encode` maps a batch to its rows' outputs."""
        if not self._outputs and self._free_bytes <= 0:
            return list(encode(inputs))
        on_host = inputs.cpu() if isinstance(inputs, Tensor) else inputs
        keys = [(encode.__qualname__, _content(row)) for row in on_host]
        missing = {key: row for row, key in enumerate(keys) if key not in self._outputs}
        fresh = {}
        if missing:
            rows = list(missing.values())
            outputs = encode(inputs[rows] if isinstance(inputs, Tensor) else [inputs[row] for row in rows])
            fresh = dict(zip(missing, outputs, strict=True))
        for key, output in fresh.items():
            if output.nbytes <= self._free_bytes:
                self._outputs[key] = output.to("cpu", copy=True)
                self._free_bytes -= output.nbytes
        return [fresh[key] if key in fresh else self._outputs[key].to(device) for key in keys]
