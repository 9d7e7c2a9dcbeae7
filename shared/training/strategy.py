"""FSDP2 as a Lightning strategy."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lightning.pytorch.strategies import ModelParallelStrategy, Strategy
from torch.optim import Optimizer

from shared.storage.folders import scratch_for
from shared.training import checkpoint_files
from shared.training.sharding import copy_into


class ShardedStrategy(ModelParallelStrategy):
    """Shards over all devices. Each rank writes and reads only its own part of a checkpoint.

    Lightning's own checkpoints are either gathered on one rank, or must hold the frozen weights too.
    """

    restore_checkpoint_after_setup = False
    lightning_restore_optimizer = True

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(tensor_parallel_size=1, **kwargs)

    def setup_environment(self) -> None:
        self._data_parallel_size = self.num_nodes * self.num_processes
        super().setup_environment()

    def lightning_module_state_dict(self) -> dict[str, Any]:
        return Strategy.lightning_module_state_dict(self)

    def optimizer_state(self, optimizer: Optimizer) -> dict[str, Any]:
        return Strategy.optimizer_state(self, optimizer)

    def save_checkpoint(self, checkpoint: dict[str, Any], filepath: Any, storage_options: Any = None) -> None:
        checkpoint_files.write_shards(checkpoint, *self.broadcast((Path(filepath), scratch_for(Path(filepath)))))

    def load_checkpoint(self, checkpoint_path: Any, weights_only: bool | None = None) -> dict[str, Any]:
        return checkpoint_files.read(Path(checkpoint_path), self.device_mesh["data_parallel"])

    def load_model_state_dict(self, checkpoint: Mapping[str, Any], strict: bool = True) -> None:
        assert self.lightning_module is not None
        copy_into(self.lightning_module, checkpoint["state_dict"])

    def load_optimizer_state_dict(self, checkpoint: Mapping[str, Any]) -> None:
        Strategy.load_optimizer_state_dict(self, checkpoint)
