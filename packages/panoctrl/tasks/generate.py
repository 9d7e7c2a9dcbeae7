"""Prompts and layouts to panoramas."""

from collections.abc import Iterator, Sequence

import torch
from PIL import Image
from torch import Tensor

from panoctrl.language.prose import plain_caption
from panoctrl.networks.control import Objects
from panoctrl.records import PanoRecord, bfov_tensor
from panoctrl.tasks.parse import Parsing
from panoctrl.xmp import photo_sphere_xmp
from shared.backbones.flow import seeded_noise
from shared.errors import InputError
from shared.networks.layers import padded
from shared.records.files import map_reporting_all_faults
from shared.records.images import to_image

MAX_HEIGHT = 2048
_PIXELS_PER_BATCH = 1 << 18


class Generating(Parsing):
    def generate(
        self,
        conditions: str | PanoRecord | Sequence[str | PanoRecord],
        seed: int | None = None,
        height: int | None = None,
        steps: int | None = None,
        guidance: float | None = None,
    ) -> list[Image.Image]:
        """A panorama for each prompt or layout. `info["xmp"]` marks it as a 360° photo and records how it was made.

        A prompt is laid out as `parse` would with the same seed. Without a seed, the noise is that of seed 0.
        """
        return list(self.generate_lazily(conditions, seed, height, steps, guidance))

    def generate_lazily(
        self,
        conditions: str | PanoRecord | Sequence[str | PanoRecord],
        seed: int | Sequence[int] | None = None,
        height: int | None = None,
        steps: int | None = None,
        guidance: float | None = None,
    ) -> Iterator[Image.Image]:
        """As `generate`, a batch at a time. A sequence of seeds gives each panorama its own noise."""
        conditions = [conditions] if isinstance(conditions, str | PanoRecord) else conditions
        prompts = [item for item in conditions if isinstance(item, str)]
        if len(prompts) < len(conditions) and not self.network.config.through_layout:
            raise InputError("this model was trained without through_layout, so it takes prompts and no layouts")
        parsed = iter(self.parse(prompts, seed if isinstance(seed, int) else None))
        layouts = [next(parsed) if isinstance(item, str) else item for item in conditions]
        seeds = list(seed) if isinstance(seed, Sequence) else [seed or 0] * len(conditions)
        return self.draw(layouts, seeds, height, steps, guidance)

    def draw(
        self,
        layouts: list[PanoRecord],
        seeds: list[int],
        height: int | None = None,
        steps: int | None = None,
        guidance: float | None = None,
    ) -> Iterator[Image.Image]:
        """The second half of `generate`: a panorama for each layout, a batch at a time."""
        network = self.network
        network.require("joint", "generating")
        height = network.config.height if height is None else height
        network.token_grid(height)
        if height > MAX_HEIGHT:
            raise InputError(f"a panorama can be at most {MAX_HEIGHT} pixels high, not {height}")
        map_reporting_all_faults(self._check_layout, layouts)
        layouts = self.reconcile(layouts)
        size = max(1, _PIXELS_PER_BATCH // (2 * height**2))
        for start in range(0, len(layouts), size):
            batch, batch_seeds = layouts[start : start + size], seeds[start : start + size]
            panoramas = self._sample(batch, batch_seeds, height, steps, guidance)
            for panorama, layout, noise_seed in zip(panoramas, batch, batch_seeds, strict=True):
                image = to_image(panorama)
                image.info["xmp"] = photo_sphere_xmp(image.size, layout, noise_seed)
                yield image

    def _check_layout(self, layout: PanoRecord) -> None:
        limit = self.network.config.parser.queries
        if len(layout.objects) > limit:
            raise InputError(f"{layout.origin}: {len(layout.objects)} objects, and this model places at most {limit}")
        for text in (layout.caption or "", plain_caption(layout.objects)):
            self.network.text.check_length(text, layout.origin)

    def _objects(self, layouts: list[PanoRecord]) -> Objects:
        """Each object's h_i comes from parsing a sentence about it alone."""
        network = self.network
        things = [thing for layout in layouts for thing in layout.objects]
        text = network.text([plain_caption([thing]) for thing in things] or [""])
        parse, _ = network.parser(text.features, text.mask)
        parsed = network.objects(parse, text)
        best = torch.arange(len(things), device=network.device), parse.confidence().argmax(1)[: len(things)]
        categories = torch.tensor([network.category_index(thing.category) for thing in things], dtype=torch.long)
        counts = [len(layout.objects) for layout in layouts]
        columns = (parsed.hidden[best], parsed.name[best], categories, bfov_tensor(things))
        (hidden, present), (name, _), (category, _), (bfov, _) = (
            padded(list(c.to(network.device).split(counts))) for c in columns
        )
        return Objects(hidden, name, category, bfov, present)

    @torch.no_grad()
    def _sample(
        self, layouts: list[PanoRecord], seeds: list[int], height: int, steps: int | None, guidance: float | None
    ) -> Tensor:
        network = self.network
        latent_height = height // network.autoencoder.stride
        noise = seeded_noise((network.autoencoder.channels, latent_height, 2 * latent_height), seeds, network.device)
        with network.autocast():
            text = network.text([layout.caption or "" for layout in layouts])
            if network.config.through_layout:
                objects = self._objects(layouts)
            else:
                objects = network.objects(network.parser(text.features, text.mask)[0], text)
            control = network.prepare(objects, height)

            def velocity(latents: Tensor, sigma: Tensor, conditioned: bool) -> Tensor:
                keep = torch.full_like(sigma, conditioned, dtype=torch.bool)
                return network.velocity(
                    latents, sigma, text, control, keep, network.config.transformer.distilled_guidance
                )

            return network.autoencoder.decode(network.flow.sample(velocity, noise, steps, guidance))
