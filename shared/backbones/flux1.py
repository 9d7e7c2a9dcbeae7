"""FLUX.1: T5 tokens, a pooled CLIP vector, and rotary positions."""

from dataclasses import replace
from typing import Any

import diffusers
from torch import Tensor

from shared.backbones.family import PATCH, Call, Family, Sizes, token_inputs, unpacked
from shared.backbones.t5 import T5Text
from shared.backbones.text import TextConfig, TextEncoder, part_of


class Flux1(Family):
    name = "flux1"
    transformer_class = "FluxTransformer2DModel"
    pipeline_class = "FluxPipeline"
    time_embedder = "time_text_embed"

    def text_encoder(self, config: TextConfig, repository: str) -> TextEncoder:
        t5, clip = part_of(repository, "text_encoder_2", config.t5), part_of(repository, "text_encoder", config.clip)
        return T5Text(replace(config, t5=t5, clip=clip))

    def from_scratch(self, settings: dict[str, Any], sizes: Sizes, latent_side: int) -> dict[str, Any]:
        return {
            "in_channels": sizes.latent_channels * PATCH**2,
            "joint_attention_dim": sizes.text_width,
            "pooled_projection_dim": sizes.pooled_width,
        }

    def predict(self, transformer: Any, call: Call) -> Tensor:
        inputs = token_inputs(transformer, call, range(1, len(call.references) + 1))
        return unpacked(transformer(**inputs, pooled_projections=call.prompt.pooled).sample, call)

    def read_lora(self, weights: dict[str, Tensor]) -> tuple[dict[str, Tensor], dict[str, float] | None]:
        return diffusers.FluxPipeline.lora_state_dict(weights, return_alphas=True)
