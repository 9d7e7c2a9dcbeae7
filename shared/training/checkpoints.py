"""When and how a stage's checkpoint is written."""

from pathlib import Path
from typing import Any

import torch
from lightning import LightningModule, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.plugins.io import TorchCheckpointIO

from shared.records.files import replacing


class StageCheckpoint(ModelCheckpoint):
    """`last.ckpt` in the stage's folder, at least five times a stage.

    Args:
        every_n_train_steps: The most steps that a kill can cost.
    """

    def __init__(self, every_n_train_steps: int = 200) -> None:
        super().__init__(filename="last", every_n_train_steps=every_n_train_steps, enable_version_counter=False)

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        self.dirpath = trainer.default_root_dir
        self._every_n_train_steps = min(self._every_n_train_steps, max(trainer.max_steps // 5, 1))
        super().setup(trainer, pl_module, stage)
        if stage == "fit" and trainer.is_global_zero:
            for torn in Path(trainer.default_root_dir).glob(".*.last.ckpt"):  # left by a kill while saving
                torn.unlink()


class AtomicCheckpointIO(TorchCheckpointIO):
    """Lightning's own goes by way of the system's temporary folder, and a move from another disk is not atomic."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        with replacing(Path(path)) as scratch:
            torch.save(checkpoint, scratch)
