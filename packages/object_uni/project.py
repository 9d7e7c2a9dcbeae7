"""Object-Uni as the shared training code sees it."""

from object_uni.data.module import ObjectUniData
from object_uni.evaluation.findings import examine, score
from object_uni.module import ObjectUniModule
from shared.training.run import Project

PROJECT = Project("object_uni", "Object-Uni", ObjectUniModule, ObjectUniData, examine, score)
