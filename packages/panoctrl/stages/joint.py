"""PanoParse, PanoControl and the transformer together, on captioned panoramas."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from panoctrl.data.module import PanoCtrlData
from panoctrl.data.pictures import panorama_pixels
from panoctrl.evaluation.findings import pictures
from panoctrl.losses import diffusion_losses
from panoctrl.records import PanoRecord
from panoctrl.stages.parser import ParsingStage, PromptBatch
from shared.backbones.flow import seeded_noise
from shared.report.page import Example
from shared.storage.deferred import Deferred
from shared.storage.latents import cached_latents
from shared.training.module import Scores
from shared.training.samples import Samples
from shared.training.stream import Draw

# Yaws are whole latent columns for every autoencoder with a stride of up to 8.
_YAW_STEP_PX = 8


@dataclass
class JointBatch(PromptBatch):
    panoramas: list[Deferred]  # each (3, H, 2H) uint8, before its roll
    rolls_px: list[int]


class JointSamples(Samples):
    data: PanoCtrlData

    def sample(self, item: PanoRecord, draw: Draw) -> JointBatch:
        data, rng = self.data, draw.rng()
        roll_px = _YAW_STEP_PX * rng.randrange(2 * data.height // _YAW_STEP_PX) if draw.variant else 0
        caption, objects = data.captioned_variant(item, draw, rng, yaw_deg=roll_px * 180 / data.height)
        panorama = data.deferred(panorama_pixels, data.picture(item), data.height, draw.mirrored)
        return JointBatch([item.origin], [draw.seed], [caption], [objects], [panorama], [roll_px])

    def notes(self) -> list[str]:
        records, most = self.data.training_items, self.data.max_objects
        crowded = sum(len(record.objects) > most for record in records)
        uncaptioned = sum(not record.caption for record in records)
        notes = {
            f"{crowded} of {len(records)} panoramas have more than {most} objects: training picks up to "
            f"{most} salient ones (large, and varied in category) and writes a caption for them.": crowded,
            f"{uncaptioned} of {len(records)} panoramas have no caption: training writes one.": uncaptioned,
        }
        return [note for note, count in notes.items() if count]


class JointStage(ParsingStage):
    """PanoCtrl as a whole.

    Args:
        true_box_probability: How often the generator is given the true objects instead of the parsed ones. A caption
            fixes only a sector, so parsed boxes teach it to distrust boxes. 0 is the paper's fully predicted path.
    """

    stage = "joint"
    samples = JointSamples

    def __init__(self, true_box_probability: float = 0.95, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.true_box_probability = true_box_probability

    def latents(self, batch: JointBatch) -> Tensor:
        """(B, C, h, w). The autoencoder wraps, so a yaw is a roll of the latents, and each panorama is encoded once."""
        latents = cached_latents(self.network.autoencoder, batch.panoramas, self.cache)
        return torch.stack(list(map(self.network.autoencoder.rolled, latents, batch.rolls_px)))

    def scores(self, batch: JointBatch) -> Scores:
        network, weights = self.network, self.weights
        text, targets = self.read(batch)
        parse, match, scores = self.parse(text.features, text.mask, targets)

        objects = network.objects(parse, text)
        coin = torch.special.ndtr(seeded_noise((1,), [seed + 1 for seed in batch.seeds], self.device))
        forced, target = coin < self.true_box_probability, match.clamp_min(0)
        objects = objects._replace(
            category=torch.where(forced, targets.category.gather(1, target), objects.category),
            bfov=torch.where(forced[..., None], targets.bfov.take_along_dim(target[..., None], 1), objects.bfov),
            present=torch.where(forced, match >= 0, objects.present),
        )

        noised = network.flow.add_noise(self.latents(batch), batch.seeds)
        control = network.prepare(objects, network.config.height)
        velocity = network.velocity(noised.latents, noised.sigma, text, control, noised.conditioned)
        everywhere, in_boxes = diffusion_losses(velocity, noised.velocity, targets.bfov, targets.present)
        diffusion = everywhere + weights.object_region * in_boxes
        loss = (weights.parse * scores["parse_loss"] + weights.diffusion * diffusion).mean()
        return {"loss": loss, **scores, "global_loss": everywhere, "object_loss": in_boxes}

    def galleries(self, data: PanoCtrlData, count: int) -> dict[str, list[Example]]:
        return pictures(self.network, data, data.splits.validation[:count])
