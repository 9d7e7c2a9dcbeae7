"""`fit`, `validate`, `test` and `predict`, and what every training command sets up around itself."""

import errno
import json
import logging
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from os.path import normpath, relpath
from pathlib import Path
from typing import Any

from shared.errors import InputError
from shared.records.files import write_records
from shared.training.arguments import Argument, last_given, read_arguments
from shared.training.checkpoints import CHECKPOINT, MODEL
from shared.training.cli import StageCLI
from shared.training.fitting import Fitting, start_of, vocabulary_of
from shared.training.project import Project
from shared.training.ranks import Watchdog, say
from shared.training.stage_folder import CONFIG, StageFolder, claimed
from shared.training.stopping import exiting_on_signals

CHECKS = "checked.json"
# Lightning's advice where it does not apply: frozen parts are in eval mode on purpose, a CPU run has no cores to spare
# for loader workers, and the sample stream resumes exactly.
_NEEDLESS_WARNINGS = (
    r".*module\(s\) in eval mode",
    r".*does not have many workers",
    r".*resuming from a checkpoint that ended before the epoch",
    r".*LeafSpec",
    r"The number of training batches",
    r"You have overridden `transfer_batch_to_device`",
    r"Mismatch dtype between input and weight",
    r"`broadcast_buffers` is deprecated",  # its new name is too new to require
    r".*nn\.functional\.all_reduce is deprecated",  # its successor is private
    r"Total length of `DataLoader` across ranks is zero",
)


@contextmanager
def as_the_program() -> Iterator[Watchdog]:
    """Settings for the whole process, while a training command is what it runs."""
    show_fault = threading.excepthook

    def unless_the_disk_is_full(fault: Any) -> None:
        """A logger's thread hands that to the main one too."""
        if getattr(fault.exc_value, "errno", None) not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            show_fault(fault)

    for name in ("lightning.pytorch.utilities.rank_zero", "lightning.fabric.utilities.seed"):
        logging.getLogger(name).setLevel(logging.WARNING)
    threading.excepthook = unless_the_disk_is_full
    try:
        with warnings.catch_warnings(), exiting_on_signals(), Watchdog() as watchdog:
            for message in _NEEDLESS_WARNINGS:
                warnings.filterwarnings("ignore", message)
            yield watchdog
    finally:
        threading.excepthook = show_fault


def _where_it_lies_now(saved: Argument) -> Argument:
    """A stage's own config.yaml describes the folder that it lies in, even if the run has been moved or copied."""
    was = saved.get("trainer.default_root_dir")
    if not (saved.file and saved.file.name == CONFIG and was):
        return saved
    if not any(saved.file.with_name(name).exists() for name in (CHECKPOINT, MODEL)):
        return saved
    was, now = Path(was), saved.file.absolute().parent

    def moved(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: moved(part, name) for name, part in value.items()}
        if isinstance(value, list):
            return [moved(part, key) for part in value]
        if not isinstance(value, str) or key not in (*read, *written):
            return value
        path = Path(normpath(now / relpath(value, was)))
        in_the_run = Path(value).is_relative_to(was.parent)
        if key in written:
            return str(path) if in_the_run else value
        return str(path) if path.exists() and (in_the_run or not Path(value).exists()) else value

    read, written = ("init_from", "manifests"), ("default_root_dir", "folder", "cache_folder", "checks_file")
    return saved if was.resolve() == now.resolve() else Argument(saved.flag, moved(saved.value), saved.file)


def _fit(cli: StageCLI, watchdog: Watchdog) -> None:
    if cli.config.trainer.fast_dev_run:
        cli.build(watchdog)
        cli.trainer.fit(cli.model, cli.datamodule)
        return
    advice = "choose another --trainer.default_root_dir"
    with claimed(cli.folder):
        cli.config.data.checks_file = cli.config.data.checks_file or str(cli.folder / CHECKS)
        cli.build_data()
        fitting = Fitting(cli)
        fitting.check(advice)
        fitting.refuse_another_start(advice)
        if fitting.adjustments and not fitting.has_steps_left:
            changes = "; ".join(fitting.adjustments.values())
            raise InputError(f"{changes}, but no step is left to use that: raise --trainer.max_steps, or {advice}")
        if fitting.is_finished:
            say(f"Already finished: {cli.folder}. A larger --trainer.max_steps trains it further.")
        else:
            fitting.run(watchdog)


def _build_trained(cli: StageCLI, watchdog: Watchdog) -> Path | None:
    """With the weights that are named, or else the stage's own. Returns a checkpoint that is yet to be loaded."""
    folder, stage = StageFolder(cli.folder, cli.config.ckpt_path), cli.stage_class.stage
    named = last_given([it for it in cli.arguments if it.flag != "--config"], "model.init_from")
    if cli.config.ckpt_path or (not named and not folder.finished and folder.checkpoint):
        if folder.checkpoint is None:
            raise InputError(f"{folder.path} holds no checkpoint")
        say(f"Using {folder.checkpoint}")
        cli.build(watchdog, vocabulary=vocabulary_of(cli, folder.resumable))
        return folder.checkpoint
    if not named and folder.model.exists():
        cli.config.model.init_from = str(folder.model)
    model = start_of(cli)
    if model is None or stage not in model.trained_stages:
        raise InputError(
            f"there are no trained weights of the {stage} stage in {model.path if named and model else folder.path}: "
            "run fit first, or name some with --model.init_from or --ckpt_path"
        )
    say(f"Using {model.path}")
    cli.build(watchdog, vocabulary=model.vocabulary)
    return None


def run_command(project: Project, command: str, args: list[str]) -> None:
    with as_the_program() as watchdog:
        cli = StageCLI(project, list(map(_where_it_lies_now, read_arguments(args))))
        with redirect_stdout(sys.stderr):
            if command == "fit":
                _fit(cli, watchdog)
                return
            checkpoint = _build_trained(cli, watchdog)
            options = {"return_predictions": True} if command == "predict" else {"verbose": cli.config.verbose}
            run = getattr(cli.trainer, command)
            results = run(cli.model, datamodule=cli.datamodule, ckpt_path=checkpoint, weights_only=True, **options)
    if cli.trainer.is_global_zero and command == "predict":
        write_records(record for batch in results for record in batch)
    elif cli.trainer.is_global_zero:
        print(json.dumps(cli.model.latest))
