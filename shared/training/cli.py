"""LightningCLI for a stage."""

import logging
import sys
import warnings
from contextlib import redirect_stdout
from typing import Any

from jsonargparse import ArgumentError, ArgumentParser, set_parsing_settings
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI
from lightning.pytorch.strategies import ModelParallelStrategy
from omegaconf.errors import OmegaConfBaseException

from shared.errors import InputError
from shared.records.files import write_records
from shared.training.data import StageData
from shared.training.hardware import fastest_precision
from shared.training.module import StageModule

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
    """`fit`, `validate`, `test` and `predict`. With `run=False` it only parses, until `build` is called."""

    def __init__(self, module: type[StageModule], data: type[StageData], args: list[str], run: bool = True) -> None:
        # "omegaconf+" resolves interpolations after the last override, so no dependent value goes stale.
        set_parsing_settings(omegaconf_absolute_to_relative_paths=True)
        for message in _NEEDLESS_WARNINGS:
            warnings.filterwarnings("ignore", message)
        logging.getLogger("lightning.pytorch.utilities.rank_zero").setLevel(logging.WARNING)
        logging.getLogger("lightning.fabric.utilities.seed").setLevel(logging.WARNING)
        self._deferred = not run
        self._predictions: list[Any] = []
        with redirect_stdout(sys.stdout if {"-h", "--help", "--print_config"} & set(args) else sys.stderr):
            super().__init__(
                module,
                data,
                args=args,
                run=run,
                trainer_defaults={"precision": fastest_precision()},
                parser_kwargs={"parser_mode": "omegaconf+"},
                save_config_kwargs={"overwrite": True},
                auto_configure_optimizers=False,
            )
        write_records(self._predictions)

    def init_parser(self, **settings: Any) -> LightningArgumentParser:
        return super().init_parser(**settings, allow_abbrev=False, exit_on_error=False)

    def parse_arguments(self, parser: LightningArgumentParser, args: Any) -> None:
        """A mistake gives one line. jsonargparse would print pages of usage before the cause."""
        try:
            super().parse_arguments(parser, args)
        except (ArgumentError, OmegaConfBaseException) as error:
            raise InputError(f"{' '.join(str(error).split())} (see fit --help)") from error

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.link_arguments("model.stage", "data.stage")
        parser.link_arguments("data.vocabulary", "model.vocabulary", apply_on="instantiate")

    def instantiate_classes(self) -> None:
        if not self._deferred:
            super().instantiate_classes()

    def _instantiate_trainer(self, config: dict[str, Any], callbacks: list[Any]) -> Any:
        trainer = super()._instantiate_trainer(config, callbacks)
        strategy = trainer.strategy
        # Left alone, Lightning would shard across nodes only.
        if isinstance(strategy, ModelParallelStrategy) and strategy._data_parallel_size == "auto":
            strategy._data_parallel_size = trainer.num_nodes * trainer.num_devices
        return trainer

    def build_data(self) -> StageData:
        """The data module alone, which is cheap, and tells whether the stage can train."""
        assert self.datamodule_class is not None
        parser = ArgumentParser()
        parser.add_class_arguments(self.datamodule_class, "data")
        return parser.instantiate(parser.parse_object({"data": self.config.data.as_dict()})).data

    def build(self) -> None:
        self._set_seed()
        super().instantiate_classes()

    def predict(self, **arguments: Any) -> None:
        batches = self.trainer.predict(**arguments) or []
        if self.trainer.is_global_zero:
            self._predictions = [record for batch in batches for record in batch]
