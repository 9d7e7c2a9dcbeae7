"""When a stage's checkpoint and model are written."""

from pathlib import Path
from typing import Any

from lightning import LightningModule, Trainer
from lightning.pytorch.callbacks import Checkpoint
from lightning.pytorch.plugins.io import TorchCheckpointIO

from shared.errors import InputError
from shared.training import checkpoint_files

CHECKPOINT, MODEL = "last.ckpt", "model"


def refuse_to_overwrite(folder: Path, checkpoint: str | Path | None) -> None:
    """What a folder holds may be replaced only by training on from a checkpoint of its own."""
    held = [name for name in (MODEL, CHECKPOINT) if (folder / name).exists()]
    if held and not (checkpoint and Path(checkpoint).resolve().is_relative_to(folder.resolve())):
        raise InputError(
            f"{folder / held[0]} would be replaced by weights that do not come from it; "
            "choose another --trainer.default_root_dir"
        )


class StageCheckpoint(Checkpoint):
    """`last.ckpt` in the trainer's `default_root_dir`, at least five times a stage, and `model/` there at the end.

    Args:
        every_n_train_steps: The most steps that a kill can cost.
    """

    def __init__(self, every_n_train_steps: int = 200) -> None:
        if every_n_train_steps < 1:
            raise InputError(f"every_n_train_steps must be at least 1, not {every_n_train_steps}")
        self.every_n_train_steps = every_n_train_steps
        self._saved_step = -1

    def save(self, trainer: Trainer) -> None:
        if trainer.global_step != self._saved_step and not trainer.fast_dev_run:  # type: ignore[attr-defined]
            trainer.save_checkpoint(Path(trainer.default_root_dir, CHECKPOINT), weights_only=False)
            self._saved_step = trainer.global_step

    def on_fit_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if not trainer.fast_dev_run and self._saved_step < 0:  # type: ignore[attr-defined]
            refuse_to_overwrite(Path(trainer.default_root_dir), trainer.ckpt_path)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._saved_step = trainer.global_step

    def on_train_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        fifth = max(trainer.max_steps // 5, 1) if trainer.max_steps > 0 else self.every_n_train_steps
        if trainer.global_step % min(self.every_n_train_steps, fifth) == 0:
            self.save(trainer)

    def on_fit_end(self, trainer: Trainer, pl_module: Any) -> None:
        if not trainer.fast_dev_run:  # type: ignore[attr-defined]
            self.save(trainer)
            pl_module.save_model(Path(trainer.default_root_dir, MODEL))
            trainer.strategy.barrier()


class AtomicCheckpointIO(TorchCheckpointIO):
    """Lightning's own goes by way of the system's temporary folder, and a move from another disk is not atomic.

    This one also reads what FSDP wrote, and notices damage.
    """

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        checkpoint_files.write_file(checkpoint, Path(path))

    def load_checkpoint(self, path: Any, *_: Any, **__: Any) -> dict[str, Any]:
        return checkpoint_files.read(Path(path))


def as_in_mid_stream(loop: dict[str, Any], step: int, batches_per_step: int) -> None:
    """Rewrite a checkpoint's fit loop as if it had been saved just after this step, with more to come.

    A stage is one epoch. Once Lightning has seen its last batch, it would not take a larger `max_steps`.
    """
    batches = step * batches_per_step
    for span in ("total", "current"):
        loop["epoch_progress"][span] = {"ready": 1, "started": 1, "processed": 0, "completed": 0}
        counts = dict.fromkeys(("ready", "started", "processed"), batches) | {"completed": batches - 1}
        loop["epoch_loop.batch_progress"][span] = counts
        loop["epoch_loop.val_loop.batch_progress"][span] = dict.fromkeys(counts, 0)
    for progress in ("epoch_loop.batch_progress", "epoch_loop.val_loop.batch_progress"):
        loop[progress]["is_last_batch"] = False
    loop["epoch_loop.state_dict"]["_batches_that_stepped"] = step - 1
