"""What a model package hands to the training commands."""

from dataclasses import dataclass

from shared.errors import InputError
from shared.training.data import StageData
from shared.training.module import StageModule


@dataclass(frozen=True)
class Project:
    package: str
    title: str
    stages: tuple[type[StageModule], ...]
    data: type[StageData]

    def stage(self, name: str) -> type[StageModule]:
        stages = {module.stage: module for module in self.stages}
        if name not in stages:
            raise InputError(f"model.stage must be one of {', '.join(stages)}. Got value: {name}")
        return stages[name]
