"""Photographs and poses as the batches of each stage."""

import random
import re
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from object_uni.data.invented import invented_layout
from object_uni.data.views import Shot, View, other_view, shots_of, views_of
from object_uni.data.world import draw_scene
from object_uni.language.captions import mirrored_caption
from object_uni.language.spatial import clauses, heading, spatial_lines
from object_uni.layout import Layout, labelled_photo
from object_uni.networks.model import Condition
from object_uni.networks.reader import INSTRUCTION, MAX_LINES, Prompt
from object_uni.pictures import CropConfig, object_crop, to_canvas
from object_uni.records import Box, SceneRecord
from shared.geometry import render_cnocs
from shared.networks.staged import Vocabulary
from shared.records.categories import UNKNOWN_CATEGORY
from shared.records.files import read_records
from shared.records.images import open_image, to_image, to_pixels
from shared.training.data import StageData, random_crop
from shared.training.stream import Draw

_MAX_WORD_PIECES = 4000
_CNOCS_SHARE = 0.2
_CAPTION_DROPOUT = 0.1
_NEEDS = {
    "autoencoder": "a caption or a shared instance, so no generator will train",
    "judge": "the exact labels of the procedural world",
    "understanding": "an image",
    "generation": "an image and a caption",
    "novel_views": "an instance that another record shares",
}


