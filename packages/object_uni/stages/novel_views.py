"""Image + Pose → Image."""

import random
from functools import cached_property

from object_uni.data.module import ObjectUniData
from object_uni.data.views import Shot, View, other_view, shots_of, views_of
from object_uni.evaluation import findings
from object_uni.language.spatial import spatial_lines
from object_uni.networks.model import Condition
from object_uni.networks.reader import Prompt
from object_uni.pictures import to_canvas
from object_uni.records import SceneRecord
from object_uni.stages.generation import GenerationBatch, GenerationSamples, GenerationStage
from shared.report.page import Example
from shared.training.samples import Samples
from shared.training.stream import Draw


class NovelViewSamples(Samples):
    data: ObjectUniData
    needs = "an instance that another record shares"

    def usable(self, records: list[SceneRecord], training: bool) -> list[View]:
        return views_of(shots_of(records))

    @cached_property
    def _companions(self) -> list[Shot]:
        return GenerationSamples(self.data).usable(self.data.splits.train, True) if self.data.keep_generating else []

    def sample(self, item: View, draw: Draw) -> GenerationBatch:
        data, rng, mirror = self.data, random.Random(draw.seed), draw.mirrored
        source = other_view(item, rng)
        target, before = (view.shot.layout.take([view.row]) for view in (item, source))
        if mirror:
            target, before = target.mirrored(), before.mirrored()
        file = data.picture(source.shot.record)
        seen = data.deferred(to_canvas, file, data.language_px, mirror)
        prompt = Prompt(picture=seen, layout=target, lines=spatial_lines(target))
        condition = Condition(prompt, data.deferred(to_canvas, file, data.image_px, mirror), before)
        picture = data.deferred(to_canvas, data.picture(item.shot.record), data.image_px, mirror)
        view = GenerationBatch([item.shot.record.origin], [draw.seed], [condition], [picture])
        if not (draw.training and self._companions):
            return view
        companion_draw = Draw(draw.index, rng.randrange(2), rng.getrandbits(62), True)
        companion = GenerationSamples(data).sample(rng.choice(self._companions), companion_draw)
        return GenerationBatch.join([view, companion])


class NovelViewsStage(GenerationStage):
    """Object-Uni's generator, with the source picture's input."""

    stage = "novel_views"
    samples = NovelViewSamples

    def galleries(self, data: ObjectUniData, count: int) -> dict[str, list[Example]]:
        return findings.turned(self.network, data.splits.validation, count)
