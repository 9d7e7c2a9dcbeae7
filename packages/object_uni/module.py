"""Object-Uni's stages as a LightningModule."""

from typing import Any, Literal

import torch
from torch.nn import functional as F

from object_uni.evaluation.findings import pictures
from object_uni.evaluation.judge import SceneJudge, SceneJudgeConfig
from object_uni.losses import LossWeights, angle_errors, has_front, pose_loss
from object_uni.networks.model import ObjectUni, ObjectUniConfig
from object_uni.pipeline import ObjectUniPipeline
from object_uni.records import SceneRecord
from shared.networks.staged import Vocabulary
from shared.records.images import to_signed
from shared.report.page import Example
from shared.training.hardware import SpeedConfig
from shared.training.module import Scores, StageModule
from shared.training.optimizer import OptimizerConfig

Batch = dict[str, Any]


class ObjectUniModule(StageModule):
    """One stage of Object-Uni.

    Args:
        stage: What to train.
        network: The architecture.
        vocabulary: The categories, and the pieces of a tokenizer from scratch. They come from the data.
        optimizer: How the weights are updated.
        loss: The weights of the loss terms.
        speed: Caching and compilation.
        init_from: A model folder to start from.
    """

    def __init__(
        self,
        stage: Literal["autoencoder", "judge", "understanding", "generation", "novel_views"],
        network: ObjectUniConfig,
        vocabulary: Vocabulary,
        optimizer: OptimizerConfig,
        loss: LossWeights,
        speed: SpeedConfig,
        init_from: str | None = None,
    ) -> None:
        built = (SceneJudge, SceneJudgeConfig(network.image_px)) if stage == "judge" else (ObjectUni, network)
        super().__init__(built, vocabulary, stage, optimizer, init_from, speed)
        self.weights = loss

    def scores(self, batch: Batch) -> Scores:
        if self.stage == "autoencoder":
            return self.autoencoder_scores(batch)
        if self.stage == "judge":
            return self.network.scores(to_signed(batch["pixels"]), batch["layouts"], self.weights)
        return self._understanding_scores(batch) if self.stage == "understanding" else self._generation_scores(batch)

    def _understanding_scores(self, batch: Batch) -> Scores:
        """Eq. 3, on Image → Spatial Text + Orient and on Text + Pose → Spatial Text."""
        reading = self.network.reader(batch["prompts"], self.cache)
        text = F.cross_entropy(reading.token_logits, reading.token_ids, reduction="none")
        if reading.poses is None:
            return {"loss": self.global_mean(text), "text_loss": text}
        categories = [category for names in batch["categories"] for category in names]
        angles_deg, fronted = torch.cat(batch["angles_deg"]).to(self.device), has_front(categories, self.device)
        indices = torch.tensor([self.network.category_index(name) for name in categories], dtype=torch.long)
        pose = pose_loss(reading.poses, angles_deg, fronted, indices.to(self.device), self.weights)
        loss = self.global_mean(text) + self.weights.pose * self.global_mean(pose)
        if self.training:
            return {"loss": loss}
        errors = angle_errors(reading.poses.angles_deg(), angles_deg, fronted)
        return {"loss": loss, "text_loss": text, "pose_loss": pose, **errors}

    def _generation_scores(self, batch: Batch) -> Scores:
        """Text + Pose → Image and Image + Pose → Image. They differ in length, so each gets its own pass."""
        network, conditions = self.network, batch["conditions"]
        scores = {}
        for name, with_source in (("generation_loss", False), ("novel_view_loss", True)):
            if rows := [
                row for row, condition in enumerate(conditions) if (condition.source_pixels is not None) == with_source
            ]:
                latents = network.latents(batch["pixels"][rows], self.cache)
                noised = network.flow.add_noise(latents, [batch["seeds"][row] for row in rows])
                encoded = network.encode([conditions[row] for row in rows], self.cache)
                velocity = network.generator(noised.latents, noised.sigma, encoded, noised.conditioned)
                scores[name] = (velocity - noised.velocity).square().mean((1, 2, 3))
        return {"loss": torch.cat(list(scores.values())).mean(), **scores}

    def galleries(self, data: Any, count: int) -> dict[str, list[Example]]:
        return pictures(self.network, data, count)

    def predict_step(self, batch: list[SceneRecord]) -> list[SceneRecord]:
        return ObjectUniPipeline(self.network).estimate([record for record in batch if record.image])
