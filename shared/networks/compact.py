"""Frozen matrices that take less of the device's memory, for cards that cannot hold a backbone."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class _Product(torch.autograd.Function):
    """The backward pass fetches the matrix again. Keeping the fetched ones would undo the saving."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: "CompactLinear") -> Tensor:
        context.layer = layer
        return F.linear(inputs, layer.fetch(inputs))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient @ context.layer.fetch(gradient), None


class CompactLinear(nn.Module):
    """A frozen linear layer whose matrix is in 8 bits with a scale for each row, or stays on the host, or both."""

    weight: Tensor
    scale: Tensor | None
    bias: Tensor | None

    def __init__(self, linear: nn.Linear, int8: bool, offload: bool) -> None:
        super().__init__()
        weight, scale = linear.weight.detach(), None
        if int8:
            scale = weight.float().abs().amax(1, keepdim=True).clamp_min(1e-12) / 127
            weight = (weight / scale).round().to(torch.int8)
        self.register_buffer("scale", scale, persistent=False)
        self.register_buffer("bias", None if linear.bias is None else linear.bias.detach(), persistent=False)
        if offload:
            self.weight = weight  # a plain attribute, which `to` leaves where it is
        else:
            self.register_buffer("weight", weight, persistent=False)

    def fetch(self, like: Tensor) -> Tensor:
        weight = self.weight.to(like.device)
        return (weight if self.scale is None else weight * self.scale).to(like.dtype)

    def forward(self, inputs: Tensor) -> Tensor:
        device = inputs.device.type
        if torch.amp.is_autocast_available(device) and torch.is_autocast_enabled(device):
            inputs = inputs.to(torch.get_autocast_dtype(device))
        product = _Product.apply(inputs, self)
        return product if self.bias is None else product + self.bias.to(product.dtype)


def make_compact(model: nn.Module, int8: bool, offload: bool) -> None:
    """Replace a stock model's linear layers, apart from its LoRA adapters."""
    for name in [name for name, layer in model.named_modules() if type(layer) is nn.Linear and ".lora_" not in name]:
        model.set_submodule(name, CompactLinear(model.get_submodule(name), int8, offload))  # type: ignore[arg-type]
