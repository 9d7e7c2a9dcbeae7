"""Faster matrix products for frozen encoders on x86 processors."""

from functools import cache
from typing import Any, NamedTuple

import scipy.linalg
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakTensorKeyDictionary

_MIXED_CHANNELS = 32
# Without VNNI, the processor adds pairs of products in 16 bits. Weights of 7 bits cannot overflow those.
_WEIGHT_LEVELS, _INPUT_LEVELS, _INPUT_ZERO = 63, 127, 128
_rounded_weights = WeakTensorKeyDictionary()


def _has_onednn() -> bool:
    return torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def has_int8_products(device: torch.device) -> bool:
    return device.type == "cpu" and _has_onednn()


def _product(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")


@cache
def _hadamard() -> Tensor:
    return torch.tensor(scipy.linalg.hadamard(_MIXED_CHANNELS) / _MIXED_CHANNELS**0.5, dtype=torch.float32)


class _Rounded(NamedTuple):
    integers: Tensor  # (rows, channels), or oneDNN's packing of them
    steps: Tensor  # (rows,)


def _in_steps(rows: Tensor, levels: int) -> tuple[Tensor, Tensor]:
    """A few channels are far larger than the rest, and would take all 8 bits. A rotation spreads them out first.

    Both factors get the same one, so their product is unchanged (QuaRot, Ashkboos et al.).
    """
    mixed = _product(rows.float().reshape(-1, _MIXED_CHANNELS), _hadamard()).view(-1, rows.shape[-1])
    steps = torch.maximum(mixed.amax(1), -mixed.amin(1)).clamp_min_(1e-12) / levels
    return mixed.div_(steps[:, None]), steps


def _rounded_input(rows: Tensor) -> _Rounded:
    scaled, steps = _in_steps(rows, _INPUT_LEVELS)
    # The cast rounds down, and is several times faster by way of 16 bits.
    return _Rounded(scaled.add_(_INPUT_ZERO + 0.5).to(torch.int16).to(torch.uint8), steps)


def _rounded_weight(weight: Tensor) -> _Rounded:
    scaled, steps = _in_steps(weight, _WEIGHT_LEVELS)
    return _Rounded(torch.ops.onednn.qlinear_prepack(scaled.round_().to(torch.int8), None), steps)


class FastFrozenLinears(TorchFunctionMode):
    """Within it, linear layers that need no gradient use oneDNN. torch's default, MKL, is half as fast on AMD.

    With `int8`, both factors are rounded to 8 bits. The caller checks `has_int8_products`, and changes no weight.
    """

    def __init__(self, int8: bool = False) -> None:
        super().__init__()
        self.int8 = int8
        self._last: tuple[Tensor, _Rounded] | None = None  # queries, keys and values share their input

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is F.linear and not (kwargs or torch.is_grad_enabled()) and _has_onednn():
            tensors = [it for it in args if it is not None]
            if all(type(it) in (Tensor, torch.nn.Parameter) and it.is_cpu for it in tensors):
                if self.int8 and args[1].shape[1] % _MIXED_CHANNELS == 0:
                    return self._int8_product(*args)
                if all(it.dtype == torch.float32 for it in tensors) and not torch.is_autocast_enabled("cpu"):
                    return _product(*args)
        return function(*args, **(kwargs or {}))

    def _int8_product(self, rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        if weight not in _rounded_weights:
            _rounded_weights[weight] = _rounded_weight(weight)
        if self._last is None or self._last[0] is not rows:
            self._last = rows, _rounded_input(rows)
        left, right = self._last[1], _rounded_weights[weight]
        factors = left.integers, 1.0, _INPUT_ZERO, right.integers, right.steps, torch.zeros(1, dtype=torch.long)
        product = torch.ops.onednn.qlinear_pointwise(*factors, None, 1.0, 0, torch.float32, "none", [], "")
        product.mul_(left.steps[:, None])
        return (product if bias is None else product.add_(bias)).view(*rows.shape[:-1], -1).to(rows.dtype)