class ObjectUniData(StageData):
    """Object-Uni's data. The sizes must be the network's, and the configs link them.

    Args:
        image_px: Of the generator.
        language_px: Of the picture that the language model sees.
        crop: How objects are cut out.
        box_jitter: Beyond the plain and mirrored variants, box edges move by up to this share of the box.
        turn_deg: And half of those crops turn in the plane by up to this, with their labels.
        described_share: Of the pictures, how many also train their spatial text. It costs many more tokens.
        text_only_ratio: Text + Pose → Spatial Text samples for each picture, in the understanding stage.
        keep_generating: Each novel view brings a Text + Pose → Image sample along, so that this task is not forgotten.
    """

    draw_world = staticmethod(draw_scene)

    def __init__(
        self,
        image_px: int = 512,
        language_px: int = 512,
        crop: CropConfig | None = None,
        box_jitter: float = 0.08,
        turn_deg: float = 15.0,
        described_share: float = 1.0,
        text_only_ratio: float = 0.5,
        keep_generating: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.image_px, self.language_px = image_px, language_px
        self.crop = crop or CropConfig()
        self.box_jitter, self.turn_deg, self.described_share = box_jitter, turn_deg, described_share
        self.text_only_ratio, self.keep_generating = text_only_ratio, keep_generating

    def read(self, manifest: Path) -> list[SceneRecord]:
        return read_records(manifest, SceneRecord, labelled_photo)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        records = self.splits.train
        categories = sorted({UNKNOWN_CATEGORY} | {thing.category for record in records for thing in record.objects})
        words = Counter(word for record in records for word in re.findall(r"\w+", record.caption or ""))
        pieces = {f" {word}" for word, _ in words.most_common(_MAX_WORD_PIECES)} | {f" {name}" for name in categories}
        pieces |= {heading(row, "").removesuffix(" ()") for row in range(MAX_LINES)}
        pieces |= {f" ({name})" for name in categories} | {*clauses(), INSTRUCTION, "user\n", "assistant\n"}
        return {"categories": categories, "pieces": sorted(pieces)}

    @property
    def needs(self) -> str:
        return _NEEDS[self.stage]

    def usable(self, records: list[SceneRecord]) -> list[Any]:
        training = records is self.splits.train
        shots = shots_of(records)
        captioned, views = [shot for shot in shots if shot.record.caption], views_of(shots)
        if self.stage == "understanding":
            return [*shots, *range(round(training * self.text_only_ratio * len(shots)))]
        if self.stage == "generation":
            return captioned
        if self.stage == "novel_views":
            return views
        if self.stage == "judge":
            return [] if self.manifests else shots
        return shots if captioned or views or not training else []

    def sample(self, item: Shot | View | int, draw: Draw) -> dict[str, Any]:
        rng = random.Random(draw.seed)
        if isinstance(item, int):
            layout = invented_layout(rng, self.vocabulary["categories"], MAX_LINES)
            caption = rng.choice(self.splits.train).caption if rng.random() < 0.5 else ""
            prompt = Prompt(caption or "", layout=layout, lines=spatial_lines(layout))
            return {
                "origins": f"layout {item}",
                "seeds": draw.seed,
                "prompts": prompt,
                "categories": [],
                "angles_deg": torch.zeros(0, 3),
            }

        mirror = draw.variant % 2 == 1
        record, layout = item.shot if isinstance(item, View) else item
        layout = layout.mirrored() if mirror else layout
        image = open_image(record.image_path())
        sample: dict[str, Any] = {"origins": record.origin, "seeds": draw.seed}
        if self.stage == "understanding":
            return sample | self._to_understand(record, layout, image, draw)
        sample["pixels"] = to_canvas(image, self.image_px, mirror)
        if self.stage == "judge":
            return sample | {"layouts": layout}
        if self.stage == "autoencoder":
            if rng.random() < _CNOCS_SHARE:
                cuboids = layout.location, layout.size, layout.angles_deg
                cnocs, _ = render_cnocs(*cuboids, layout.intrinsics * self.image_px, self.image_px, self.image_px)
                sample["pixels"] = to_pixels(to_image(cnocs))
            return sample | {"pixels": random_crop(sample["pixels"], self.crop_px, draw.seed)}
        if isinstance(item, View):
            sample["conditions"] = self._novel_view(layout.take([item.row]), other_view(item, rng), mirror)
            if draw.training and self._companions:
                companion_draw = Draw(draw.index, rng.randrange(2), rng.getrandbits(62), True)
                sample["companion"] = self.sample(rng.choice(self._companions), companion_draw)
            return sample
        caption = "" if rng.random() < _CAPTION_DROPOUT else record.caption or ""
        caption = mirrored_caption(caption) if mirror else caption
        return sample | {
            "conditions": Condition(Prompt(caption, layout=layout, lines=spatial_lines(layout)[:MAX_LINES]))
        }

    @cached_property
    def _companions(self) -> list[Shot]:
        return shots_of([record for record in self.splits.train if record.caption and self.keep_generating])

    @staticmethod
    def collate(samples: list[dict[str, Any]]) -> dict[str, Any]:
        companions = [sample.pop("companion") for sample in samples if "companion" in sample]
        return StageData.collate([*samples, *companions])

    def _novel_view(self, target: Layout, source: View, mirror: bool) -> Condition:
        image, before = open_image(source.shot.record.image_path()), source.shot.layout.take([source.row])
        prompt = Prompt(picture=to_canvas(image, self.language_px, mirror), layout=target, lines=spatial_lines(target))
        return Condition(prompt, to_canvas(image, self.image_px, mirror), before.mirrored() if mirror else before)

    def _to_understand(self, record: SceneRecord, layout: Layout, image: Image.Image, draw: Draw) -> dict[str, Any]:
        fixed, fresh = draw.rng(), random.Random(draw.seed)
        mirror, augmented = draw.variant % 2 == 1, draw.variant > 1
        crops, angles_deg = [], layout.angles_deg.clone()
        for row, labelled in enumerate(record.boxes):
            box = _jittered(labelled, self.box_jitter * augmented, fixed)
            turn_deg = augmented * fixed.choice([0, fixed.uniform(-self.turn_deg, self.turn_deg)])
            crops.append(object_crop(image, box, self.crop, mirror, turn_deg))
            angles_deg[row, 2] = (angles_deg[row, 2] + turn_deg) % 360
        order = fresh.sample(range(len(layout)), len(layout))
        layout = layout.take(order)
        picture = to_canvas(image, self.language_px, mirror)
        prompt = Prompt(picture=picture, boxes=layout.boxes, crops=[crops[row] for row in order])
        prompt.angles_deg = layout.angles_deg  # the whole picture's, which does not turn with a crop
        if fresh.random() < self.described_share:
            prompt.layout, prompt.lines = layout, spatial_lines(layout)[:MAX_LINES]
        return {"prompts": prompt, "categories": layout.categories, "angles_deg": angles_deg[order]}


def _jittered(box: Box, share: float, rng: random.Random) -> Box:
    extents = (box[2] - box[0], box[3] - box[1]) * 2
    x1, y1, x2, y2 = (edge + extent * rng.uniform(-share, share) for edge, extent in zip(box, extents, strict=True))
    return x1, y1, x2, y2
