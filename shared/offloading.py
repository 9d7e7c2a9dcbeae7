"""Fitting a stock diffusers pipeline into the memory that is free."""

import sys
from typing import Any

import psutil
import torch
from torch import nn

from shared.networks.devices import has_native_bf16

_WORKING_BYTES = 2e9  # an allowance for activations and for decoding


def free_bytes(device: torch.device) -> int:
    return torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else psutil.virtual_memory().available


def fitting_dtype(device: torch.device, parameters: float) -> torch.dtype:
    """A CPU that emulates bf16 is faster in float32, if that has room."""
    if has_native_bf16(device):
        return torch.bfloat16
    if device.type != "cpu":
        return torch.float16
    return torch.float32 if 4 * parameters + _WORKING_BYTES <= free_bytes(device) else torch.bfloat16


def place(pipeline: Any, name: str, device: torch.device) -> None:
    """Keep as much on the device as fits, and say what was chosen."""
    part_bytes = {
        part: sum(tensor.nbytes for tensor in (*model.parameters(), *model.buffers()))
        for part, model in pipeline.components.items()
        if isinstance(model, nn.Module)
    }
    # Parts in the sequence take turns on the device. Others, such as a ControlNet, stay there once they are called.
    taking_turns = [part_bytes.get(part, 0) for part in pipeline.model_cpu_offload_seq.split("->")]
    total, free = sum(part_bytes.values()), free_bytes(device)
    if device.type != "cuda" or total + _WORKING_BYTES <= free:
        pipeline.to(device)
        choice = "with no offloading"
    elif total - sum(taking_turns) + max(taking_turns) + _WORKING_BYTES <= free:
        pipeline.enable_model_cpu_offload(device=device)
        choice = "offloading each part while it is idle"
    else:
        pipeline.enable_sequential_cpu_offload(device=device)
        choice = "offloading layer by layer, which is slow"
    precision = str(pipeline.transformer.dtype).removeprefix("torch.")
    sizes = f"{total / 1e9:.1f} GB of weights, {free / 1e9:.1f} GB free"
    print(f"{name} runs on {device} in {precision}, {choice} ({sizes}).", file=sys.stderr, flush=True)
