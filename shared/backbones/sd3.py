"""SD3 and SD3.5: T5 and two CLIPs, absolute positions, and attention that takes no mask."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import CLIPTextModelWithProjection

from shared.backbones.family import CALL, PATCH, Call, Family, Sizes
from shared.backbones.t5 import T5Text, clip_ids
from shared.backbones.text import Embedding, TextConfig, TextEncoder, load_tokenizer, part_of
from shared.errors import InputError
from shared.networks.stock import StockConfig, load_pretrained
from shared.storage.cache import Cache


class SD3Text(T5Text):
    def __init__(self, config: TextConfig, clips: list[StockConfig]) -> None:
        super().__init__(config)
        models = [load_pretrained(CLIPTextModelWithProjection, clip) for clip in clips]
        self.clips = nn.ModuleList(models)
        self.clip_tokenizers = list(map(load_tokenizer, clips))
        self.pooled_width = sum(model.config.projection_dim for model in models)

    def _encode_with_clips(self, prompts: list[str]) -> Tensor:
        """(B, 77 + 1, both widths): the tokens, then the pooled vector."""
        outputs = [
            clip(clip_ids(tokenizer, prompts).to(self.device), output_hidden_states=True)
            for clip, tokenizer in zip(self.clips, self.clip_tokenizers, strict=True)
        ]
        return torch.cat([torch.cat([it.hidden_states[-2], it.text_embeds[:, None]], 1) for it in outputs], -1)

    def completed(self, prompts: list[str], tokens: Embedding, own: Tensor, cache: Cache) -> Embedding:
        read = torch.stack(self.cached(cache, self._encode_with_clips, prompts, self.clips)).float()
        # Text has no positions here, so CLIP's tokens can follow T5's, and the prompt's own tokens stay first.
        features = torch.cat([tokens.features, F.pad(read[:, :-1], (0, self.width - read.shape[-1]))], 1)
        return Embedding(features, None, read[:, -1])


class SD3(Family):
    name = "sd3"
    transformer_class = "SD3Transformer2DModel"
    pipeline_class = "StableDiffusion3Pipeline"
    time_embedder = "time_text_embed"
    block_lists = ("transformer_blocks",)
    takes_attention_mask = False

    def text_encoder(self, config: TextConfig, repository: str) -> TextEncoder:
        t5, clip = part_of(repository, "text_encoder_3", config.t5), part_of(repository, "text_encoder", config.clip)
        return SD3Text(replace(config, t5=t5, clip=None), [clip, replace(clip, subfolder=f"{clip.subfolder}_2")])

    def from_scratch(self, settings: dict[str, Any], sizes: Sizes, latent_side: int) -> dict[str, Any]:
        return {
            "sample_size": latent_side,
            "pos_embed_max_size": latent_side // PATCH,
            "in_channels": sizes.latent_channels,
            "out_channels": sizes.latent_channels,
            "joint_attention_dim": sizes.text_width,
            "pooled_projection_dim": sizes.pooled_width,
            "caption_projection_dim": settings.get("num_attention_heads", 18) * settings.get("attention_head_dim", 64),
        }

    def sizes(self, transformer: Any) -> Sizes:
        return super().sizes(transformer)._replace(latent_channels=transformer.config.in_channels)

    def predict(self, transformer: Any, call: Call) -> Tensor:
        if max(call.grid) > (limit := transformer.config.pos_embed_max_size):
            raise InputError(f"this transformer has positions for {limit} tokens a side, not {max(call.grid)}")
        return transformer(call.latents, call.prompt.features, call.prompt.pooled, 1000 * call.sigma).sample

    def add_hooks(self, transformer: Any) -> None:
        transformer.pos_embed.register_forward_hook(_append_references)

    def rotary(self, transformer: Any) -> None:
        return None

    def sigmas(self, steps: int) -> None:
        return None


def _append_references(embedder: nn.Module, _: Any, tokens: Tensor) -> Tensor:
    """They share the image's positions."""
    call = CALL.get()
    return torch.cat([tokens, *map(embedder.forward, call.references)], 1) if call else tokens
