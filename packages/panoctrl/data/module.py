"""Panoramas and captions as the batches of each stage."""

import random
from functools import cached_property
from pathlib import Path
from typing import Any

from PIL import Image
from torch import Tensor

from panoctrl.data.salience import salient_objects
from panoctrl.data.world import draw_room
from panoctrl.language.grammar import Caption, Grammar, Wordings, locate_objects, scene_words
from panoctrl.language.layouts import LayoutSampler
from panoctrl.language.nouns import HABITS
from panoctrl.records import PanoObject, PanoRecord, check_panorama
from shared.networks.staged import Vocabulary
from shared.records.categories import UNKNOWN_CATEGORY
from shared.records.files import read_records
from shared.records.images import open_image, to_pixels
from shared.training.data import StageData, random_crop
from shared.training.stream import Draw

# Yaws are whole latent columns for every autoencoder with a stride of up to 8.
_YAW_STEP_PX = 8
_HELD_OUT_PROMPTS = 400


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

    @property
    def needs(self) -> str:
        return "the exact labels of the procedural world" if self.stage == "judge" else "an image"

    def usable(self, records: list[PanoRecord]) -> list[Any]:
        if self.stage == "parser":
            # The records' own captions, then numbers from which to invent more.
            training = records is self.splits.train
            invented = range(self.prompts) if training else range(-_HELD_OUT_PROMPTS, 0)
            captioned = [record for record in records if record.caption and len(record.objects) <= self.max_objects]
            return [*captioned, *invented] if training or not captioned or not self.manifests else captioned
        return [] if self.stage == "judge" and self.manifests else [record for record in records if record.image]

    def notes(self) -> list[str]:
        if self.stage != "joint":
            return []
        records = self.training_items
        crowded = sum(len(record.objects) > self.max_objects for record in records)
        uncaptioned = sum(not record.caption for record in records)
        notes = {
            f"{crowded} of {len(records)} panoramas have more than {self.max_objects} objects: training picks up to "
            f"{self.max_objects} salient ones (large, and varied in category) and writes a caption for them.": crowded,
            f"{uncaptioned} of {len(records)} panoramas have no caption: training writes one.": uncaptioned,
        }
        return [note for note, count in notes.items() if count]

    @cached_property
    def _layouts(self) -> LayoutSampler:
        return LayoutSampler(
            thing for record in self.splits.train for thing in salient_objects(record.objects, self.max_objects)
        )

    def _pixels(self, record: PanoRecord) -> Tensor:
        return to_pixels(
            open_image(record.image_path()).resize((2 * self.height, self.height), Image.Resampling.BICUBIC)
        )

    def describe(self, record: PanoRecord, objects: list[PanoObject], rng: random.Random) -> Caption:
        """A new caption for a record's objects as they now stand, keeping what the old one says of the scene."""
        wordings: Wordings = "seen" if self.hold_out_wordings else "all"
        return Grammar(rng, wordings, embellish=not self.manifests).caption(
            objects, scene_words(record.caption, record.objects)
        )

    def sample(self, item: PanoRecord | int, draw: Draw) -> dict[str, Any]:
        if isinstance(item, int):
            rng = random.Random(f"prompt {item}")
            wordings: Wordings = "all" if not self.hold_out_wordings else "seen" if item >= 0 else "unseen"
            objects = self._layouts.sample(rng)
            return {
                "origins": f"prompt {item}",
                "seeds": draw.seed,
                "objects": objects,
                "captions": Grammar(rng, wordings, undirected_share=0.01).caption(objects),
            }

        sample: dict[str, Any] = {"origins": item.origin, "seeds": draw.seed}
        if self.stage == "autoencoder":
            return sample | {"pixels": random_crop(self._pixels(item), self.crop_px, draw.seed)}
        rng = draw.rng()
        objects = salient_objects(item.objects, self.max_objects)
        complete = len(objects) == len(item.objects)
        flip, roll_px = draw.variant % 2 == 1, 0
        if self.stage != "parser":
            pixels = self._pixels(item)
            sample["pixels"] = pixels.flip(-1) if flip else pixels
        if draw.variant:
            if self.stage == "joint":
                roll_px = _YAW_STEP_PX * rng.randrange(2 * self.height // _YAW_STEP_PX)
            yaw_deg = roll_px * 180 / self.height
            # Real prompts name a few things, so a crowded room must also be seen with short captions.
            count = len(objects) if complete else rng.randint(1, len(objects))
            objects = [
                thing.at_lon(yaw_deg + thing.bfov.lon * (-1 if flip else 1)) for thing in rng.sample(objects, count)
            ]
        as_written = item.caption and complete and not draw.variant
        caption = locate_objects(item.caption or "", objects) if as_written else self.describe(item, objects, rng)
        return sample | {"objects": objects, "captions": caption, "rolls_px": roll_px}
