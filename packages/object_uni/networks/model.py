"""The whole Object-Uni network, and which parts each stage trains."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from object_uni.language.captions import object_names
from object_uni.layout import Layout
from object_uni.networks.anchor import AnchorConfig
from object_uni.networks.generator import PATCH, Conditions, Generator, GeneratorConfig, Source
from object_uni.networks.language_model import LanguageConfig
from object_uni.networks.pose_features import pose_features
from object_uni.networks.reader import Prompt, Reader
from shared.errors import InputError
from shared.geometry import render_cnocs
from shared.networks.autoencoder import Autoencoder, AutoencoderConfig
from shared.networks.flow import Flow, FlowConfig
from shared.networks.layers import padded
from shared.networks.memo import Memo
from shared.networks.staged import StagedNetwork, Vocabulary, parameters_of
from shared.records.categories import UNKNOWN_CATEGORY
from shared.records.images import to_signed


@dataclass
class ObjectUniConfig:
    """The architecture. It is the same in every stage, and is stored with the model.

    Args:
        image_px: Side of the square on which pictures are generated.
    """

    image_px: int = 512
    language: LanguageConfig = field(default_factory=LanguageConfig)
    anchor: AnchorConfig = field(default_factory=AnchorConfig)
    autoencoder: AutoencoderConfig = field(default_factory=AutoencoderConfig)
    generator: GeneratorConfig = field(default_factory=GeneratorConfig)
    flow: FlowConfig = field(default_factory=FlowConfig)


@dataclass
class Order:
    """A picture to make: its prompt's layout is the target. A novel view also has a source."""

    prompt: Prompt
    source_pixels: Tensor | None = None  # (3, S, S) uint8
    source_layout: Layout | None = None


class ObjectUni(StagedNetwork):
    kind = "object-uni"
    config_class = ObjectUniConfig
    stages = ("autoencoder", "understanding", "generation", "novel_views")

    def __init__(self, config: ObjectUniConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.categories = vocabulary["categories"]
        self.flow = Flow(config.flow)
        self.reader = Reader(config.language, config.anchor, vocabulary["pieces"], len(self.categories))
        self.autoencoder = Autoencoder(config.autoencoder)
        if config.image_px < 1 or config.image_px % (PATCH * self.autoencoder.stride):
            raise InputError(f"image_px must be a multiple of {PATCH * self.autoencoder.stride}, not {config.image_px}")
        self.latent_side = config.image_px // self.autoencoder.stride
        self.generator = Generator(
            config.generator, self.reader.language.width, self.autoencoder.channels, self.latent_side
        )
        self.keep_trainable_in_float32()

    def stage_parameters(self, stage: str) -> list[nn.Parameter]:
        if stage == "autoencoder":
            return [] if self.config.autoencoder.pretrained else parameters_of([self.autoencoder])
        if stage == "understanding":
            return self.reader.adaptable_parameters()
        return self.generator.adaptable_parameters(with_source=stage == "novel_views")

    def blocks(self) -> list[nn.Module]:
        language = self.reader.language
        return [*language.family.text_model(language.model).layers, *self.generator.transformer.transformer_blocks]

    def category_index(self, category: str) -> int:
        return self.categories.index(category if category in self.categories else UNKNOWN_CATEGORY)

    def _encode_pixels(self, pixels: Tensor) -> Tensor:
        return self.autoencoder.encode(to_signed(pixels))

    def latents(self, pixels: Tensor, memo: Memo) -> Tensor:
        """(B, 3, S, S) uint8 -> (B, C, h, w)."""
        return torch.stack(memo(self._encode_pixels, pixels.to(self.device), self.device))

    def _encode_cuboids(self, cuboids: Sequence[Tensor]) -> Tensor:
        """B × (1 + N, 9), as `_cnocs` packs them -> (B, C + 1, h, w) CNOCS latents, and the owner of each pixel."""
        packed, present = (part.to(self.device) for part in padded(list(cuboids)))
        side, stride = self.config.image_px, self.autoencoder.stride
        location, size, angles_deg = packed[:, 1:].split(3, -1)
        maps, owner = render_cnocs(location, size, angles_deg, packed[:, 0, :4] * side, side, side, present[:, 1:])
        owner = owner[:, None, stride // 2 :: stride, stride // 2 :: stride]
        return torch.cat([self.autoencoder.encode(maps), owner], 1)

    def _cnocs(self, layouts: Sequence[Layout], memo: Memo) -> tuple[Tensor, Tensor]:
        cuboids = [
            torch.cat(
                [nn.functional.pad(it.intrinsics, (0, 5))[None], torch.cat([it.location, it.size, it.angles_deg], 1)]
            )
            for it in layouts
        ]
        encoded = torch.stack(memo(self._encode_cuboids, cuboids, self.device))
        return encoded[:, :-1], encoded[:, -1].long()

    def conditions(self, orders: Sequence[Order], memo: Memo) -> Conditions:
        """Either all the orders have a source, or none has."""
        prompts = [order.prompt for order in orders]
        layouts = [prompt.layout for prompt in prompts if prompt.layout is not None]
        queried = self.reader.query(self.reader.read(prompts, memo), self.generator.queries.weight)
        names = [
            name
            for prompt, layout in zip(prompts, layouts, strict=True)
            for name in object_names(prompt.caption, layout.categories)
        ]
        poses = torch.cat([pose_features(layout) for layout in layouts]).to(self.device)
        objects = torch.cat([self.reader.name_features(names), poses], 1).split([len(layout) for layout in layouts])
        source = None
        if before := [order.source_layout for order in orders if order.source_layout is not None]:
            pixels = torch.stack([order.source_pixels for order in orders if order.source_pixels is not None])
            source = Source(self.latents(pixels, memo), self._cnocs(before, memo)[0])
        return self.generator.conditions(queried, *self._cnocs(layouts, memo), padded(list(objects))[0], source)
