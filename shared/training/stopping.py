"""Signals: a stage that is told to stop saves first, on every rank at the same step."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.trainer.states import TrainerFn

from shared.training.checkpoints import StageCheckpoint
from shared.training.ranks import is_first_rank, say

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGINT", "SIGUSR1") if hasattr(signal, name)]


def _exit(number: int) -> NoReturn:
    """SIGUSR1 is SLURM's notice that the time limit is near."""
    if signal.Signals(number).name == "SIGUSR1" and "SLURM_JOB_ID" in os.environ and is_first_rank():
        subprocess.run(["scontrol", "requeue", os.environ["SLURM_JOB_ID"]], check=False)
    sys.exit(128 + number)


def _handle(handlers: dict[int, Any]) -> dict[int, Any]:
    """Returns those that were in place."""
    if threading.current_thread() is not threading.main_thread():
        return {}
    return {number: signal.signal(number, handler) for number, handler in handlers.items()}


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """For the time between stages, when there is nothing to save."""
    before = _handle({number: lambda number, _: _exit(number) for number in _SIGNALS if number != signal.SIGINT})
    try:
        yield
    finally:
        _handle(before)


def outlive_signals(_worker: int) -> None:
    """For a loader's worker. A scheduler signals every process, and a worker that died would end its rank unsaved."""
    if sys.platform != "linux":
        return

    def obey_only_the_parent() -> None:
        while signal.sigwaitinfo(_SIGNALS).si_pid != os.getppid():
            pass
        os._exit(0)

    signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    threading.Thread(target=obey_only_the_parent, daemon=True).start()


class SaveOnSignal(Callback):
    """On SIGTERM, SIGINT or SIGUSR1 to any rank: finish the step, save, and exit with 128 plus the signal's number."""

    def __init__(self) -> None:
        self._received = 0
        self._before: dict[int, Any] = {}

    def _note(self, number: int, _frame: Any) -> None:
        self._received = number
        if number == signal.SIGINT:  # a second Ctrl-C does not wait
            signal.signal(number, self._before[number])

    def _listen(self) -> None:
        self._before = self._before or _handle(dict.fromkeys(_SIGNALS, self._note))

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        # Lightning's handlers broadcast and save from wherever the signal finds them, and have no switch.
        trainer._signal_connector.register_signal_handlers = lambda: None  # type: ignore[method-assign]

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._listen()

    def _stop_if_told(self, trainer: Trainer) -> None:
        number = self._received
        if trainer.world_size > 1:
            received = torch.full((), number, device=trainer.strategy.root_device)
            torch.distributed.all_reduce(received, torch.distributed.ReduceOp.MAX)
            number = int(received)
        if not number:
            return
        for callback in trainer.checkpoint_callbacks:
            if isinstance(callback, StageCheckpoint):
                callback.save(trainer)
        name = signal.Signals(number).name
        say(f"\nStopped by {name}, and saved step {trainer.global_step}. The same command goes on from there.")
        trainer.strategy.barrier()
        _exit(number)

    def on_train_batch_end(self, trainer: Trainer, pl_module: Any, outputs: Any, batch: Any, batch_idx: int) -> None:
        if (batch_idx + 1) % trainer.accumulate_grad_batches == 0:
            self._stop_if_told(trainer)

    def on_validation_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        if trainer.state.fn == TrainerFn.FITTING:
            self._stop_if_told(trainer)

    def teardown(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if stage == "fit":
            self._stop_if_told(trainer)
        self.on_exception()

    def on_exception(self, *_: Any, **__: Any) -> None:
        _handle(self._before)
        self._received, self._before = 0, {}
