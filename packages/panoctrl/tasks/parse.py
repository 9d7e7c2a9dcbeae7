"""Prompts to layouts, and the caption that goes with a layout."""

from collections import Counter
from collections.abc import Iterator, Sequence

import torch

from panoctrl.language.grammar import plain_caption, scene_words
from panoctrl.language.nouns import singular
from panoctrl.networks.model import PanoCtrl
from panoctrl.records import BFoV, PanoObject, PanoRecord, wrap_lon
from shared.backbones.flow import seeded_noise
from shared.batching import batched
from shared.errors import InputError
from shared.geometry.sphere import SECTOR_WIDTH_DEG, SECTORS
from shared.progress import progress
from shared.records.categories import with_article
from shared.records.files import map_reporting_all_faults

_PARSE_BATCH = 64


class Parsing:
    def __init__(self, network: PanoCtrl) -> None:
        self.network = network

    def parse(
        self, prompts: str | Sequence[str], seed: int | None = None, origins: Sequence[str] | None = None
    ) -> list[PanoRecord]:
        """A layout for each prompt: the likeliest, or with a seed one drawn within the same sectors.

        `origins` name the prompts in errors, as by file and line.
        """
        prompts = [prompts] if isinstance(prompts, str) else list(prompts)
        origins = origins or [f"prompt {number}" for number in range(1, len(prompts) + 1)]
        map_reporting_all_faults(lambda pair: self.network.text.check_length(*pair), zip(prompts, origins, strict=True))
        limit = self.network.config.parser.queries

        def checked(item: tuple[str, tuple[PanoRecord, int]]) -> PanoRecord:
            origin, (record, named) = item
            if named > limit:
                raise InputError(f"{origin} names about {named} objects, and this model places at most {limit}")
            return record.named(origin)

        parsed = progress(self.parse_and_count(prompts, seed), "Parsing", len(prompts))
        return map_reporting_all_faults(checked, zip(origins, parsed, strict=True))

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
