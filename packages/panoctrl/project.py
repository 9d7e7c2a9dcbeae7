"""PanoCtrl as the shared training code sees it."""

from panoctrl.data.module import PanoCtrlData
from panoctrl.stages import AutoencoderStage, FaedStage, JointStage, JudgeStage, ParserStage
from shared.training.project import Project

PROJECT = Project(
    "panoctrl", "PanoCtrl", (AutoencoderStage, JudgeStage, ParserStage, JointStage, FaedStage), PanoCtrlData
)
