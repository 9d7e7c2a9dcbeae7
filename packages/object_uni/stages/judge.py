"""The procedural scenes' detector and estimator, which learn from true renders apart from the model."""

from dataclasses import dataclass
from typing import Any

import torch
from torch.nn import functional as F

from object_uni.data.module import ObjectUniData
from object_uni.data.views import Shot, shots_of
from object_uni.evaluation.judge import CELLS, SceneJudge, SceneJudgeConfig, centre_and_size
from object_uni.layout import Layout
from object_uni.losses import LossWeights, angle_errors, has_front, pose_loss
from object_uni.networks.model import ObjectUniConfig
from object_uni.pictures import to_canvas
from object_uni.records import SceneRecord
from shared.networks.layers import degrade, padded
from shared.records.images import to_signed
from shared.training.module import Scores, StageModule
from shared.training.samples import PixelBatch, Samples
from shared.training.stream import Draw

_VOTING_RADIUS = 1.1 / CELLS
_JITTER = 0.07


@dataclass
class SceneBatch(PixelBatch):
    layouts: list[Layout]


class JudgeSamples(Samples):
    data: ObjectUniData
    needs = "the exact labels of the procedural world"

    def usable(self, records: list[SceneRecord], training: bool) -> list[Shot]:
        return [] if self.data.manifests else shots_of(records)

    def sample(self, item: Shot, draw: Draw) -> SceneBatch:
        pixels = to_canvas(self.data.picture(item.record).image, self.data.image_px, draw.mirrored)
        layout = item.layout.mirrored() if draw.mirrored else item.layout
        return SceneBatch([item.record.origin], [draw.seed], pixels[None], [layout])


class JudgeStage(StageModule):
    """The demo's judge.

    Args:
        network: The generator that it will judge. Only the size of its pictures matters.
        loss: The weights of the loss terms.
    """

    stage = "judge"
    network_class = SceneJudge
    samples = JudgeSamples
    apart = True

    def __init__(self, network: ObjectUniConfig, loss: LossWeights = LossWeights(), **kwargs: Any) -> None:  # noqa: B008
        super().__init__(SceneJudgeConfig(network.image_px), **kwargs)
        self.weights = loss

    def scores(self, batch: SceneBatch) -> Scores:
        images, layouts, device = to_signed(batch.pixels), batch.layouts, self.device
        if self.training:
            # Colour says nothing about shape.
            shuffled = torch.rand(len(images), 3, 1, 1, device=device).argsort(1)
            images = degrade(images.take_along_dim(shuffled, 1))
        boxes, present = (part.to(device) for part in padded([layout.boxes for layout in layouts]))
        logits, voted, places = self.network.scan(images)
        distances = (places[:, None] - centre_and_size(boxes)[0][:, None]).norm(dim=-1)
        distance, nearest = distances.masked_fill(~present[:, None], torch.inf).min(-1)
        near = distance < _VOTING_RADIUS
        loss = F.binary_cross_entropy_with_logits(logits, near.float(), reduction="sum")
        loss = (loss + 10 * (voted - boxes.take_along_dim(nearest[..., None], 1))[near].abs().sum()) / near.sum()

        true_boxes = boxes[present]
        jitter = _JITTER * self.training * (2 * torch.rand_like(true_boxes) - 1)
        poses, refined = self.network.read(
            images[present.nonzero()[:, 0]], true_boxes + jitter * centre_and_size(true_boxes)[1].tile(2)
        )
        names = [name for layout in layouts for name in layout.categories]
        category = torch.tensor([self.network.categories.index(name) for name in names], device=device)
        angles_deg, fronted = torch.cat([layout.angles_deg for layout in layouts]).to(device), has_front(names, device)
        box_loss = 10 * (refined - true_boxes).abs().sum(1)
        loss = loss + (pose_loss(poses, angles_deg, fronted, category, self.weights) + box_loss).mean()
        if self.training:
            return {"loss": loss}
        errors = angle_errors(poses.angles_deg(), angles_deg, fronted)
        return {"loss": loss, "category_accuracy": poses.category.argmax(1) == category, **errors}
