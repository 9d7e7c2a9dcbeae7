"""LightningCLI for a stage."""

import logging
import sys
import warnings
from argparse import SUPPRESS
from collections.abc import Iterable
from contextlib import redirect_stdout
from typing import Any

from jsonargparse import ArgumentError, set_parsing_settings
from lightning import Trainer
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI
from lightning.pytorch.strategies import ModelParallelStrategy
from omegaconf.errors import OmegaConfBaseException

from shared.errors import InputError
from shared.records.files import write_records
from shared.training.arguments import Argument, import_class, last_given, read_arguments, settings_of
from shared.training.data import StageData
from shared.training.hardware import fastest_precision
from shared.training.module import StageModule
from shared.training.project import Project

# Lightning's advice where it does not apply: frozen parts are in eval mode on purpose, a CPU run has no cores to spare
# for loader workers, and the sample stream resumes exactly.
_NEEDLESS_WARNINGS = (
    r".*module\(s\) in eval mode",
    r".*does not have many workers",
    r".*resuming from a checkpoint that ended before the epoch",
    r"Checkpoint directory .* exists and is not empty",
    r".*not in the checkpoint",
    r".*LeafSpec",
    r"LightningCLI's args parameter is intended",
    r"The number of training batches",
    r"You have overridden `transfer_batch_to_device`",
    r"Mismatch dtype between input and weight",
)


class StageCLI(LightningCLI):
    """Parses a stage's arguments. Nothing is built until it is asked for.

    A setting that only other stages take is passed over, since `train` gives its flags to all. `others` are such
    stages' classes beyond the project's own.
    """

    def __init__(self, project: Project, args: list[str], others: Iterable[type] = ()) -> None:
        # "omegaconf+" resolves interpolations after the last override, so no dependent value goes stale.
        set_parsing_settings(omegaconf_absolute_to_relative_paths=True)
        for message in _NEEDLESS_WARNINGS:
            warnings.filterwarnings("ignore", message)
        logging.getLogger("lightning.pytorch.utilities.rank_zero").setLevel(logging.WARNING)
        logging.getLogger("lightning.fabric.utilities.seed").setLevel(logging.WARNING)
        self.arguments = read_arguments(args)
        self.stage_class, self.data_class = chosen_classes(project, self.arguments)
        others, unused = [*others, *project.stages], set()
        for group, chosen in (("model", self.stage_class), ("data", self.data_class)):
            alike = [it for it in others if issubclass(it, StageModule) == (group == "model")]
            unused |= {f"{group}.{name}" for name in settings_of(alike) - settings_of([chosen])}
        super().__init__(
            self.stage_class,
            self.data_class,
            args=[str(kept) for argument in self.arguments if (kept := argument.without(unused))],
            run=False,
            trainer_defaults={"precision": fastest_precision()},
            parser_kwargs={"parser_mode": "omegaconf+"},
            save_config_callback=None,
            auto_configure_optimizers=False,
            load_from_checkpoint_support=False,
        )

    def init_parser(self, **settings: Any) -> LightningArgumentParser:
        return super().init_parser(**settings, allow_abbrev=False, exit_on_error=False)

    def parse_arguments(self, parser: LightningArgumentParser, args: Any) -> None:
        """A mistake gives one line. jsonargparse would print pages of usage before the cause."""
        try:
            super().parse_arguments(parser, args)
        except (ArgumentError, OmegaConfBaseException) as error:
            raise InputError(f"{' '.join(str(error).split())} (see fit --help)") from error

    def add_core_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        """Each class gets its group, and is built by `build`: the model's vocabulary is known only then."""
        parser.add_lightning_class_args(self.trainer_class, "trainer")
        parser.set_defaults({f"trainer.{name}": value for name, value in self.trainer_defaults.items()})
        for group, chosen in (("model", self.stage_class), ("data", self.data_class)):
            parser.add_class_arguments(chosen, group, skip={"vocabulary"}, instantiate=False, fail_untyped=False)
            parser.add_argument(f"--{group}.class_path", type=str | None, help=f"A subclass. Short: --{group}=PATH")
        parser.add_argument("--model.stage", type=str, default=self.stage_class.stage, help="Each has its own --help.")
        parser.add_argument("--ckpt_path", type=str | None, help="Default: the stage folder's own checkpoint.")
        parser.add_argument("--verbose", type=bool, default=True, help="Print the scores of validate and test.")
        parser.add_argument("--weights_only", type=bool | None, help=SUPPRESS)  # checkpoints always load so

    def instantiate_classes(self) -> None:
        """Left to `build`."""

    def _settings(self, group: str) -> dict[str, Any]:
        settings = self.parser.instantiate(self.config)[group]
        return {name: value for name, value in vars(settings).items() if name not in ("class_path", "stage")}

    def build_data(self) -> StageData:
        """The data module alone, which is cheap, and tells whether the stage can train."""
        self.datamodule = self.data_class(**self._settings("data"))
        self.datamodule.serve(self.stage_class.samples)
        return self.datamodule

    def build(self) -> None:
        """Makes `model`, `datamodule` and `trainer`."""
        data = self.datamodule if hasattr(self, "datamodule") else self.build_data()
        vocabulary = data.vocabulary
        self._set_seed()
        self.model = self.stage_class(vocabulary=vocabulary, **self._settings("model"))
        self.trainer = trainer = Trainer(**self._settings("trainer"))
        strategy = trainer.strategy
        # Left alone, Lightning would shard across nodes only.
        if isinstance(strategy, ModelParallelStrategy) and strategy._data_parallel_size == "auto":
            strategy._data_parallel_size = trainer.num_nodes * trainer.num_devices


def chosen_classes(project: Project, arguments: list[Argument]) -> tuple[type[StageModule], type[StageData]]:
    stage, module, data = (last_given(arguments, key) for key in ("model.stage", "model.class_path", "data.class_path"))
    if not stage and not module:
        if not any(argument.flag in ("-h", "--help") for argument in arguments):
            raise InputError("name the stage: --config with a stage's config.yaml, --model.stage or --model=CLASS")
        stage = max(project.stages, key=lambda it: (not it.apart, len(settings_of([it])))).stage
    stage_class = import_class(module, StageModule) if module else project.stage(stage)
    if stage and stage_class.stage != stage:
        raise InputError(f"{module} is for the {stage_class.stage} stage, and these settings are for {stage}")
    return stage_class, import_class(data, project.data) if data else project.data


def run_command(project: Project, command: str, args: list[str]) -> None:
    """`fit`, `validate`, `test` or `predict`."""
    cli = StageCLI(project, args)
    with redirect_stdout(sys.stderr):
        cli.build()
        results = getattr(cli.trainer, command)(cli.model, datamodule=cli.datamodule, ckpt_path=cli.config.ckpt_path)
    if command == "predict" and cli.trainer.is_global_zero:
        write_records(record for batch in results for record in batch)
