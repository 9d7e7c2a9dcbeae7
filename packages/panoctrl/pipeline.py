"""Parsing prompts and generating panoramas with a trained model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from panoctrl.language.grammar import plain_caption, scene_words
from panoctrl.language.nouns import singular
from panoctrl.networks.control import Objects
from panoctrl.networks.model import PanoCtrl
from panoctrl.records import BFoV, PanoObject, PanoRecord, bfov_tensor, wrap_lon
from panoctrl.xmp import photo_sphere_xmp
from shared.batching import batched
from shared.errors import InputError
from shared.geometry.sphere import SECTOR_WIDTH_DEG, SECTORS
from shared.networks.devices import default_device
from shared.networks.flow import seeded_noise
from shared.networks.layers import padded
from shared.records.categories import with_article
from shared.records.files import map_reporting_all_faults
from shared.records.images import to_image

MAX_HEIGHT = 2048
_PARSE_BATCH = 64
_PIXELS_PER_BATCH = 1 << 18


class PanoCtrlPipeline:
    def __init__(self, network: PanoCtrl) -> None:
        self.network = network

    @classmethod
    def from_pretrained(cls, model: str | Path, device: str | None = None) -> "PanoCtrlPipeline":
        """Load a run's `model/` folder, or a hub id."""
        return cls(PanoCtrl.load(model).to(device or default_device()))

    def parse(self, prompts: str | Sequence[str], seed: int | None = None) -> list[PanoRecord]:
        """A layout for each prompt: the likeliest, or with a seed one drawn within the same sectors."""
        prompts = [prompts] if isinstance(prompts, str) else list(prompts)
        map_reporting_all_faults(
            lambda item: self.network.text.check_length(item[1], f"prompt {item[0]}"), enumerate(prompts, 1)
        )
        limit = self.network.config.parser.queries
        records = []
        for number, (record, named) in enumerate(self.parse_and_count(prompts, seed), 1):
            if named > limit:
                raise InputError(f"prompt {number} names about {named} objects, and this model places at most {limit}")
            records.append(record)
        return records

    @torch.no_grad()
    def parse_and_count(self, prompts: list[str], seed: int | None = None) -> Iterator[tuple[PanoRecord, int]]:
        """Each prompt's layout, and how many objects it seems to name, which the queries cannot tell when full."""
        network = self.network
        if "joint" not in network.trained_stages:
            network.require("parser", "parsing")
        uniform = None
        if seed is not None:
            uniform = torch.special.ndtr(seeded_noise((network.config.parser.queries, 2), [seed], network.device))
        for chunk in batched(prompts, _PARSE_BATCH):
            with network.autocast():
                text = network.text(chunk)
                parse, by_token = network.parser(text.features, text.mask)
            rows = (part.tolist() for part in (parse.confidence(), parse.category(), parse.span()))
            counts = (
                ((by_token.category_logits.softmax(-1)[..., :-1].amax(-1) > 0.5) & by_token.candidate).sum(1).tolist()
            )
            for prompt, offsets, count, *queries in zip(
                chunk, text.offsets, counts, *rows, parse.bfov(uniform), strict=True
            ):
                found = []
                for confidence, index, (first, last), bfov in zip(*queries, strict=True):
                    if confidence > 0.5:
                        category = network.categories[index]
                        name = singular(
                            " ".join(prompt[offsets[first][0] : offsets[last][1]].lower().split()), category
                        )
                        phrase = with_article(name) if name else None
                        thing = PanoObject(
                            category=category,
                            phrase=phrase,
                            bfov=BFoV.from_tensor(bfov),
                            confidence=round(confidence, 3),
                        )
                        found.append((first, thing))
                objects = [thing for _, thing in sorted(found, key=lambda pair: pair[0])]
                yield PanoRecord(caption=prompt, objects=_side_by_side(objects)), count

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

    def _captions(self, layouts: list[PanoRecord]) -> list[str]:
        """Each layout's caption, rewritten where it says something else, so that words never fight boxes."""

        def pairs(record: PanoRecord) -> Counter[tuple[str, str]]:
            return Counter((thing.category, thing.bfov.sector) for thing in record.objects)

        said = [record for record, _ in self.parse_and_count([layout.caption or "" for layout in layouts], None)]
        return [
            layout.caption
            if layout.caption and pairs(parsed) == pairs(layout)
            else plain_caption(layout.objects, scene_words(layout.caption, [*parsed.objects, *layout.objects]))
            for layout, parsed in zip(layouts, said, strict=True)
        ]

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
            if network.config.through_layout:
                text, objects = network.text(self._captions(layouts)), self._objects(layouts)
            else:
                text = network.text([layout.caption or "" for layout in layouts])
                objects = network.objects(network.parser(text.features, text.mask)[0], text)
            control = network.prepare(objects, height)

            def velocity(latents: Tensor, sigma: Tensor, conditioned: bool) -> Tensor:
                keep = torch.full_like(sigma, conditioned, dtype=torch.bool)
                return network.velocity(
                    latents, sigma, text, control, keep, network.config.transformer.distilled_guidance
                )

            return network.autoencoder.decode(network.flow.sample(velocity, noise, steps, guidance))


def _side_by_side(objects: list[PanoObject]) -> list[PanoObject]:
    """Spread the objects that share a sector across it: each one's own likeliest place is the same middle."""
    spread = list(objects)
    for index, sector in enumerate(SECTORS[:8]):
        rows = sorted(
            (row for row, thing in enumerate(objects) if thing.bfov.sector == sector),
            key=lambda row: wrap_lon(objects[row].bfov.lon - index * SECTOR_WIDTH_DEG),
        )
        if len(rows) > 1:
            for rank, row in enumerate(rows):
                spread[row] = objects[row].at_lon(
                    round(SECTOR_WIDTH_DEG * (index + 0.8 * (rank / (len(rows) - 1) - 0.5)), 2)
                )
    return spread
