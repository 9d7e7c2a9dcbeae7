"""T5 for the tokens, and optionally CLIP for the pooled vector."""

from typing import Any

import torch
from torch import Tensor
from transformers import CLIPTextModel, T5EncoderModel

from shared.backbones.text import Embedding, TextConfig, TextEncoder, load_tokenizer
from shared.networks.stock import load_pretrained
from shared.storage.cache import Cache


def clip_ids(tokenizer: Any, prompts: list[str]) -> Tensor:
    """(B, 77). As in the stock pipelines, CLIP reads a long prompt's beginning; T5 reads it all."""
    return tokenizer(prompts, padding="max_length", truncation=True, return_tensors="pt").input_ids


class T5Text(TextEncoder):
    def __init__(self, config: TextConfig) -> None:
        t5 = load_pretrained(T5EncoderModel, config.t5)
        super().__init__(config, t5, config.t5, t5.config.d_model)
        self.clip: Any = load_pretrained(CLIPTextModel, config.clip) if config.clip else None
        self.clip_tokenizer = load_tokenizer(config.clip) if config.clip else None
        self.pooled_width = self.clip.config.hidden_size if self.clip else self.width

    def states(self, ids: Tensor, own: Tensor, present: Tensor) -> Tensor:
        return self.model(ids, present)[0]

    def _encode_pooled(self, prompts: list[str]) -> Tensor:
        return self.clip(clip_ids(self.clip_tokenizer, prompts).to(self.device)).pooler_output

    def completed(self, prompts: list[str], tokens: Embedding, own: Tensor, cache: Cache) -> Embedding:
        if self.clip:
            pooled = torch.stack(self.cached(cache, self._encode_pooled, prompts, self.clip)).float()
        else:
            pooled = (tokens.features * own[..., None]).sum(1) / own.sum(1, keepdim=True)
        return tokens._replace(pooled=pooled)
