"""Images to the unit-variance latents that the generators work on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import diffusers
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from shared.backbones.flow import seeded_noise
from shared.networks.stock import StockConfig, build_diffusers_model

_LATENT_NOISE = 0.15


@dataclass
class AutoencoderConfig(StockConfig):
    """A diffusers autoencoder.

    Args:
        architecture: Its class. FLUX and SD3.5 use `AutoencoderKL`; `AutoencoderDC` learns faster from scratch.
    """

    architecture: Literal["AutoencoderKL", "AutoencoderDC"] = "AutoencoderKL"


class Autoencoder(nn.Module):
    """A stock autoencoder with its latent scaling. With `wrap`, it sees across the left and right edges."""

    fitted_shift: Tensor
    fitted_scale: Tensor

    def __init__(self, config: AutoencoderConfig, wrap: bool = False) -> None:
        super().__init__()
        self.vae: Any = build_diffusers_model(getattr(diffusers, config.architecture), config)
        settings = self.vae.config
        self.channels: int = settings.latent_channels
        self.stride: int = 2 ** (len(settings.get("block_out_channels") or settings.encoder_block_out_channels) - 1)
        shift, scale = (
            (settings.get("shift_factor") or 0.0, settings.scaling_factor) if config.pretrained else (0.0, 1.0)
        )
        self.register_buffer("fitted_shift", torch.full((self.channels, 1, 1), shift))
        self.register_buffer("fitted_scale", torch.full((self.channels, 1, 1), scale))
        # Enough latent columns to cover the convolutions' reach.
        self.margin = 8 if wrap else 0

    def extra_repr(self) -> str:
        return f"margin={self.margin}"

    def _across_seam(self, run: Any, images: Tensor, stride_in: int, stride_out: int) -> Tensor:
        margin = min(self.margin, images.shape[-1] // stride_in)
        widened = F.pad(images, (margin * stride_in, margin * stride_in, 0, 0), mode="circular")
        result = run(widened.to(self.vae.dtype, memory_format=torch.channels_last)).float()
        return result[..., margin * stride_out : result.shape[-1] - margin * stride_out]

    def _encode_unscaled(self, images: Tensor) -> Tensor:
        encoded = self.vae.encode(images, return_dict=False)[0]
        return encoded if isinstance(encoded, Tensor) else encoded.mode()

    def _decode_unscaled(self, latents: Tensor) -> Tensor:
        return self.vae.decode(latents, return_dict=False)[0]

    def encode(self, images: Tensor) -> Tensor:
        """(B, 3, H, W) in [-1, 1] -> (B, channels, H / stride, W / stride)."""
        latents = self._across_seam(self._encode_unscaled, images, self.stride, 1)
        return (latents - self.fitted_shift) * self.fitted_scale

    def decode(self, latents: Tensor) -> Tensor:
        return self._across_seam(self._decode_unscaled, latents / self.fitted_scale + self.fitted_shift, 1, self.stride)

    def rolled(self, latents: Tensor, roll_px: int) -> Tensor:
        """The latents (C, h, w) of the same panorama, rolled to the right by a multiple of `stride` pixels."""
        return latents.roll(roll_px // self.stride, -1)

    def reconstruct(self, images: Tensor, seeds: Sequence[int], over_ranks: Callable[[Tensor], Tensor]) -> Tensor:
        """The training pass. It also fits the latent scaling, and adds noise so that imperfect samples decode well."""
        latents = self._encode_unscaled(images.contiguous(memory_format=torch.channels_last)).float()
        if self.vae.training:
            mean, square = over_ranks(torch.stack([latents, latents.square()]).mean((1, 3, 4)))[..., None, None]
            spread = (square - mean.square()).clamp_min(1e-10).sqrt()
            self.fitted_shift.lerp_(mean.detach(), 0.05)
            self.fitted_scale.lerp_(1 / spread.detach(), 0.05)
            latents = latents + _LATENT_NOISE * spread * seeded_noise(latents.shape[1:], seeds, latents.device)
        return self._decode_unscaled(latents).float()
