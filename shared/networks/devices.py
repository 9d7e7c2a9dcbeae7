"""Where, and how precisely, networks run."""

import torch


def default_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def has_native_bf16(device: str | torch.device) -> bool:
    """Elsewhere bf16 is emulated, and slower than float32."""
    kind = torch.device(device).type
    if kind == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return kind == "cpu" and torch.cpu._is_avx512_bf16_supported()


def fast_autocast(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_native_bf16(device))
