"""Images to the unit-variance latents that the generators work on."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import diffusers
import torch
from torch import Tensor, nn

from shared.backbones.family import Family
from shared.backbones.flow import seeded_noise
from shared.errors import InputError
from shared.networks.stock import StockConfig, build_diffusers_model, stored_class_name
from shared.records.images import to_signed
from shared.storage.cache import Cache
from shared.storage.deferred import Pixels, stacked

_LATENT_NOISE = 0.15
_PROBE_COLUMNS = 4


@dataclass
class AutoencoderConfig(StockConfig):
    """A diffusers autoencoder.

    Args:
        architecture: The class of one from scratch. `AutoencoderDC` learns faster.
    """

    architecture: Literal["AutoencoderKL", "AutoencoderDC"] = "AutoencoderKL"


class Autoencoder(nn.Module):
    """A stock autoencoder with its latent scaling."""

    fitted_shift: Tensor
    fitted_scale: Tensor

    def __init__(self, config: AutoencoderConfig, family: Family, seam_margin: int | None = 0) -> None:
        """It sees `seam_margin` latent columns across the left and right edges. None is as far as it reaches."""
        super().__init__()
        architecture = stored_class_name(config) if config.pretrained else config.architecture
        if not architecture.startswith("Autoencoder"):
            raise InputError(f"{config.pretrained} holds {architecture}, not an autoencoder: check its subfolder")
        self.vae: Any = build_diffusers_model(getattr(diffusers, architecture), config)
        settings = self.vae.config
        self.channels: int = settings.latent_channels
        self.stride: int = 2 ** (len(settings.get("block_out_channels") or settings.encoder_block_out_channels) - 1)
        unit = torch.ones(self.channels, 1, 1)
        shift, scale = family.latent_scaling(self.vae) if config.pretrained else (0 * unit, unit)
        self.register_buffer("fitted_shift", shift)
        self.register_buffer("fitted_scale", scale)
        self._seam_margin = seam_margin

    def extra_repr(self) -> str:
        return f"seam_margin={self._seam_margin}"

    @cached_property
    def margin(self) -> int:
        if self._seam_margin is not None:
            return self._seam_margin
        latents = torch.zeros(1, self.channels, 1, _PROBE_COLUMNS, dtype=self.vae.dtype, device=self.vae.device)
        images, decoder_reach = self._reach(self._decode_unscaled, latents)
        return max(decoder_reach, self._reach(self._encode_unscaled, images)[1])

    @torch.no_grad()
    def _reach(self, run: Callable[[Tensor], Tensor], probe: Tensor) -> tuple[Tensor, int]:
        """The result, and the latent columns to either side that the convolutions it ran can see between them."""
        reaches = []

        def note(layer: Any, inputs: tuple[Tensor, ...]) -> None:
            pixels = layer.dilation[1] * (layer.kernel_size[1] - 1) - layer.padding[1]
            reaches.append(pixels / (inputs[0].shape[-1] // _PROBE_COLUMNS))

        with ExitStack() as hooks:
            for layer in self.vae.modules():
                if isinstance(layer, nn.Conv2d):
                    hooks.enter_context(layer.register_forward_pre_hook(note))
            return run(probe), math.ceil(sum(reaches))

    def _across_seam(self, run: Any, images: Tensor, stride_in: int, stride_out: int, whole: bool) -> Tensor:
        if margin := self.margin if whole else 0:
            width, beyond = images.shape[-1], margin * stride_in
            images = images[..., torch.arange(-beyond, width + beyond, device=images.device) % width]
        result = run(images.to(self.vae.dtype, memory_format=torch.channels_last)).float()
        return result[..., margin * stride_out : result.shape[-1] - margin * stride_out]

    def _scaling(self, latents: Tensor) -> tuple[Tensor, Tensor]:
        """The shift and scale at each place. A family's may differ between the places of a patch."""
        period = self.fitted_shift.shape[-1]
        repeats = [side // period if period > 1 else 1 for side in latents.shape[-2:]]
        return self.fitted_shift.tile(repeats), self.fitted_scale.tile(repeats)

    def _scaled(self, latents: Tensor) -> Tensor:
        shift, scale = self._scaling(latents)
        return (latents - shift) * scale

    def _unscaled(self, latents: Tensor) -> Tensor:
        shift, scale = self._scaling(latents)
        return latents / scale + shift

    def _encode_unscaled(self, images: Tensor) -> Tensor:
        encoded = self.vae.encode(images, return_dict=False)[0]
        return encoded if isinstance(encoded, Tensor) else encoded.mode()

    def _decode_unscaled(self, latents: Tensor) -> Tensor:
        return self.vae.decode(latents, return_dict=False)[0]

    def encode(self, images: Tensor, whole: bool = True) -> Tensor:
        """(B, 3, H, W) in [-1, 1] -> (B, channels, H / stride, W / stride). Only a `whole` picture has a seam."""
        return self._scaled(self._across_seam(self._encode_unscaled, images, self.stride, 1, whole))

    def _encode_pictures(self, pictures: Sequence[Pixels]) -> Tensor:
        return self.encode(to_signed(stacked(pictures, self.fitted_shift.device)))

    def latents(self, pictures: Sequence[Pixels], cache: Cache) -> list[Tensor]:
        """(channels, h, w) for each picture, by way of the cache."""
        return cache(self._encode_pictures, pictures, self.fitted_shift.device, self)

    def decode(self, latents: Tensor, whole: bool = True) -> Tensor:
        return self._across_seam(self._decode_unscaled, self._unscaled(latents), 1, self.stride, whole)

    def rolled(self, latents: Tensor, roll_px: int) -> Tensor:
        """The latents (C, h, w) of the same panorama, rolled to the right by a multiple of `stride` pixels."""
        return self._scaled(self._unscaled(latents).roll(roll_px // self.stride, -1))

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
