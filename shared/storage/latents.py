"""Pictures' latents, by way of the cache."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from shared.records.images import to_signed
from shared.storage.cache import Cache
from shared.storage.deferred import Pixels, stacked


def cached_latents(autoencoder: Any, pictures: Tensor | Sequence[Pixels], cache: Cache) -> list[Tensor]:
    """(C, h, w) for each picture."""
    device = next(autoencoder.parameters()).device

    def encode(missing: Sequence[Pixels]) -> Tensor:
        return autoencoder.encode(to_signed(stacked(missing, device)))

    return cache(encode, pictures, device, autoencoder)
