"""Stock diffusers and transformers models, pretrained or from scratch, with optional LoRA."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import nn

from shared.errors import InputError
from shared.networks.compact import make_compact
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
        lora_targets: Regular expression for the names of the layers that get adapters.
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
    lora_targets: str = r".*attn\.(to_q|to_k|to_v|to_out\.0)"
    gradient_checkpointing: bool | Literal["auto"] = False
    int8: bool = False
    offload: bool = False


def load_pretrained(
    model_class: Any, backbone: StockConfig, frozen: bool = True, prepare: Callable[[Any], None] | None = None
) -> Any:
    """Unless it stays `frozen`, it gets its adapters. `prepare` may change the weights before that."""
    if backbone.pretrained is None:
        raise InputError(f"{model_class.__name__} stays frozen, so it needs `pretrained`")
    rank, compact = 0 if frozen else backbone.lora_rank, backbone.int8 or backbone.offload
    if compact and not (frozen or rank):
        raise InputError(f"{backbone.pretrained}: int8 and offload are for frozen weights, so they need a lora_rank")
    with explaining_failure_to_load(backbone.pretrained):
        dtype = getattr(torch, backbone.dtype)
        model = model_class.from_pretrained(backbone.pretrained, subfolder=backbone.subfolder, dtype=dtype)
    if prepare:
        prepare(model)
    if rank:
        inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=backbone.lora_targets), model)
        to_float32(adaptable_parameters(model))
    if compact:
        make_compact(model, backbone.int8, backbone.offload)
    return model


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
