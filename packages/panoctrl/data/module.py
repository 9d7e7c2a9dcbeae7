"""Panoramas and their captions, as every stage reads them."""

import random
from functools import cached_property
from pathlib import Path
from typing import Any

from torch import Tensor

from panoctrl.data.pictures import panorama_pixels
from panoctrl.data.salience import salient_objects
from panoctrl.data.world import draw_room
from panoctrl.language.grammar import Caption, Grammar, Wordings, locate_objects, scene_words
from panoctrl.language.nouns import HABITS
from panoctrl.records import PanoObject, PanoRecord, check_panorama
from shared.networks.staged import Vocabulary
from shared.records.categories import UNKNOWN_CATEGORY
from shared.records.files import read_records
from shared.training.data import StageData
from shared.training.stream import Draw


class PanoCtrlData(StageData):
    """PanoCtrl's data.

    Args:
        height: Panoramas are resized to this height.
        max_objects: The most that a caption names. Of a record with more, the most salient are used.
        prompts: How many captions the parser stage writes to train on.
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
        return read_records(manifest, PanoRecord, check_panorama)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        in_data = {thing.category for record in self.splits.train for thing in record.objects}
        return {"categories": sorted({UNKNOWN_CATEGORY, *HABITS, *in_data})}

    def pixels(self, record: PanoRecord, mirror: bool = False) -> Tensor:
        return panorama_pixels(self.picture(record).image, self.height, mirror)

    def describe(self, record: PanoRecord, objects: list[PanoObject], rng: random.Random) -> Caption:
        """A new caption for a record's objects as they now stand, keeping what the old one says of the scene."""
        wordings: Wordings = "seen" if self.hold_out_wordings else "all"
        return Grammar(rng, wordings, embellish=not self.manifests).caption(
            objects, scene_words(record.caption, record.objects)
        )

    def captioned_variant(
        self, record: PanoRecord, draw: Draw, rng: random.Random, yaw_deg: float = 0.0
    ) -> tuple[Caption, list[PanoObject]]:
        """A caption, and the objects that it names, mirrored as the draw says and then yawed."""
        objects = salient_objects(record.objects, self.max_objects)
        complete = len(objects) == len(record.objects)
        if draw.variant:
            # Real prompts name a few things, so a crowded room must also be seen with short captions.
            count = len(objects) if complete else rng.randint(1, len(objects))
            sign = -1 if draw.mirrored else 1
            objects = [thing.at_lon(yaw_deg + sign * thing.bfov.lon) for thing in rng.sample(objects, count)]
        elif record.caption and complete:
            return locate_objects(record.caption, objects), objects
        return self.describe(record, objects, rng), objects
