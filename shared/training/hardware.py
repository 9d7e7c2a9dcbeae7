"""Making the most of the machine that trains."""

import ctypes
import os
import platform
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from torch import Tensor

from shared.networks.devices import default_device, has_native_bf16

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LONG_SEQUENCE = 1024


@dataclass
class SpeedConfig:
    """What makes training faster without changing its result.

    Args:
        cache_folder: Where the frozen encoders' outputs are kept. Ranks and runs can share it. By default `train`
            uses the run's `cache/`, and removes that at the end.
        cache_gib: The most that the folder may hold.
        compile: Run the diffusion transformer's blocks through `torch.compile`, which pays off in long stages.
    """

    cache_folder: str | None = None
    cache_gib: float = 4.0
    compile: bool = False


def fastest_precision() -> str:
    return "bf16-mixed" if has_native_bf16(default_device()) else "32-true"


def _attention(query: Tensor, *arguments: Any, **options: Any) -> Tensor:
    """On all but long sequences, the CPU's kernel is slower in bf16 than in float32."""
    dtype = torch.get_autocast_dtype("cpu") if query.shape[-2] > _LONG_SEQUENCE else torch.float32

    def cast(part: Any) -> Any:
        return part.to(dtype) if isinstance(part, Tensor) and part.is_floating_point() else part

    with torch.autocast("cpu", enabled=False):
        return torch.nn.functional.scaled_dot_product_attention(*map(cast, (query, *arguments)), **options)


@cache
def tune_for_cpu() -> torch.library.Library:
    """Settings for the whole process. The cache keeps the returned registration alive."""
    # glibc hands every freed activation back to the kernel, and each step then pays to fault the pages in again.
    if platform.libc_ver()[0] == "glibc":
        for setting in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(setting, 1 << 30)
    # oneDNN compiles a bf16 kernel for every shape, and by default remembers too few for prompts of many lengths.
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, "8192")
    library = torch.library.Library("aten", "IMPL")
    with warnings.catch_warnings(action="ignore"):
        library.impl("scaled_dot_product_attention", _attention, "AutocastCPU", allow_override=True)
    return library
