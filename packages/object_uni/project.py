"""Object-Uni as the shared training code sees it."""

from object_uni.data.module import ObjectUniData
from object_uni.stages import AutoencoderStage, GenerationStage, JudgeStage, NovelViewsStage, UnderstandingStage
from shared.training.project import Project

_STAGES = (AutoencoderStage, JudgeStage, UnderstandingStage, GenerationStage, NovelViewsStage)
PROJECT = Project("object_uni", "Object-Uni", _STAGES, ObjectUniData)
