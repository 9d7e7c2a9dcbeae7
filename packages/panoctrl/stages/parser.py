"""PanoParse, on text alone."""

import random
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from panoctrl.data.module import PanoCtrlData
from panoctrl.data.salience import salient_objects
from panoctrl.language.grammar import Caption, Grammar, Wordings
from panoctrl.language.layouts import LayoutSampler
from panoctrl.losses import LossWeights, Targets, parse_loss, parse_quality
from panoctrl.networks.parser import Parse
from panoctrl.pipeline import PanoCtrlPipeline
from panoctrl.records import PanoObject, PanoRecord, bfov_tensor
from panoctrl.stages.base import PanoCtrlStage
from shared.backbones.text import Text
from shared.networks.layers import padded
from shared.training.module import Scores
from shared.training.samples import Batch, Samples
from shared.training.stream import Draw

_HELD_OUT_PROMPTS = 400


@dataclass
class PromptBatch(Batch):
    captions: list[Caption]
    objects: list[list[PanoObject]]


class ParserSamples(Samples):
    data: PanoCtrlData
    needs = "a caption"

    def usable(self, records: list[PanoRecord], training: bool) -> list[PanoRecord | int]:
        """The records' own captions, then numbers from which to invent more."""
        invented = range(self.data.prompts) if training else range(-_HELD_OUT_PROMPTS, 0)
        captioned = [record for record in records if record.caption and len(record.objects) <= self.data.max_objects]
        return [*captioned, *invented] if training or not captioned or not self.data.manifests else [*captioned]

    @cached_property
    def _layouts(self) -> LayoutSampler:
        records, most = self.data.splits.train, self.data.max_objects
        return LayoutSampler(thing for record in records for thing in salient_objects(record.objects, most))

    def sample(self, item: PanoRecord | int, draw: Draw) -> PromptBatch:
        if isinstance(item, PanoRecord):
            caption, objects = self.data.captioned_variant(item, draw, draw.rng())
            return PromptBatch([item.origin], [draw.seed], [caption], [objects])
        rng = random.Random(f"prompt {item}")
        wordings: Wordings = "all" if not self.data.hold_out_wordings else "seen" if item >= 0 else "unseen"
        objects = self._layouts.sample(rng)
        caption = Grammar(rng, wordings, undirected_share=0.01).caption(objects)
        return PromptBatch([f"prompt {item}"], [draw.seed], [caption], [objects])


class ParsingStage(PanoCtrlStage):
    """A stage that trains PanoParse.

    Args:
        loss: The weights of the loss terms.
    """

    def __init__(self, loss: LossWeights = LossWeights(), **kwargs: Any) -> None:  # noqa: B008
        super().__init__(**kwargs)
        self.weights = loss

    def read(self, batch: PromptBatch) -> tuple[Text, Targets]:
        text = self.network.text([caption.text for caption in batch.captions], self.cache)
        categories, spans = [], []
        for objects, caption, offsets in zip(batch.objects, batch.captions, text.offsets, strict=True):
            categories.append(torch.tensor([self.network.category_index(thing.category) for thing in objects]).long())
            spans.append(torch.tensor([_token_span(span, offsets) for span in caption.spans]).long().reshape(-1, 2))
        bfov, present = padded([bfov_tensor(objects) for objects in batch.objects])
        parts = padded(categories)[0], bfov, padded(spans)[0], present
        return text, Targets(*(part.to(self.device, non_blocking=True) for part in parts))

    def parse(self, features: Tensor, mask: Tensor, targets: Targets) -> tuple[Parse, Tensor, Scores]:
        """The parse, each query's target, and the scores."""
        parse, by_token = self.network.parser(features, mask)
        loss, match = parse_loss(parse, targets, self.weights)
        scores = {"parse_loss": loss + parse_loss(by_token, targets, self.weights)[0]}
        return parse, match, scores if self.training else scores | parse_quality(parse, targets, match)

    def predict_step(self, batch: list[PanoRecord]) -> list[PanoRecord]:
        return PanoCtrlPipeline(self.network).parse([record.caption for record in batch if record.caption])


class ParserStage(ParsingStage):
    """PanoParse, on captions that the grammar writes."""

    stage = "parser"
    parts = ("text", "parser")
    samples = ParserSamples

    def scores(self, batch: PromptBatch) -> Scores:
        text, targets = self.read(batch)
        # Short and long prompts go apart, or padding would be most of the work.
        order = text.mask.sum(1).argsort()
        groups = [rows for rows in order.tensor_split([len(order) // 2, len(order) * 7 // 8]) if len(rows)]
        parts = [self.parse(text.features[r], text.mask[r], Targets(*(part[r] for part in targets)))[2] for r in groups]
        scores = {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
        return {"loss": scores.pop("parse_loss").mean(), **scores}


def _token_span(characters: tuple[int, int] | None, offsets: list[tuple[int, int]]) -> tuple[int, int]:
    start, end = characters or (0, 0)
    tokens = [token for token, (first, last) in enumerate(offsets) if first < end and last > start]
    return (tokens[0], tokens[-1]) if tokens else (-1, -1)
