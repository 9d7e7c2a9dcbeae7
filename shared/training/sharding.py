"""FSDP2, applied from outside the networks."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard, register_fsdp_forward_method
from torch.distributed.tensor import DTensor

from shared.networks.compact import CompactMatrix
from shared.networks.stock import to_float32


def hold_in_float32(module: nn.Module, frozen_too: bool) -> None:
    """The weights that train. Without mixed precision, nothing would convert the frozen ones as they are used."""
    whole = [weight for weight in module.parameters() if not isinstance(weight, DTensor)]
    to_float32(weight for weight in whole if (weight.requires_grad or frozen_too) and weight.dtype != torch.float32)
    for weight in whole:
        if weight.requires_grad and weight.ndim == 3:  # experts may lie transposed, as in their file
            weight.data = weight.data.contiguous()
    for layer in module.modules() if frozen_too else ():
        for name, buffer in layer.named_buffers(recurse=False):
            if buffer.dtype == torch.bfloat16:
                setattr(layer, name, buffer.float())
        if isinstance(layer, CompactMatrix):
            layer.dtype = torch.float32


def shard(root: nn.Module, methods: Iterable[str], blocks: Iterable[nn.Module], mesh: Any, precision: str) -> None:
    """Each block is a unit, and all other trainable weights are one more, gathered around the root's `methods`.

    Ranks must enter the same units in the same order. The frozen encoders run only for inputs that a rank has not
    cached, so they stay whole.
    """
    # Blocks are gathered in bf16. That halves the traffic, and autocast would not convert the fused experts.
    bf16, unmixed = precision == "bf16-mixed", precision == "32-true"
    policy = MixedPrecisionPolicy(torch.bfloat16 if bf16 else None, torch.float32, cast_forward_inputs=False)
    for block in blocks:
        _shard_block(block, mesh, policy, unmixed)
    hold_in_float32(root, unmixed)
    whole = {weight for weight in root.parameters() if not weight.requires_grad and not isinstance(weight, DTensor)}
    fully_shard(root, mesh=mesh, ignored_params=whole, reshard_after_forward=True)
    for method in methods:
        register_fsdp_forward_method(root, method)


def _shard_block(block: nn.Module, mesh: Any, policy: MixedPrecisionPolicy, all_float32: bool) -> None:
    """Its weights are still mapped from their files, and this rank reads only its own rows of each."""
    sources = {name: weight.detach() for name, weight in block.named_parameters()}
    shapes = {}
    for name, weight in block.named_parameters():
        dtype = torch.float32 if weight.requires_grad or all_float32 else weight.dtype
        shapes[name] = torch.empty(weight.shape, dtype=dtype, device="meta")
    block.load_state_dict(shapes, strict=False, assign=True)
    fully_shard(block, mesh=mesh, mp_policy=policy)
    shards = {name: sharded_like(sources[name], weight) for name, weight in block.named_parameters()}
    block.load_state_dict(shards, strict=False, assign=True)


def touching_gathered_weights(loss: Tensor, root: nn.Module) -> Tensor:
    """The same loss, with a gradient for every gathered weight. A rank that skipped one would garble the reduction."""
    gathered = [weight for weight in root.parameters() if weight.requires_grad and not isinstance(weight, DTensor)]
    return loss + 0 * torch.stack([weight.flatten()[0] for weight in gathered]).sum()


def whole(tensor: Tensor) -> Tensor:
    """Every rank must call this."""
    return tensor.full_tensor() if isinstance(tensor, DTensor) else tensor


def sharded_like(tensor: Tensor, model: Tensor) -> Tensor:
    """A copy of this rank's rows of a whole tensor, if `model` is sharded."""
    if not isinstance(model, DTensor) or isinstance(tensor, DTensor):
        return tensor
    mesh = model.device_mesh
    count = math.ceil(len(tensor) / mesh.size())
    rows = tensor[count * mesh.get_local_rank() :][:count]
    own = torch.empty(rows.shape, dtype=model.dtype, device=mesh.device_type).copy_(rows)
    return DTensor.from_local(own, mesh, model.placements, shape=model.shape, stride=model.stride())


@torch.no_grad()
def copy_into(module: nn.Module, state: Mapping[str, Tensor]) -> None:
    """Each of the state's tensors may be whole or sharded, and so may each of the module's."""
    places = module.state_dict(keep_vars=True)
    for name, tensor in state.items():
        place = places[name]
        place.copy_(sharded_like(tensor, place) if isinstance(place, DTensor) else whole(tensor))


def not_finite(state: Mapping[str, Tensor]) -> str | None:
    """The name of a tensor that is not finite on some rank. Every rank must call this."""
    parts = [tensor.to_local() if isinstance(tensor, DTensor) else tensor for tensor in state.values()]
    finite = torch.stack([part.isfinite().all() for part in parts]).int()
    if any(isinstance(tensor, DTensor) for tensor in state.values()):
        torch.distributed.all_reduce(finite, torch.distributed.ReduceOp.MIN)
    return next((name for name, sound in zip(state, finite.tolist(), strict=True) if not sound), None)


def gathered_on_host(state: Iterable[tuple[str, Tensor]], keep: bool) -> dict[str, Tensor]:
    """One tensor at a time, and only the rank that keeps them pays for the memory."""
    tensors = ((name, whole(tensor)) for name, tensor in state)
    return {name: tensor.cpu() for name, tensor in tensors if keep}
