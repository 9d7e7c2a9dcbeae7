"""Panoramas and their captions, as every stage reads them."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from torch import Tensor

from panoctrl.data.captions import View, own_caption
from panoctrl.data.pictures import panorama_pixels
from panoctrl.data.salience import salient_objects
from panoctrl.data.world import draw_room
from panoctrl.language.grammar import invented_prompt, write_prompt
from panoctrl.language.layouts import LayoutSampler
from panoctrl.language.locating import locate_objects
from panoctrl.language.mentions import Caption, grouped
from panoctrl.language.nouns import HABITS
from panoctrl.language.prose import scene_words, varied_caption
from panoctrl.language.wording import Wordings
from panoctrl.records import PanoObject, PanoRecord, check_panorama
from shared.networks.staged import Vocabulary
from shared.records.categories import UNKNOWN_CATEGORY
from shared.records.files import read_records
from shared.training.data import StageData
from shared.training.stream import Draw

# Of the world's captions. The rest give every object a direction.
_UNDIRECTED_SHARE = 0.2


class PanoCtrlData(StageData):
    """PanoCtrl's data.

    Args:
        height: Panoramas are resized to this height.
        max_objects: The most that a caption names. Of a record with more, the most salient are used.
        prompts: How many prompts the grammar writes for the parser. The joint stage goes over them again.
        hold_out_wordings: Keep a sixth of the grammar's constructions for validation alone, to tune the parser.
    """

    draw_world = staticmethod(draw_room)

    def __init__(
        self,
        height: int = 512,
        max_objects: int = 8,
        prompts: int = 20000,
        hold_out_wordings: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.height, self.max_objects, self.prompts = height, max_objects, prompts
        self.hold_out_wordings = hold_out_wordings

    def read(self, manifest: Path) -> list[PanoRecord]:
        return read_records(manifest, PanoRecord, self.checked.once(check_panorama))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        in_data = {thing.category for record in self.splits.train for thing in record.objects}
        return {"categories": sorted({UNKNOWN_CATEGORY, *HABITS, *in_data})}

    def pixels(self, record: PanoRecord, mirror: bool = False) -> Tensor:
        return panorama_pixels(self.picture(record).image, self.height, mirror)

    @cached_property
    def _layouts(self) -> LayoutSampler:
        return LayoutSampler(
            it for record in self.splits.train for it in salient_objects(record.objects, self.max_objects)
        )

    def _wordings(self, held_out: bool = False) -> Wordings:
        return "all" if not self.hold_out_wordings else "unseen" if held_out else "seen"

    def invented(self, number: int) -> Caption:
        """One of the grammar's prompts. Those below 0 are for validation."""
        return invented_prompt(self._layouts, random.Random(f"prompt {number}"), self._wordings(number < 0))

    def describe(self, record: PanoRecord, objects: list[PanoObject], rng: random.Random) -> Caption:
        """A new caption for some of a record's objects. Only a room of the world can be given any setting."""
        if self.manifests:
            return locate_objects(varied_caption(objects, scene_words(record.caption, record.objects), rng), objects)
        directed = rng.random() > _UNDIRECTED_SHARE
        return write_prompt([replace(it, directed=directed) for it in grouped(objects)], rng, self._wordings())

    def captioned_variant(
        self, record: PanoRecord, draw: Draw, yaws_deg: Sequence[float] = (0.0,)
    ) -> tuple[Caption, View]:
        """A caption with the objects that it names, and the view of the panorama that it is true of."""
        rng, yaws_deg = draw.rng(), yaws_deg if draw.variant else (0.0,)
        if self.manifests and record.caption:
            return own_caption(record, self.max_objects, draw.mirrored, yaws_deg, rng)
        objects, view = salient_objects(record.objects, self.max_objects), View(draw.mirrored, rng.choice(yaws_deg))
        if record.caption and not draw.variant and len(objects) == len(record.objects):
            return locate_objects(record.caption, objects), view
        # Real prompts name a few things or none, so a photograph must also be seen with short captions.
        count = rng.randint(0, len(objects)) if self.manifests and draw.variant else len(objects)
        return self.describe(record, view.of(rng.sample(objects, count)), rng), view
