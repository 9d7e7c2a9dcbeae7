"""One progress bar for a stage."""

from typing import Any

from lightning import LightningModule, Trainer
from lightning.pytorch.callbacks import ProgressBar
from tqdm import tqdm


class StageProgressBar(ProgressBar):
    """Counts optimiser steps on standard error, from where a resumed stage left off."""

    def __init__(self) -> None:
        super().__init__()
        self._hidden = False
        self._bar: Any = None

    def disable(self) -> None:
        self._hidden = True

    def enable(self) -> None:
        self._hidden = False

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._bar = tqdm(
            desc=str(pl_module.stage),
            total=trainer.max_steps,
            initial=trainer.global_step,
            unit="step",
            mininterval=1,
            disable=self._hidden,
        )

    def on_train_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        self._bar.set_postfix(trainer.progress_bar_metrics, refresh=False)
        self._bar.update(trainer.global_step - self._bar.n)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._bar.set_postfix(trainer.progress_bar_metrics, refresh=False)
        self._bar.close()
