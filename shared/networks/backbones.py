"""Stock diffusers and transformers models, pretrained or from scratch, with optional LoRA."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import nn

from shared.errors import InputError


@dataclass
class Backbone:
    """Where a stock model comes from, and how much of it trains.

    Args:
        pretrained: A hub id or folder. Without one, the model starts from scratch and trains whole.
        subfolder: The model's folder within `pretrained`.
        config: Constructor arguments for a model from scratch.
        dtype: Storage for pretrained weights. Whatever trains is kept in float32.
        lora_rank: Above 0, a pretrained model trains LoRA adapters of this rank instead of its own weights.
        lora_targets: Regular expression for the names of the layers that get adapters.
        gradient_checkpointing: Recompute activations in the backward pass to save memory.
    """

    pretrained: str | None = None
    subfolder: str = ""
    config: dict[str, Any] = field(default_factory=dict)
    dtype: Literal["float32", "bfloat16"] = "float32"
    lora_rank: int = 0
    lora_targets: str = r".*attn\.(to_q|to_k|to_v|to_out\.0)"
    gradient_checkpointing: bool = False


@contextmanager
def explaining_failure_to_load(name: str | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot load {name}: {str(error).splitlines()[0]}\n"
            "If the model is gated, accept its licence on its hub page and run `hf auth login`."
        ) from error


def load_pretrained(model_class: Any, backbone: Backbone) -> Any:
    if backbone.pretrained is None:
        raise InputError(f"{model_class.__name__} stays frozen, so it needs `pretrained`")
    with explaining_failure_to_load(backbone.pretrained):
        dtype = getattr(torch, backbone.dtype)
        return model_class.from_pretrained(backbone.pretrained, subfolder=backbone.subfolder, dtype=dtype)


def build_diffusers_model(model_class: Any, backbone: Backbone, **implied: Any) -> Any:
    """`implied` holds the constructor arguments that follow from the parts around a model from scratch."""
    model = load_pretrained(model_class, backbone) if backbone.pretrained else model_class(**backbone.config, **implied)
    return add_lora(model, backbone)


def add_lora(model: Any, backbone: Backbone) -> Any:
    if backbone.pretrained and backbone.lora_rank:
        rank = backbone.lora_rank
        inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=backbone.lora_targets), model)
    return model


def adaptable_parameters(model: nn.Module) -> list[nn.Parameter]:
    """A model's LoRA adapters if it has any, and otherwise all of it."""
    return [weight for name, weight in model.named_parameters() if ".lora_" in name] or list(model.parameters())
