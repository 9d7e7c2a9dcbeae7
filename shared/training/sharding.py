"""FSDP2, applied from outside the networks."""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard, register_fsdp_forward_method
from torch.distributed.tensor import DTensor, distribute_tensor

from shared.networks.stock import to_float32


def train_in_float32(module: nn.Module) -> None:
    to_float32(weight for weight in module.parameters() if weight.requires_grad and weight.dtype != torch.float32)


def shard(root: nn.Module, methods: Iterable[str], blocks: Iterable[nn.Module], mesh: Any, bf16: bool) -> None:
    """Each block is a unit, and all other trainable weights are one more, gathered around the root's `methods`.

    Ranks must enter the same units in the same order. The frozen encoders run only for inputs that a rank has not
    cached, so they stay whole.
    """
    # Blocks are gathered in bf16. That halves the traffic, and autocast would not convert the fused experts.
    policy = MixedPrecisionPolicy(torch.bfloat16 if bf16 else None, torch.float32, cast_forward_inputs=False)
    for block in blocks:
        train_in_float32(block)  # one at a time: no rank has room for all the experts in float32
        fully_shard(block, mesh=mesh, mp_policy=policy)
    train_in_float32(root)
    whole = {weight for weight in root.parameters() if not weight.requires_grad and not isinstance(weight, DTensor)}
    fully_shard(root, mesh=mesh, ignored_params=whole, reshard_after_forward=True)
    for method in methods:
        register_fsdp_forward_method(root, method)


def touching_gathered_weights(loss: Tensor, root: nn.Module) -> Tensor:
    """The same loss, with a gradient for every gathered weight. A rank that skipped one would garble the reduction."""
    gathered = [weight for weight in root.parameters() if weight.requires_grad and not isinstance(weight, DTensor)]
    return loss + 0 * torch.stack([weight.flatten()[0] for weight in gathered]).sum()


def whole(tensor: Tensor) -> Tensor:
    """Every rank must call this."""
    return tensor.full_tensor() if isinstance(tensor, DTensor) else tensor


def sharded_like(tensor: Tensor, model: Tensor) -> Tensor:
    """This rank's part of a tensor that every rank holds."""
    if not isinstance(model, DTensor):
        return tensor
    return distribute_tensor(tensor, model.device_mesh, model.placements, src_data_rank=None)


def gathered_on_host(state: Mapping[str, Tensor], keep: bool) -> dict[str, Tensor]:
    """One tensor at a time, and only the rank that keeps them pays for the memory."""
    tensors = ((name, whole(tensor)) for name, tensor in state.items())
    return {name: tensor.cpu() for name, tensor in tensors if keep}
