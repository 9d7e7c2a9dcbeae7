"""Stock diffusers and transformers models, pretrained or from scratch, with optional LoRA."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import diffusers
import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from shared.errors import InputError
from shared.networks.compact import fused_experts, make_compact
from shared.records.files import expecting
from shared.storage.hub import explaining_failure_to_load


@dataclass
class StockConfig:
    """Where a stock model comes from, and how much of it trains.

    Args:
        pretrained: A hub id or folder. Without one, the model starts from scratch and trains whole.
        subfolder: The model's folder within `pretrained`.
        config: Constructor arguments for a model from scratch.
        dtype: Storage for pretrained weights. While weights train, they are in float32.
        lora_rank: Above 0, a pretrained model trains LoRA adapters of this rank instead of its own weights.
        lora_targets: Regular expression for the names of the layers that get adapters. By default, every projection
            in a diffusion transformer's attention.
        gradient_checkpointing: Recompute activations in the backward pass to save memory. With `auto`, a diffusion
            transformer recomputes only the blocks whose activations the device has no room for.
        int8: Store the frozen matrices in 8 bits. This halves their memory and changes results slightly.
        offload: Keep the frozen matrices on the host, and fetch each as it is needed. Results stay the same.
    """

    pretrained: str | None = None
    subfolder: str = ""
    config: dict[str, Any] = field(default_factory=dict)
    dtype: Literal["float32", "bfloat16"] = "float32"
    lora_rank: int = 0
    lora_targets: str | None = None
    gradient_checkpointing: bool | Literal["auto"] = False
    int8: bool = False
    offload: bool = False


class _ExpertsInPlace(TorchFunctionMode):
    """Loading maps weights from their files, but copies those that it must transpose: 54 GiB of Qwen3-VL's experts."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is Tensor.contiguous and args[0].ndim == 3 and args[0].mT.is_contiguous():
            return args[0]
        return function(*args, **(kwargs or {}))


def load_pretrained(
    model_class: Any, backbone: StockConfig, frozen: bool = True, prepare: Callable[[Any], None] | None = None
) -> Any:
    """Unless it stays `frozen`, it gets its adapters. `prepare` may change the weights before that."""
    if backbone.pretrained is None:
        raise InputError(f"{model_class.__name__} stays frozen, so it needs `pretrained`")
    rank, compact = 0 if frozen else backbone.lora_rank, backbone.int8 or backbone.offload
    if compact and not (frozen or rank):
        raise InputError(f"{backbone.pretrained}: int8 and offload are for frozen weights, so they need a lora_rank")
    with explaining_failure_to_load(backbone.pretrained), _ExpertsInPlace():
        dtype = getattr(torch, backbone.dtype)
        model = model_class.from_pretrained(backbone.pretrained, subfolder=backbone.subfolder, dtype=dtype)
    if prepare:
        prepare(model)
    if rank:
        _add_adapters(model, rank, backbone.lora_targets)
    if compact:
        make_compact(model, backbone.int8, backbone.offload)
    return model


def _add_adapters(model: Any, rank: int, targets: str | None) -> None:
    chosen = [name for name, _ in model.named_modules() if targets and re.fullmatch(targets, name)]
    if not chosen:
        raise InputError(f"lora_targets {targets} names no layer of {type(model).__name__}")
    experts = {name: layer for name, layer in fused_experts(model).items() if name in chosen}
    stacks = [f"{name}.{stack}" for name, layer in experts.items() for stack, _ in layer.named_parameters()]
    # The experts that one token meets share the rank.
    ranks = {stack: max(rank // model.config.get_text_config().num_experts_per_tok, 1) for stack in stacks}
    layers = [name for name in chosen if name not in experts]
    adapters = LoraConfig(
        r=rank,
        lora_alpha=rank,
        target_modules=layers,
        target_parameters=stacks,
        rank_pattern=ranks,
        alpha_pattern=ranks,
    )
    inject_adapter_in_model(adapters, model)
    to_float32(adaptable_parameters(model))


def stored_class_name(backbone: StockConfig) -> str:
    """The class that a pretrained diffusers model was saved from."""
    with explaining_failure_to_load(backbone.pretrained):
        settings = diffusers.AutoModel.load_config(backbone.pretrained, subfolder=backbone.subfolder)
    return settings.get("_class_name", "a model from outside diffusers")


def build_diffusers_model(
    model_class: Any, backbone: StockConfig, prepare: Callable[[Any], None] | None = None, **implied: Any
) -> Any:
    """`implied` holds the constructor arguments that follow from the parts around a model from scratch."""
    if backbone.pretrained:
        return load_pretrained(model_class, backbone, frozen=False, prepare=prepare)
    with expecting("a backbone's config", f"one for {model_class.__name__}"):
        return model_class(**backbone.config, **implied)


def to_float32(weights: Iterable[nn.Parameter]) -> None:
    for weight in weights:
        weight.data = weight.data.float()


def adaptable_parameters(model: nn.Module) -> list[nn.Parameter]:
    """A model's LoRA adapters if it has any, and otherwise all of it."""
    return [weight for name, weight in model.named_parameters() if ".lora_" in name] or list(model.parameters())
