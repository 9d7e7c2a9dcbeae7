"""Object-Uni's training stages, each a LightningModule."""

from object_uni.stages.autoencoder import AutoencoderStage
from object_uni.stages.generation import GenerationStage
from object_uni.stages.judge import JudgeStage
from object_uni.stages.novel_views import NovelViewsStage
from object_uni.stages.understanding import UnderstandingStage

__all__ = ["AutoencoderStage", "GenerationStage", "JudgeStage", "NovelViewsStage", "UnderstandingStage"]
