"""The processes of one run: who speaks, how many there must be, and how a fault in one ends them all."""

import os
import sys
import threading
import traceback
from contextlib import suppress
from typing import Any, Self

from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.plugins.environments import SLURMEnvironment, TorchElasticEnvironment
from lightning.pytorch.utilities import rank_zero_only
from torch import distributed

from shared.errors import InputError

_POLL_S, _LAST_WORDS_S = 0.5, 10


def is_first_rank() -> bool:
    """Also before the ranks have met."""
    return rank_zero_only.rank == 0 and os.environ.get("NODE_RANK", "0") == "0"  # type: ignore[attr-defined]


def say(message: str) -> None:
    if is_first_rank():
        print(message, file=sys.stderr, flush=True)


def check_process_count(trainer: Trainer) -> None:
    """Under a launcher Lightning starts no process, and would train on fewer devices than it was given, or twice."""
    wanted = trainer.num_nodes * trainer.num_devices
    if TorchElasticEnvironment.detect():
        started, advice = int(os.environ["WORLD_SIZE"]), f"torchrun --nproc-per-node={trainer.num_devices}"
    elif SLURMEnvironment.detect():
        started, advice = int(os.environ["SLURM_NTASKS"]), f"srun and #SBATCH --ntasks-per-node={trainer.num_devices}"
    else:
        return
    if started != wanted:
        raise InputError(
            f"this job has {started} task(s), but {trainer.num_nodes} node(s) of {trainer.num_devices} device(s) need "
            f"{wanted}: start one for each device, with {advice}, or set --strategy, --trainer.devices and "
            "--trainer.num_nodes to match"
        )


class Watchdog(Callback):
    """Within it, a fault on one rank is told once and ends every rank, even one that waits in a collective."""

    def __init__(self) -> None:
        self._done = threading.Event()
        self._own_store: Any = None

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, _kind: Any, error: BaseException | None, _trace: Any) -> None:
        if error:
            self._end(error)
        self.release()

    def release(self) -> None:
        """From here on, each rank may end when it likes."""
        if not self._done.is_set():
            self._done.set()
            if self._store():
                distributed.barrier()  # the first rank holds the store, so it must not leave while others watch

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        # The main thread may block the shared connection. Were the watcher to open its own after the first rank had
        # died, it would go on trying.
        if self._own_store is None and (store := self._store()):
            self._own_store = store.clone()

    def on_exception(self, trainer: Trainer, pl_module: LightningModule, exception: BaseException) -> None:
        self._end(exception)  # before Lightning's teardown, which may wait for the other ranks

    @staticmethod
    def _store() -> Any:
        world: Any = distributed.group.WORLD
        return world.get_group_store() if distributed.is_initialized() and world.size() > 1 else None

    def _watch(self) -> None:
        with suppress(distributed.DistError):  # the first rank has died
            while not self._done.wait(_POLL_S):
                store = self._own_store or self._store()
                if store and store.check(["fault/told"]):
                    break
        if not self._done.is_set():
            os._exit(1)

    def _end(self, error: BaseException) -> None:
        if self._done.is_set() or isinstance(error, KeyboardInterrupt | SystemExit) or not (store := self._store()):
            self._done.set()
            return
        with suppress(distributed.DistError):
            if store.add("fault/ranks", 1) > 1:
                self._done.wait(_LAST_WORDS_S)  # a launcher kills all ranks once one has gone
            else:
                plain = isinstance(error, InputError | OSError)
                told = f"{error}\n" if plain else "".join(traceback.format_exception(error))
                print(f"\nerror on rank {distributed.get_rank()}: {told}", end="", file=sys.stderr, flush=True)
                store.set("fault/told", "")
        os._exit(1)
