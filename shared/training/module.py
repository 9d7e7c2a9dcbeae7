"""The LightningModule that both models extend: one stage of one network."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import torch
from lightning import LightningModule
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor
from torch.distributed.fsdp import FSDPModule
from torch.distributed.nn.functional import all_reduce
from torchmetrics import MeanMetric

from shared.backbones.blocks import compile_blocks
from shared.errors import InputError
from shared.evaluation.tables import Evaluation
from shared.networks.staged import StagedNetwork, Vocabulary
from shared.report.page import Example, Findings
from shared.storage.cache import Cache
from shared.training.hardware import SpeedConfig, tune_for_cpu
from shared.training.optimizer import OptimizerConfig, build_optimizer, rate_factor
from shared.training.samples import Batch, Samples
from shared.training.sharding import gathered_on_host, shard, touching_gathered_weights, train_in_float32

# Named results of a batch. `loss` is a scalar; the others hold one value for each sample, object or token.
Scores = dict[str, Tensor]


class StageModule(LightningModule):
    """Freezes all but the stage's weights, logs the scores, and ends by writing `model/`.

    Args:
        vocabulary: The categories, and the pieces of a tokenizer from scratch. They come from the data.
        optimizer: How the weights are updated.
        speed: Caching and compilation.
        init_from: A model folder to start from.
    """

    stage: ClassVar[str]
    network_class: ClassVar[type[StagedNetwork]]
    parts: ClassVar[tuple[str, ...] | None] = None  # of the network, if the stage does not run them all
    samples: ClassVar[type[Samples]]
    apart: ClassVar[bool] = False  # it neither starts from the model nor becomes part of it

    def __init__(
        self,
        network: Any,
        vocabulary: Vocabulary,
        optimizer: OptimizerConfig = OptimizerConfig(),  # noqa: B008
        speed: SpeedConfig = SpeedConfig(),  # noqa: B008
        init_from: str | None = None,
    ) -> None:
        super().__init__()
        built = self.network_class.load(init_from, network) if init_from else self.network_class(network, vocabulary)
        self.network: Any = built
        self.optimizer_config = optimizer
        self.cache = Cache(speed.cache_folder, speed.cache_gib)
        if speed.compile:
            compile_blocks(self.network.diffusion_blocks())
        self.history: dict[str, list[tuple[int, float]]] = defaultdict(list)
        self.latest: dict[str, float] = {}
        self._means: dict[str, MeanMetric] = defaultdict(partial(MeanMetric, sync_on_compute=False))
        self.strict_loading = False  # checkpoints hold only the stored weights, which on_load_checkpoint checks

        self.requires_grad_(False)
        for weight in self.network.stage_parameters(self.stage):
            weight.requires_grad_(True)
        # A module trains if it holds a trainable weight, and one with no weights follows its parent.
        for module in self.network.modules():
            if weights := list(module.parameters()):
                module.train(any(weight.requires_grad for weight in weights))

    def scores(self, batch: Any) -> Scores:
        raise NotImplementedError

    def galleries(self, data: Any, count: int) -> dict[str, list[Example]]:
        """What the network makes of this many validation records."""
        return {}

    @classmethod
    def needless(cls, settings: Any) -> str | None:
        """Why `train` skips this stage, given the `model` settings."""
        return None

    @staticmethod
    def examine(model: Path, data: Any, judge_folder: Path | None) -> Findings:
        """Scores and pictures for the report of a run that ends with this stage."""
        return Findings()

    @staticmethod
    def score(model: Path, data: Any, judge_folder: Path | None) -> Evaluation:
        """The row of an ablation table that ends with this stage."""
        raise InputError("an ablation must end with a stage of the model itself")

    def sample_pictures(self, count: int) -> dict[str, list[Example]]:
        self._mark_trained()
        return self.galleries(self.trainer.datamodule, count)  # type: ignore[attr-defined]

    def over_ranks(self, values: Tensor) -> Tensor:
        """Their differentiable mean, while training on several."""
        if not (self.training and torch.distributed.is_initialized()):
            return values
        return all_reduce(values) / torch.distributed.get_world_size()

    def global_mean(self, values: Tensor) -> Tensor:
        """The mean over objects or tokens, of which ranks hold different numbers. With none it is 0."""
        return values.sum() / self.over_ranks(values.new_tensor(values.numel())).clamp_min(1e-6)

    def configure_model(self) -> None:
        if self.device_mesh is None:
            train_in_float32(self)
        elif not isinstance(self, FSDPModule):
            mesh, bf16 = self.device_mesh["data_parallel"], self.trainer.precision == "bf16-mixed"
            shard(self, ("_scores", "sample_pictures"), self.network.blocks(), mesh, bf16)

    def _scores(self, batch: Any) -> Scores:
        scores = self.scores(batch)
        if self.training and self.device_mesh is not None:
            scores["loss"] = touching_gathered_weights(scores["loss"], self)
        return scores

    def setup(self, stage: str) -> None:
        if self.trainer.strategy.root_device.type == "cpu":
            tune_for_cpu()
        if self.trainer.precision == "bf16-mixed" and not isinstance(self, FSDPModule):
            self.network.keep_frozen_matrices_in_bf16()

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        """Only the stacked tensors move. Lightning would walk through every record and caption."""
        return batch.to(device) if isinstance(batch, Batch) else batch

    def training_step(self, batch: Any) -> Tensor:
        # Dropout then follows from the samples alone, so a resumed run repeats an unbroken one.
        torch.manual_seed(batch.seeds[0])
        loss = self._scores(batch)["loss"]
        value = loss.item()
        if not torch.isfinite(loss):
            raise InputError(f"the loss is {value} at step {self.global_step}, on {', '.join(batch.origins)}")
        self.log("train/loss", value, prog_bar=True)
        self.history["train/loss"].append((self.global_step + 1, value))
        return loss

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        # On one device as on many, a weight that the batch did not use takes a step with gradient 0.
        for weight in self.parameters():
            if weight.requires_grad and weight.grad is None:
                weight.grad = torch.zeros_like(weight)

    def _accumulate(self, batch: Any, prefixes: list[str]) -> None:
        for name, values in self._scores(batch).items():
            if values.numel():
                for prefix in prefixes:
                    weight = len(batch.origins) if values.ndim == 0 else 1
                    self._means[prefix + name].update(values.float().cpu(), weight)

    def _log_means(self) -> None:
        self.latest = {name: mean.compute().item() for name, mean in self._means.items()}
        self._means.clear()
        for name, value in self.latest.items():
            self.log(name, value, prog_bar=name == "val/loss", sync_dist=True)

    def validation_step(self, batch: Any) -> None:
        self._accumulate(batch, ["val/"])

    def on_validation_epoch_end(self) -> None:
        self._log_means()
        for name, value in self.latest.items():
            self.history[name].append((self.global_step, value))

    def test_step(self, batch: Any, batch_idx: int, dataloader_idx: int = 0) -> None:
        sources = list(self.trainer.datamodule.test_items)  # type: ignore[attr-defined]
        self._accumulate(batch, ["test/", f"test/{sources[dataloader_idx]}/"] if len(sources) > 1 else ["test/"])

    def on_test_epoch_end(self) -> None:
        self._log_means()

    def configure_optimizers(self) -> OptimizerLRScheduler:
        optimizer = build_optimizer(self.network, self.optimizer_config, "bf16" in self.trainer.precision)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: rate_factor(step, self.trainer.max_steps, self.optimizer_config)
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def _gathered_state(self) -> dict[str, Tensor]:
        self._mark_trained()
        state = gathered_on_host(self.network.stored_state(), self.trainer.is_global_zero)
        if broken := next((name for name, weight in state.items() if not weight.isfinite().all()), None):
            raise InputError(f"{broken} is not finite at step {self.global_step}; the last checkpoint is kept")
        return state

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        state = self._gathered_state()
        checkpoint["state_dict"] = {f"network.{name}": weight for name, weight in state.items()}
        checkpoint["shapes"] = {name: list(weight.shape) for name, weight in state.items()}
        checkpoint["history"] = dict(self.history)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self._mark_trained()
        self.network.check_shapes(checkpoint["shapes"], "the checkpoint")
        self.history.update(checkpoint["history"])

    def _mark_trained(self) -> None:
        if self.stage not in self.network.trained_stages:
            self.network.trained_stages.append(self.stage)

    @property
    def model_folder(self) -> Path:
        return Path(self.trainer.default_root_dir) / "model"

    def on_fit_start(self) -> None:
        if self.model_folder.exists() and self.trainer.ckpt_path is None:
            raise InputError(f"{self.model_folder} holds a trained model; choose another --trainer.default_root_dir")

    def on_fit_end(self) -> None:
        self.trainer.save_checkpoint(self.model_folder.with_name("last.ckpt"), weights_only=False)
        state = self._gathered_state()
        if self.trainer.is_global_zero:
            self.network.save(self.model_folder, state)
        self.trainer.strategy.barrier()
