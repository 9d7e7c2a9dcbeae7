"""Where, and at what size, the models' benchmarks run."""

from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

import torch

from benchmarks.backbones import Scale, paper_stage, random_backbones
from benchmarks.timing import Work
from shared.training.hardware import tune_for_cpu


@dataclass
class Bench:
    device: torch.device
    scale: Scale
    folder: Path

    @property
    def on_gpu(self) -> bool:
        return self.device.type == "cuda"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16)

    def stage(self, package: str, recipe: str, stage: str, *flags: str, training: bool = True) -> tuple[Any, list[Any]]:
        if not self.on_gpu:
            tune_for_cpu()
        fixed = [f"--trainer.accelerator={self.device.type}", f"--model.speed.cache_folder={self.folder / 'cache'}"]
        with random_backbones(self.scale, self.device):
            module, batches = paper_stage(package, recipe, stage, self.folder, *fixed, *flags, training=training)
        return module.to(self.device), batches

    def network(self, package: str, recipe: str, stage: str, *flags: str) -> Any:
        """As `from_pretrained` gives it."""
        network = self.stage(package, recipe, stage, "--model.speed.compile=false", *flags, training=False)[0].network
        network.trained_stages = list(network.stages)
        return network.eval()


def training_step(bench: Bench, module: Any, batches: list[Any]) -> Work:
    """What Lightning does with a batch. Loading it is left to the loader's workers, for every contender."""
    optimizer, supply = module.configure_optimizers(), cycle(batches)
    weights = [weight for weight in module.parameters() if weight.requires_grad]

    def step() -> None:
        with bench.autocast():
            loss = module.scores(module.transfer_batch_to_device(next(supply), bench.device, 0))["loss"]
        loss.backward()
        module.on_before_optimizer_step(optimizer)
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()

    return step
