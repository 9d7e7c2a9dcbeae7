"""PoseAnchor (Eq. 1): an object's crop as a token, and the heads that read its orientation."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import torch
from einops import rearrange
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.weak import WeakIdKeyDictionary
from transformers import AutoModel

from object_uni.pictures import CropConfig
from shared.errors import InputError
from shared.geometry import AngleBins, circular_distance_deg
from shared.networks.layers import zeroed
from shared.networks.onednn import FastFrozenLinears, has_int8_products
from shared.networks.stock import StockConfig, load_pretrained
from shared.records.images import imagenet_normalised
from shared.storage.cache import Cache
from shared.storage.deferred import Pixels, stacked

# Azimuth, polar and rotation.
POSE_BINS = (AngleBins(360), AngleBins(180, 0, 180, circular=False), AngleBins(360))
_DECODING_WINDOW_DEG = 40.0
CONFIDENCE_WINDOW_DEG = 30.0
_CPU_CHUNK, _CHUNK = 8, 128  # crops encoded at once. A few stay in the processor's cache.


@dataclass
class AnchorConfig:
    """How an object's crop becomes its anchor. The `paper-exact` recipe has the paper's form.

    Args:
        enabled: False is the paper's ablation: no anchors, and the language model writes the angles as text.
        encoder: A DINOv2, with or without registers.
        blocks: Keep only this many of its first blocks. By default, all.
        earlier_blocks: The cells also hold what these frozen blocks give, counted from 1. They keep more of the shape.
        int8_products: On an x86 processor, the frozen blocks multiply in 8 bits. The model runs anywhere.
        crop: What it sees.
        heads_read: `hidden` is the anchor's hidden state alone, as in Eq. 1. With `crop`, estimating needs no language
            model.
        categorise: Also learn to name each object, so that a bare box is enough.
        grid: The patches are averaged to `grid` × `grid` cells. Where a part lies tells which way an object faces.
        cell_width: Each cell is narrowed to this before the cells are joined.
        width: Of the projection and the heads.
        harmonics: Above 0, a linear map from the cells to this many harmonics is added to the azimuth's logits. With
            only hundreds of photographs, it generalises better than the heads alone.
        tuned_blocks: How many of the encoder's last blocks train.
        dropout: In the projection.
        flipped_share: In training, this share of objects have their cells swapped left for right, which stands in for
            the mirrored crop at no cost. It needs `heads_read: crop`.
        mirror_average: When estimating, also look at the mirrored picture and average the two answers.
        calibrate: When training ends, fit the confidence's temperature to the validation records.
    """

    enabled: bool = True
    encoder: StockConfig = field(default_factory=StockConfig)
    blocks: int | None = None
    earlier_blocks: list[int] = field(default_factory=list)
    int8_products: bool = False
    crop: CropConfig = field(default_factory=CropConfig)
    heads_read: Literal["both", "hidden", "crop"] = "both"
    categorise: bool = True
    grid: int = 4
    cell_width: int = 64
    width: int = 512
    harmonics: int = 0
    tuned_blocks: int = 0
    dropout: float = 0.1
    flipped_share: float = 0.0
    mirror_average: bool = False
    calibrate: bool = False


class PoseLogits(NamedTuple):
    """For N objects."""

    azimuth: Tensor  # (N, 360)
    polar: Tensor  # (N, 180)
    rotation: Tensor  # (N, 360)
    category: Tensor  # (N, categories)

    def angles_deg(self) -> Tensor:
        """(N, 3), finer than a bin."""
        decoded = [bins.decode(logits, _DECODING_WINDOW_DEG) for bins, logits in zip(POSE_BINS, self, strict=False)]
        return torch.stack(decoded, -1)

    def confidence(self, temperature: Tensor | float = 1.0) -> Tensor:
        """(N,) the chance that the azimuth is within 30° of the answer. A blind guess has 1/6."""
        near = POSE_BINS[0].centre_distances_deg(self.angles_deg()[:, 0]).abs() <= CONFIDENCE_WINDOW_DEG
        return ((self.azimuth / temperature).softmax(-1) * near).sum(-1).clamp(0, 1)

    def best_temperature(self, true_azimuth_deg: Tensor) -> Tensor:
        """The one whose confidences best foretell which of the N answers are right. A few leave it near 1."""
        right = circular_distance_deg(self.angles_deg()[:, 0], true_azimuth_deg) <= CONFIDENCE_WINDOW_DEG
        temperatures = 2 ** torch.linspace(-2, 2, 65, device=right.device)
        stated = self.confidence(temperatures[:, None, None])
        surprise = -torch.where(right, stated, 1 - stated).clamp_min(1e-4).log().sum(1)
        return temperatures[(surprise + temperatures.log2() ** 2).argmin()]

    def mirrored(self) -> PoseLogits:
        return self._replace(azimuth=self.azimuth.flip(-1).roll(1, -1), rotation=self.rotation.flip(-1).roll(1, -1))

    def with_mirror_image(self, mirror: PoseLogits) -> PoseLogits:
        """The mean of these distributions and of those for the same objects in the mirrored picture."""
        undone = mirror.mirrored()
        return PoseLogits(*((a.log_softmax(-1) + b.log_softmax(-1)) / 2 for a, b in zip(self, undone, strict=True)))


class CropFeatures(NamedTuple):
    """What the encoder makes of N crops."""

    cells: Tensor  # (N, grid², encoder width × blocks read)
    features: Tensor  # (N, width) the paper's e_i, before it is widened for the language model


class PoseHeads(nn.Module):
    def __init__(self, width: int, categories: int) -> None:
        super().__init__()
        self.sizes = [*(bins.count for bins in POSE_BINS), categories]
        self.layers = nn.Sequential(nn.GELU(), nn.Linear(width, width), nn.GELU(), nn.Linear(width, sum(self.sizes)))

    def forward(self, features: Tensor) -> PoseLogits:
        return PoseLogits(*self.layers(features).float().split(self.sizes, -1))


class PoseAnchor(nn.Module):
    def __init__(self, config: AnchorConfig, language_width: int, categories: int) -> None:
        super().__init__()
        self.config = config
        self.encoder: Any = load_pretrained(AutoModel, config.encoder)
        settings = self.encoder.config
        self.patches, spare_px = divmod(config.crop.side_px, settings.patch_size)
        if spare_px or not self.patches:
            raise InputError(
                f"anchor.crop.side_px must be a multiple of {settings.patch_size}, not {config.crop.side_px}"
            )
        blocks = settings.num_hidden_layers if config.blocks is None else config.blocks
        if not 1 <= blocks <= settings.num_hidden_layers:
            raise InputError(f"anchor.blocks must be from 1 to {settings.num_hidden_layers}, not {blocks}")
        if not 0 <= config.tuned_blocks <= blocks:
            raise InputError(f"anchor.tuned_blocks must be from 0 to {blocks}, not {config.tuned_blocks}")
        if config.harmonics and config.heads_read == "hidden":
            raise InputError("anchor.harmonics read the crop, so `heads_read: hidden` needs `harmonics: 0`")
        if config.flipped_share and config.heads_read != "crop":
            raise InputError("anchor.flipped_share needs `heads_read: crop`, as the language model sees no flip")
        self.frozen_blocks = blocks - config.tuned_blocks
        if not all(1 <= number <= self.frozen_blocks for number in config.earlier_blocks):
            raise InputError(
                f"anchor.earlier_blocks must be from 1 to {self.frozen_blocks}, not {config.earlier_blocks}"
            )
        del self.encoder.encoder.layer[blocks:]
        self.channels = settings.hidden_size * (len(set(config.earlier_blocks)) + 1)
        self._seen = WeakIdKeyDictionary()
        self.normalise = nn.Sequential(nn.LayerNorm(self.channels), nn.Dropout(config.dropout))
        self.project = nn.Sequential(
            nn.Linear(self.channels, config.cell_width),
            nn.GELU(),
            nn.Flatten(),
            nn.Linear(config.grid**2 * config.cell_width, config.width),
        )
        self.to_language = nn.Sequential(nn.GELU(), nn.Linear(config.width, language_width))
        if config.heads_read != "crop":
            self.from_language = nn.Sequential(nn.LayerNorm(language_width), nn.Linear(language_width, config.width))
        if config.heads_read == "both":
            nn.init.zeros_(self.from_language[1].weight)  # type: ignore[arg-type]
        self.heads = PoseHeads(config.width, categories)
        self.fitted_temperature: Tensor | float
        if config.calibrate:
            self.register_buffer("fitted_temperature", torch.ones(()))
        else:
            self.fitted_temperature = 1.0
        if config.harmonics:
            self.direct = zeroed(nn.Linear(config.grid**2 * self.channels, 2 * config.harmonics))

    def adaptable_parameters(self) -> list[nn.Parameter]:
        own = [weight for name, weight in self.named_parameters() if not name.startswith("encoder.")]
        return own + list(self.encoder.encoder.layer[self.frozen_blocks :].parameters())

    @property
    def _in_8_bits(self) -> bool:
        return self.config.int8_products and has_int8_products(self.encoder.device)

    def _cells(self, tokens: Tensor) -> Tensor:
        """(N, tokens, blocks read, encoder width) -> (N, grid², channels)."""
        patches = self.encoder.layernorm(tokens[:, -(self.patches**2) :])
        patches = rearrange(patches, "n (h w) b d -> n (b d) h w", h=self.patches)
        return rearrange(F.adaptive_avg_pool2d(patches, self.config.grid), "n d h w -> n (h w) d")

    def _frozen_tokens(self, crops: Tensor) -> Tensor:
        """(N, tokens, blocks read, encoder width): the earlier blocks' outputs, then the last frozen one's."""
        tokens, earlier = self.encoder.embeddings(imagenet_normalised(crops)), []
        with FastFrozenLinears(self._in_8_bits):
            for number, block in enumerate(self.encoder.encoder.layer[: self.frozen_blocks], 1):
                tokens = block(tokens)
                earlier += [tokens] * (number in self.config.earlier_blocks)
        return torch.stack([*earlier, tokens], 2)

    def _frozen_part(self, pictures: Sequence[Pixels]) -> Tensor:
        crops = stacked(pictures, self.encoder.device)
        outputs = []
        for chunk in crops.split(_CPU_CHUNK if crops.is_cpu else _CHUNK):
            tokens = self._frozen_tokens(chunk)
            outputs.append(tokens if self.config.tuned_blocks else self._cells(tokens))
        # Then they are no finer than bf16, which halves the cache.
        coarse = self._in_8_bits or torch.is_autocast_enabled(crops.device.type)
        return torch.cat(outputs).to(torch.bfloat16 if coarse else torch.float32)

    def _frozen_outputs(self, crops: Sequence[Pixels], cache: Cache) -> list[Tensor]:
        """Describing looks again at the crops that it has estimated from, so outputs last as long as their crops."""
        seen = WeakIdKeyDictionary() if self.training else self._seen
        if fresh := [crop for crop in crops if crop not in seen]:
            settings = self.config.grid, self.frozen_blocks, self.config.earlier_blocks, self._in_8_bits
            outputs = cache(self._frozen_part, fresh, self.encoder.device, self.encoder, settings)
            seen.update(zip(fresh, outputs, strict=True))
        return [seen[crop] for crop in crops]

    def encode(self, crops: Sequence[Pixels], cache: Cache) -> CropFeatures:
        """N crops (3, S, S) uint8."""
        device = self.encoder.device
        cells = torch.zeros(0, self.config.grid**2, self.channels, device=device)
        if crops:
            cells = torch.stack(self._frozen_outputs(crops, cache)).to(device, torch.float32)
        if crops and self.config.tuned_blocks:  # then those are still tokens
            *earlier, tokens = cells.unbind(2)
            for block in self.encoder.encoder.layer[self.frozen_blocks :]:
                tokens = block(tokens)
            cells = self._cells(torch.stack([*earlier, tokens], 2))
        cells = self.normalise(cells)
        return CropFeatures(cells, self.project(cells))

    def forward(self, crop_features: CropFeatures, hidden: Tensor | None = None) -> PoseLogits:
        """`hidden` (N, language width) is the anchor's hidden state, unless the heads read only the crop."""
        if not (self.training and self.config.flipped_share):
            return self._logits(crop_features, hidden)
        cells = crop_features.cells
        flipped = torch.rand(len(cells), 1, device=cells.device) < self.config.flipped_share
        swapped = cells.unflatten(1, (self.config.grid, self.config.grid)).flip(2).flatten(1, 2)
        cells = torch.where(flipped[..., None], swapped, cells)
        logits = self._logits(CropFeatures(cells, self.project(cells)), None)
        return PoseLogits(*(torch.where(flipped, *pair) for pair in zip(logits.mirrored(), logits, strict=True)))

    def _logits(self, crop_features: CropFeatures, hidden: Tensor | None) -> PoseLogits:
        features = crop_features.features
        if hidden is not None:
            features = self.from_language(hidden) + (features if self.config.heads_read == "both" else 0)
        logits = self.heads(features)
        if not self.config.harmonics:
            return logits
        orders = torch.arange(1, self.config.harmonics + 1, device=features.device)[:, None]
        phases = orders * torch.arange(POSE_BINS[0].count, device=features.device).deg2rad()
        # Damping the higher ones keeps the curve smooth.
        waves = torch.cat([phases.cos(), phases.sin()]) * (-0.5 * (orders / 4) ** 2).exp().tile(2, 1)
        return logits._replace(
            azimuth=logits.azimuth + (self.direct(crop_features.cells.flatten(1)).float()[..., None] * waves).sum(1)
        )
