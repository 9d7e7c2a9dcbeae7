"""The frozen text encoders of FLUX: T5 for the tokens, and optionally CLIP for the pooled vector."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoTokenizer, CLIPTextModel, T5EncoderModel

from shared.errors import InputError
from shared.networks.layers import padded
from shared.networks.stock import StockConfig, load_pretrained
from shared.storage.cache import Cache
from shared.storage.hub import explaining_failure_to_load

_PLAIN_PUNCTUATION = str.maketrans("’‘“”–—−\n\t", "''\"\"---; ")  # noqa: RUF001
_CHUNK = 16
# Few distinct lengths mean few kernels to compile.
LENGTH_STEP = 8


@dataclass
class TextConfig:
    """How prompts are encoded.

    Args:
        t5: The token encoder.
        clip: The pooled encoder. Without one, the pooled vector is the mean of the tokens.
        max_tokens: Longer prompts are refused.
        pad_to: Above 0, a prompt is padded to a multiple of this many tokens, and the padding is not masked, as
            pretrained FLUX expects. Its stock pipeline uses 512.
        lowercase: Fold case first. A small T5 breaks capitalised words into letters.
    """

    t5: StockConfig = field(default_factory=StockConfig)
    clip: StockConfig | None = None
    max_tokens: int = 256
    pad_to: int = 0
    lowercase: bool = True


class Text(NamedTuple):
    features: Tensor  # (B, M, D)
    mask: Tensor  # (B, M) true for the prompt's own tokens
    attended: Tensor | None  # (B, M) what the transformer reads, unless that is all
    pooled: Tensor  # (B, P)
    offsets: list[list[tuple[int, int]]]  # the characters of each token


def _tokenizer(backbone: StockConfig) -> Any:
    with explaining_failure_to_load(backbone.pretrained):
        subfolder = backbone.subfolder.replace("text_encoder", "tokenizer")
        return AutoTokenizer.from_pretrained(backbone.pretrained, subfolder=subfolder, split_special_tokens=True)


class TextEncoder(nn.Module):
    def __init__(self, config: TextConfig) -> None:
        super().__init__()
        self.config = config
        self.t5 = load_pretrained(T5EncoderModel, config.t5)
        self.tokenizer = _tokenizer(config.t5)
        self.clip = load_pretrained(CLIPTextModel, config.clip) if config.clip else None
        self.clip_tokenizer: Any = _tokenizer(config.clip) if config.clip else None
        self.width: int = self.t5.config.d_model
        self.pooled_width: int = self.clip.config.hidden_size if self.clip else self.width

    @cached_property
    def _vocabularies(self) -> list[list[tuple[str, int]]]:
        return [
            sorted(tokenizer.get_vocab().items()) for tokenizer in (self.tokenizer, self.clip_tokenizer) if tokenizer
        ]

    def _normalise(self, prompt: str) -> str:
        """Character for character, so that offsets still point into the prompt as typed."""
        prompt = prompt.translate(_PLAIN_PUNCTUATION)
        return "".join(character.lower()[0] for character in prompt) if self.config.lowercase else prompt

    def check_length(self, prompt: str, origin: str) -> None:
        limit = self.config.max_tokens
        if len(prompt) > 50 * limit or len(self.tokenizer(self._normalise(prompt), verbose=False).input_ids) > limit:
            raise InputError(
                f"{origin}: the prompt is longer than the {limit} tokens that this model reads; shorten it"
            )

    def _encode_tokens(self, prompts: Sequence[str]) -> list[Tensor]:
        device = self.t5.device
        padding = [self.tokenizer.pad_token_id]
        rows = [
            torch.tensor(ids + padding * (-len(ids) % max(self.config.pad_to, 1)), device=device)
            for ids in self.tokenizer(list(prompts), verbose=False).input_ids
        ]
        order = sorted(range(len(rows)), key=lambda row: len(rows[row]))
        features: dict[int, Tensor] = {}
        # Prompts of similar length go together, or padding would be most of the work.
        for start in range(0, len(order), _CHUNK):
            chunk = order[start : start + _CHUNK]
            states = self.t5(*padded([rows[row] for row in chunk], multiple=LENGTH_STEP // 2))[0]
            features |= {row: state[: len(rows[row])] for row, state in zip(chunk, states, strict=True)}
        return [features[row] for row in range(len(rows))]

    def _encode_pooled(self, prompts: Sequence[str]) -> Tensor:
        assert self.clip is not None
        # As in stock FLUX, CLIP summarises the first 77 tokens; T5 reads them all.
        tokens = self.clip_tokenizer(list(prompts), padding="max_length", truncation=True, return_tensors="pt")
        return self.clip(tokens.input_ids.to(self.clip.device)).pooler_output

    @torch.no_grad()
    def forward(self, prompts: Sequence[str], cache: Cache | None = None) -> Text:
        cache, device = cache or Cache(), self.t5.device
        normalised = [self._normalise(prompt) for prompt in prompts]
        offsets = self.tokenizer(normalised, return_offsets_mapping=True, verbose=False).offset_mapping
        lengths = torch.tensor([len(tokens) for tokens in offsets])
        if lengths.max() > self.config.max_tokens:
            self.check_length(prompts[int(lengths.argmax())], repr(prompts[int(lengths.argmax())][:60]))
        rows = cache(self._encode_tokens, normalised, device, self.t5, self._vocabularies, self.config.pad_to)
        features, attended = padded([row.float() for row in rows], multiple=LENGTH_STEP)
        whole = self.config.pad_to and all(len(row) == features.shape[1] for row in rows)
        lengths = lengths.to(device)
        mask = torch.arange(features.shape[1], device=device) < lengths[:, None]
        if self.clip:
            pooled = torch.stack(cache(self._encode_pooled, normalised, device, self.clip, self._vocabularies)).float()
        else:
            pooled = (features * mask[..., None]).sum(1) / lengths[:, None]
        return Text(features, mask, None if whole else attended, pooled, offsets)
