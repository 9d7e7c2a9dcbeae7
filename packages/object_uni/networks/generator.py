"""The generation side: multi-scale queries, the connector, and a stock SD3 transformer that also reads CNOCS."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import torch
from diffusers import SD3Transformer2DModel
from einops import rearrange
from torch import Tensor, nn

from object_uni.networks.painter import Painter
from shared.errors import InputError
from shared.networks.layers import run_block, self_attention_block, zero_modulation, zeroed
from shared.networks.stock import StockConfig, adaptable_parameters, build_diffusers_model

PATCH = 2


@dataclass
class GeneratorConfig:
    """The generator.

    Args:
        transformer: The SD3 transformer.
        query_scales: Side of each grid of learnable queries. All are read, and the last reaches the transformer.
        connector_width: Of the bidirectional layers between the language model and the transformer.
        connector_layers: Their number.
        cnocs: `add` the CNOCS latent to the image tokens, or `append` it as tokens as the authors do, which is slower.
        paint_width: CNOCS does not say which cuboid is which object, so this many features of each object are painted
            into its cuboid. 0 leaves that to the queries, as in the paper.
    """

    transformer: StockConfig = field(default_factory=StockConfig)
    query_scales: list[int] = field(default_factory=lambda: [4, 8, 16])
    connector_width: int = 1024
    connector_layers: int = 4
    cnocs: Literal["add", "append"] = "add"
    paint_width: int = 32


class Source(NamedTuple):
    """The picture that a novel view starts from."""

    image: Tensor  # (B, C, h, w) latents
    cnocs: Tensor  # (B, C, h, w) latents of the object as it stands there


class Encoded(NamedTuple):
    """All that the transformer needs beside the noisy latents. It is computed once, whatever the number of steps."""

    context: Tensor  # (B, queries, text width)
    pooled: Tensor  # (B, pooled width)
    added: Tensor  # (B, tokens, width) from CNOCS and the painter
    cnocs_tokens: Tensor  # (B, tokens or 0, width)
    source_added: Tensor  # (B, tokens or 1, width)
    source_tokens: Tensor  # (B, tokens or 0, width)


def _tokens(grid: Tensor) -> Tensor:
    return rearrange(grid, "b d h w -> b (h w) d")


class Generator(nn.Module):
    def __init__(self, config: GeneratorConfig, language_width: int, latent_channels: int, latent_side: int) -> None:
        super().__init__()
        self.config = config
        if config.connector_width % 32 or not config.query_scales:
            raise InputError("generator.connector_width must be a multiple of 32, and query_scales not be empty")
        shape = {"num_attention_heads": 18, "attention_head_dim": 64, **config.transformer.config}
        self.transformer: Any = build_diffusers_model(
            SD3Transformer2DModel,
            config.transformer,
            sample_size=latent_side,
            pos_embed_max_size=latent_side // PATCH,
            in_channels=latent_channels,
            out_channels=latent_channels,
            joint_attention_dim=config.connector_width,
            pooled_projection_dim=config.connector_width,
            caption_projection_dim=shape["num_attention_heads"] * shape["attention_head_dim"],
        )
        if not config.transformer.pretrained:
            zero_modulation(self.transformer)
        settings, width, inner = self.transformer.config, self.transformer.inner_dim, config.connector_width
        self.queries = nn.Embedding(sum(scale**2 for scale in config.query_scales), language_width)
        nn.init.normal_(self.queries.weight, std=0.1)
        self.connector = nn.Sequential(
            nn.LayerNorm(language_width),
            nn.Linear(language_width, inner),
            *(self_attention_block(inner, inner // 32) for _ in range(config.connector_layers)),
            nn.LayerNorm(inner),
        )
        self.to_context = nn.Linear(inner, settings.joint_attention_dim)
        self.to_pooled = zeroed(nn.Linear(inner, settings.pooled_projection_dim))
        self.cnocs_input = zeroed(nn.Conv2d(latent_channels, width, PATCH, PATCH))
        if config.paint_width:
            self.painter = Painter(language_width, config.paint_width)
            self.paint_input = zeroed(nn.Conv2d(config.paint_width, width, PATCH, PATCH))
        # One half marks the appended source tokens; the other lets unchanged surroundings be copied in place.
        self.source_input = zeroed(nn.Conv2d(2 * latent_channels, 2 * width, PATCH, PATCH))

    def adaptable_parameters(self, with_source: bool) -> list[nn.Parameter]:
        left_out = ("transformer.",) if with_source else ("transformer.", "source_input.")
        own = [weight for name, weight in self.named_parameters() if not name.startswith(left_out)]
        return own + adaptable_parameters(self.transformer)

    def encode(self, queried: Tensor, cnocs: Tensor, painted: Tensor | None, source: Source | None) -> Encoded:
        """From the queries' hidden states (B, Q, language width), CNOCS latents (B, C, h, w) and the painter's work."""
        connected = self.connector(queried)[:, -(self.config.query_scales[-1] ** 2) :]
        added = _tokens(self.cnocs_input(cnocs))
        cnocs_tokens = source_tokens = added[:, :0]
        source_added = torch.zeros_like(added[:, :1])
        if self.config.cnocs == "append":
            cnocs_tokens, added = self.transformer.pos_embed(cnocs) + added, torch.zeros_like(added)
        if painted is not None:
            added = added + _tokens(self.paint_input(painted))
        if source is not None:
            marks, source_added = _tokens(self.source_input(torch.cat(source, 1))).chunk(2, -1)
            source_tokens = self.transformer.pos_embed(source.image) + marks
        pooled = self.to_pooled(connected.mean(1))
        return Encoded(self.to_context(connected), pooled, added, cnocs_tokens, source_added, source_tokens)

    def forward(self, latents: Tensor, sigma: Tensor, conditions: Encoded, conditioned: Tensor) -> Tensor:
        """Noisy latents (B, C, h, w) at sigma (B,) -> velocity. Unless `conditioned`, only the source is seen."""
        sd3, keep = self.transformer, conditioned[:, None, None]
        image = sd3.pos_embed(latents).float() + conditions.added * keep + conditions.source_added
        count = image.shape[1]
        image = torch.cat([image, conditions.cnocs_tokens * keep, conditions.source_tokens], 1)
        time = sd3.time_text_embed(1000 * sigma, conditions.pooled * keep[:, 0])
        context = sd3.context_embedder(conditions.context * keep)
        checkpointed = self.config.transformer.gradient_checkpointing
        for block in sd3.transformer_blocks:
            context, image = run_block(block, image, context, time, checkpointed=checkpointed)
        velocity = sd3.proj_out(sd3.norm_out(image[:, :count], time)).float()
        return rearrange(velocity, "b (h w) (p q c) -> b c (h p) (w q)", h=latents.shape[-2] // PATCH, p=PATCH, q=PATCH)
