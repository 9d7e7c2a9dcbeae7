"""PanoCtrl's stages as a LightningModule."""

from typing import Any, Literal

import torch
from torch import Tensor

from panoctrl.evaluation.faed import Faed, FaedConfig
from panoctrl.evaluation.findings import pictures
from panoctrl.evaluation.judge import RoomJudge, RoomJudgeConfig
from panoctrl.losses import LossWeights, Targets, diffusion_losses, parse_loss, parse_quality
from panoctrl.networks.model import PanoCtrl, PanoCtrlConfig
from panoctrl.networks.parser import Parse
from panoctrl.networks.text import Text
from panoctrl.pipeline import PanoCtrlPipeline
from panoctrl.records import PanoRecord, bfov_tensor
from shared.backbones.flow import seeded_noise
from shared.networks.layers import padded
from shared.networks.staged import Vocabulary
from shared.records.images import to_signed
from shared.report.page import Example
from shared.training.hardware import SpeedConfig
from shared.training.module import Scores, StageModule
from shared.training.optimizer import OptimizerConfig

Batch = dict[str, Any]


class PanoCtrlModule(StageModule):
    """One stage of PanoCtrl.

    Args:
        stage: What to train.
        network: The architecture.
        vocabulary: The categories, which come from the data.
        optimizer: How the weights are updated.
        loss: The weights of the loss terms.
        speed: Caching and compilation.
        true_box_probability: How often the generator is given the true objects instead of the parsed ones. A caption
            fixes only a sector, so parsed boxes teach it to distrust boxes. 0 is the paper's fully predicted path.
        init_from: A model folder to start from.
    """

    def __init__(
        self,
        stage: Literal["autoencoder", "judge", "parser", "joint", "faed"],
        network: PanoCtrlConfig,
        vocabulary: Vocabulary,
        optimizer: OptimizerConfig,
        loss: LossWeights,
        speed: SpeedConfig,
        true_box_probability: float = 0.95,
        init_from: str | None = None,
    ) -> None:
        judges: dict[str, Any] = {"judge": (RoomJudge, RoomJudgeConfig()), "faed": (Faed, FaedConfig(network.height))}
        super().__init__(judges.get(stage, (PanoCtrl, network)), vocabulary, stage, optimizer, init_from, speed)
        self.weights, self.true_box_probability = loss, true_box_probability

    def scores(self, batch: Batch) -> Scores:
        if self.stage == "autoencoder":
            return self.autoencoder_scores(batch)
        if self.stage == "faed":
            return {"loss": (self.network(to_signed(batch["pixels"])) - to_signed(batch["pixels"])).abs().mean()}
        if self.stage == "judge":
            return self.network.scores(to_signed(batch["pixels"]), batch["objects"], batch["seeds"])
        return self._parser_scores(batch) if self.stage == "parser" else self._joint_scores(batch)

    def _read(self, batch: Batch) -> tuple[Text, Targets]:
        text = self.network.text([caption.text for caption in batch["captions"]], self.cache)
        categories, spans = [], []
        for objects, caption, offsets in zip(batch["objects"], batch["captions"], text.offsets, strict=True):
            categories.append(torch.tensor([self.network.category_index(thing.category) for thing in objects]).long())
            spans.append(torch.tensor([_token_span(span, offsets) for span in caption.spans]).long().reshape(-1, 2))
        bfov, present = padded([bfov_tensor(objects) for objects in batch["objects"]])
        return text, Targets(
            *(part.to(self.device) for part in (padded(categories)[0], bfov, padded(spans)[0], present))
        )

    def _parse(self, features: Tensor, mask: Tensor, targets: Targets) -> tuple[Parse, Tensor, Scores]:
        parse, by_token = self.network.parser(features, mask)
        loss, match = parse_loss(parse, targets, self.weights)
        scores = {"parse_loss": loss + parse_loss(by_token, targets, self.weights)[0]}
        return parse, match, scores if self.training else scores | parse_quality(parse, targets, match)

    def _parser_scores(self, batch: Batch) -> Scores:
        text, targets = self._read(batch)
        # Short and long prompts go apart, or padding would be most of the work.
        order = text.mask.sum(1).argsort()
        groups = [rows for rows in order.tensor_split([len(order) // 2, len(order) * 7 // 8]) if len(rows)]
        parts = [
            self._parse(text.features[r], text.mask[r], Targets(*(part[r] for part in targets)))[2] for r in groups
        ]
        scores = {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
        return {"loss": scores.pop("parse_loss").mean(), **scores}

    def _joint_scores(self, batch: Batch) -> Scores:
        network, weights = self.network, self.weights
        text, targets = self._read(batch)
        parse, match, scores = self._parse(text.features, text.mask, targets)

        objects = network.objects(parse, text)
        coin = torch.special.ndtr(seeded_noise((1,), [seed + 1 for seed in batch["seeds"]], self.device))
        forced, target = coin < self.true_box_probability, match.clamp_min(0)
        objects = objects._replace(
            category=torch.where(forced, targets.category.gather(1, target), objects.category),
            bfov=torch.where(forced[..., None], targets.bfov.take_along_dim(target[..., None], 1), objects.bfov),
            present=torch.where(forced, match >= 0, objects.present),
        )

        # The autoencoder wraps, so yawing a panorama is rolling its latents, and each is encoded only once.
        latents = self.cache(self._encode, batch["pixels"], self.device, network.autoencoder)
        latents = list(map(network.autoencoder.rolled, latents, batch["rolls_px"]))
        noised = network.flow.add_noise(torch.stack(latents), batch["seeds"])
        control = network.prepare(objects, batch["pixels"].shape[-2])
        velocity = network.velocity(noised.latents, noised.sigma, text, control, noised.conditioned)
        everywhere, in_boxes = diffusion_losses(velocity, noised.velocity, targets.bfov, targets.present)
        diffusion = everywhere + weights.object_region * in_boxes
        loss = (weights.parse * scores["parse_loss"] + weights.diffusion * diffusion).mean()
        return {"loss": loss, **scores, "global_loss": everywhere, "object_loss": in_boxes}

    def _encode(self, pixels: Tensor) -> Tensor:
        return self.network.autoencoder.encode(to_signed(pixels))

    def galleries(self, data: Any, count: int) -> dict[str, list[Example]]:
        return pictures(self.network, data, data.splits.validation[:count]) if self.stage in ("joint", "faed") else {}

    def predict_step(self, batch: list[PanoRecord]) -> list[PanoRecord]:
        return PanoCtrlPipeline(self.network).parse([record.caption for record in batch if record.caption])


def _token_span(characters: tuple[int, int] | None, offsets: list[tuple[int, int]]) -> tuple[int, int]:
    start, end = characters or (0, 0)
    tokens = [token for token, (first, last) in enumerate(offsets) if first < end and last > start]
    return (tokens[0], tokens[-1]) if tokens else (-1, -1)
