"""The optimiser and its schedule."""

import math
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any, Literal

import torch
from torch import Tensor, nn

from shared.errors import InputError
from shared.training.sharding import sharded_like, whole


@dataclass
class OptimizerConfig:
    """How a stage's weights are updated.

    Args:
        learning_rate: Its peak.
        algorithm: `muon` orthogonalises the updates of weight matrices, and learns much faster from scratch.
        weight_decay: Applied to weight matrices only.
        warmup: Share of the steps over which the rate rises.
        cooldown: Share of the steps over which it falls to 0 at the end.
        scales: Factors on the rate for parts of the network, by the start of their names.
    """

    learning_rate: float = 1e-4
    algorithm: Literal["adamw", "muon"] = "adamw"
    weight_decay: float = 0.01
    warmup: float = 0.03
    cooldown: float = 0.5
    scales: dict[str, float] = field(default_factory=dict)


def orthogonalise(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """(B, rows, columns) with singular values pushed towards 1, by Muon's Newton-Schulz iteration."""
    tall = matrices.shape[1] > matrices.shape[2]
    wide = matrices.mT if tall else matrices
    wide = (wide / wide.norm(dim=(1, 2), keepdim=True).clamp_min(1e-12)).to(dtype)
    for _ in range(5):
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), wide, beta=3.4445)
    return wide.mT if tall else wide


class MuonAdamW(torch.optim.AdamW):
    """Muon for the groups marked `muon`, and AdamW for the rest.

    `torch.optim.Muon` takes neither convolutions, fused experts nor vectors, and always works in bf16, which most CPUs
    emulate slowly.
    """

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, betas=(0.9, 0.98), fused=True)
        # Fused AdamW claims to unscale gradients itself. Muon does not, and the claim makes Lightning refuse to clip.
        self._step_supports_amp_scaling = False

    def scale_rates(self, factor: float) -> None:
        for group in self.param_groups:
            group["lr"] = factor * group["peak_lr"]

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Takes each weight's moments by its name, and keeps this optimiser's own rates and groups."""
        groups, saved = self.state_dict()["param_groups"], state_dict["param_groups"]
        if "param_names" not in saved[0]:  # the first release's, which go by their order
            if [len(group["params"]) for group in saved] != [len(group["params"]) for group in groups]:
                raise InputError("this checkpoint goes on only with the parts in optimizer.scales that it had")
            saved = [ours | {"params": theirs["params"]} for ours, theirs in zip(groups, saved, strict=True)]
        numbers = {name: it for group in saved for name, it in zip(group["param_names"], group["params"], strict=True)}
        named = (
            pair for group in self.param_groups for pair in zip(group["param_names"], group["params"], strict=True)
        )
        state = {
            number: {key: sharded_like(value, weight) if value.ndim else value for key, value in moments.items()}
            for number, (name, weight) in enumerate(named)
            if (moments := state_dict["state"].get(numbers.get(name)))
        }
        super().load_state_dict({"state": state, "param_groups": groups})

    def step(self, closure: Any = None) -> Any:
        loss = closure() if closure else None
        groups = self.param_groups
        self.param_groups = [group for group in groups if not group["muon"]]
        try:
            super().step()
        finally:
            self.param_groups = groups
        for group in groups:
            if group["muon"]:
                self._muon_step(group)
        return loss

    @torch.no_grad()
    def _muon_step(self, group: dict[str, Any], momentum: float = 0.9) -> None:
        by_shape = defaultdict(list)
        for weight in group["params"]:
            if weight.grad is not None:
                state = self.state[weight]
                if not state:
                    # AdamW expects every state that it restores to count its steps.
                    state.update(step=torch.zeros(()), average=torch.zeros_like(weight))
                state["average"].lerp_(weight.grad, 1 - momentum)
                by_shape[weight.shape].append((weight, weight.grad.lerp(state["average"], momentum)))
        for shape, pairs in by_shape.items():
            rows, columns = shape[1:] if len(shape) == 3 else (shape[0], shape[1:].numel())
            weights, directions = zip(*pairs, strict=True)
            dtype = torch.bfloat16 if group["bf16"] else torch.float32
            updates = orthogonalise(
                torch.stack(list(map(whole, directions))).reshape(-1, rows, columns), dtype
            ).reshape(-1, *shape)
            # This factor gives the update AdamW's size, so that one rate serves both.
            rate = group["lr"] * 0.2 * math.sqrt(max(rows, columns))
            for weight, update in zip(weights, updates, strict=True):
                weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(
                    sharded_like(update.float(), weight), alpha=rate
                )


def build_optimizer(module: nn.Module, config: OptimizerConfig, bf16: bool, unbuilt: Container[str] = ()) -> MuonAdamW:
    """For all of the module's trainable weights. `unbuilt` are the parts of the network that only other stages have."""
    named = {name.removeprefix("network."): weight for name, weight in module.named_parameters()}
    for prefix in config.scales:
        if prefix.partition(".")[0] not in unbuilt and not any(name.startswith(prefix) for name in named):
            raise InputError(f"optimizer.scales: no part of the network is named {prefix}")
    tables = {id(layer.weight) for layer in module.modules() if isinstance(layer, nn.Embedding)}
    groups = defaultdict(list)
    for name, weight in named.items():
        if weight.requires_grad:
            scale = math.prod(factor for prefix, factor in config.scales.items() if name.startswith(prefix))
            groups[scale, weight.ndim > 1 and id(weight) not in tables].append((name, weight))
    settings = [
        {
            "params": weights,
            "lr": config.learning_rate * scale,
            "peak_lr": config.learning_rate * scale,
            "weight_decay": config.weight_decay * is_matrix,
            "muon": is_matrix and config.algorithm == "muon",
            "bf16": bf16,
        }
        for (scale, is_matrix), weights in groups.items()
    ]
    return MuonAdamW(settings)


def rate_factor(step: int, steps: float, config: OptimizerConfig) -> float:
    """Rise, hold, then fall. With no end to the steps, hold."""
    if math.isinf(steps):
        return 1.0
    return min(1.0, (step + 1) / max(config.warmup * steps, 1), max(steps - step, 0) / max(config.cooldown * steps, 1))
