"""A stock FLUX transformer run on a panorama, with PanoControl between its blocks."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import torch
from diffusers import FluxTransformer2DModel
from einops import rearrange
from torch import Tensor, nn
from torch.nn import functional as F

from panoctrl.networks.control import Control, PanoControl
from panoctrl.networks.lora import merge_lora
from shared.errors import InputError
from shared.networks.layers import fourier_features, run_block, zero_modulation, zeroed
from shared.networks.stock import StockConfig, build_diffusers_model

PATCH = 2


@dataclass
class TransformerConfig(StockConfig):
    """The FLUX transformer.

    Args:
        wrap: Round the horizontal rotary frequencies to whole turns, so that ±180° is a place like any other.
        rope_theta: Base of the rotary frequencies. Pretrained FLUX needs 10000; a small grid is better served by less.
        distilled_guidance: What a guidance-distilled model such as FLUX.1-dev is told when sampling. Training uses 1.
        start_lora: A published LoRA, such as a panorama one, to merge into the pretrained weights first: a
            .safetensors file, or a folder or hub id that holds one.
    """

    wrap: bool = True
    rope_theta: float = 10000.0
    distilled_guidance: float = 3.5
    start_lora: str | None = None


class PanoDenoiser(nn.Module):
    def __init__(
        self, config: TransformerConfig, latent_channels: int, text_width: int, pooled_width: int, rows: int
    ) -> None:
        """`rows` is the height of the token grid in training. Other heights stretch its positions."""
        super().__init__()
        self.config, self.rows = config, rows
        self._rotary = lru_cache(maxsize=64)(self._new_rotary)
        if config.start_lora and not config.pretrained:
            raise InputError("transformer.start_lora needs the pretrained model that it was trained on")
        self.transformer: Any = build_diffusers_model(
            FluxTransformer2DModel,
            config,
            partial(merge_lora, source=config.start_lora) if config.start_lora else None,
            in_channels=latent_channels * PATCH**2,
            joint_attention_dim=text_width,
            pooled_projection_dim=pooled_width,
        )
        if not config.pretrained:
            zero_modulation(self.transformer)
        self.width: int = self.transformer.inner_dim
        # Rotary positions are relative, but floor and ceiling are not.
        self.latitude = zeroed(nn.Linear(8, self.width))

    def _new_rotary(self, text_tokens: int, rows: int, columns: int, device: torch.device) -> tuple[Tensor, Tensor]:
        """Cosines and sines (text tokens + rows × columns, head width), as `FluxPosEmbed` lays them out."""
        stretch = self.rows / rows
        ids = F.pad(
            torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).double() * stretch, (1, 0, text_tokens, 0)
        )
        frequencies = [
            self.config.rope_theta ** -(torch.arange(0, width, 2).double() / width)
            for width in self.transformer.config.axes_dims_rope
        ]
        if self.config.wrap:
            one_turn = 2 * torch.pi / (columns * stretch)
            frequencies[2] = (frequencies[2] / one_turn).round() * one_turn
        phases = torch.cat([ids[:, axis, None] * frequencies[axis] for axis in range(3)], -1).repeat_interleave(2, -1)
        return phases.cos().float().to(device), phases.sin().float().to(device)

    def forward(
        self,
        latents: Tensor,
        sigma: Tensor,
        text: Tensor,
        text_mask: Tensor | None,
        pooled: Tensor,
        controller: PanoControl,
        control: Control,
        distilled_guidance: float = 1.0,
    ) -> Tensor:
        """Noisy latents (B, C, h, w) at noise level sigma (B,) -> velocity (B, C, h, w)."""
        flux = self.transformer
        rows, columns = latents.shape[-2] // PATCH, latents.shape[-1] // PATCH
        image = flux.x_embedder(rearrange(latents, "b c (h p) (w q) -> b (h w) (c p q)", p=PATCH, q=PATCH))
        half_turns = (torch.arange(rows, device=latents.device)[:, None] + 0.5) / (2 * rows)
        image = image + self.latitude(fourier_features(half_turns, 4)).repeat_interleave(columns, 0)
        guidance = [torch.full_like(sigma, 1000 * distilled_guidance)] if flux.config.guidance_embeds else []
        time = flux.time_text_embed(1000 * sigma, *guidance, pooled)
        text = flux.context_embedder(text)
        if controller.as_text is not None:
            text_mask = torch.ones_like(text[..., 0], dtype=torch.bool) if text_mask is None else text_mask
            text_mask = torch.cat([text_mask, control.present], 1)
            text = torch.cat([text, controller.as_text(control.gated)], 1)
        rotary = self._rotary(text.shape[1], rows, columns, latents.device)
        attention = {}
        if text_mask is not None:
            attention["attention_mask"] = F.pad(text_mask, (0, rows * columns), value=True)[:, None, None]

        checkpointed = self.config.gradient_checkpointing
        for index, block in enumerate([*flux.transformer_blocks, *flux.single_transformer_blocks]):
            if str(index) in controller.layers:
                text, image = run_block(controller.layers[str(index)], text, image, control, checkpointed=checkpointed)
            text, image = run_block(block, image, text, time, rotary, attention, checkpointed=checkpointed)
        velocity = flux.proj_out(flux.norm_out(image, time)).float()
        return rearrange(velocity, "b (h w) (c p q) -> b c (h p) (w q)", h=rows, p=PATCH, q=PATCH)
