"""PanoCtrl's training stages, each a LightningModule."""

from panoctrl.stages.autoencoder import AutoencoderStage
from panoctrl.stages.faed import FaedStage
from panoctrl.stages.joint import JointStage
from panoctrl.stages.judge import JudgeStage
from panoctrl.stages.parser import ParserStage

__all__ = ["AutoencoderStage", "FaedStage", "JointStage", "JudgeStage", "ParserStage"]
