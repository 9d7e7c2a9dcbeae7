"""What the stages of the Object-Uni network have in common."""

from typing import Any

from object_uni.evaluation import findings
from object_uni.networks.model import ObjectUni, ObjectUniConfig
from object_uni.pipeline import ObjectUniPipeline
from object_uni.records import SceneRecord
from shared.training.module import StageModule


class ObjectUniStage(StageModule):
    """One stage of Object-Uni.

    Args:
        network: The architecture.
    """

    network_class = ObjectUni
    examine = staticmethod(findings.examine)
    score = staticmethod(findings.score_generator)

    def __init__(self, network: ObjectUniConfig, **kwargs: Any) -> None:
        super().__init__(network, **kwargs)


class ReadingStage(ObjectUniStage):
    """A stage that runs the language model."""

    def predict_step(self, batch: list[SceneRecord]) -> list[SceneRecord]:
        return ObjectUniPipeline(self.network).estimate([record for record in batch if record.image])
