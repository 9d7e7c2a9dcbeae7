"""The data module that both models extend."""

import os
import random
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import torch
from lightning import LightningDataModule
from torch import Tensor
from torch.utils.data import DataLoader

from shared.errors import InputError
from shared.networks.staged import Vocabulary
from shared.records.splits import Splits, read_splits
from shared.training.stream import Draw, Positions, Stream
from shared.world.dataset import WorldConfig, write_world


def random_crop(pixels: Tensor, side: int, seed: int) -> Tensor:
    """(3, H, W) -> (3, side, side): the more varied of three crops, since blank walls teach an autoencoder little."""
    rng, side = random.Random(seed), min(side, *pixels.shape[1:])
    corners = [[rng.randint(0, extent - side) for extent in pixels.shape[1:]] for _ in range(3)]
    crops = torch.stack([pixels[:, top : top + side, left : left + side] for top, left in corners])
    return crops[crops.float().var((2, 3)).sum(1).argmax()]


class StageData(LightningDataModule):
    """Manifests, or the procedural world, as the batches of one stage.

    Args:
        stage: Which stage's samples to make.
        manifests: JSON Lines files or their folders. They take the world's place.
        world: The procedural world, used when there are no manifests.
        batch_size: Samples per device and step.
        variants: Augmented versions of each record that training cycles through, the record itself included.
        crop_px: Side of the crops that the autoencoder trains on.
        num_workers: Loader processes.
        seed: Of the order and the noise.
    """

    draw_world: ClassVar[Any]

    def __init__(
        self,
        stage: str,
        manifests: list[str] | None = None,
        world: WorldConfig | None = None,
        batch_size: int = 16,
        variants: int = 2,
        crop_px: int = 32,
        num_workers: int = 0,
        seed: int = 0,
    ) -> None:
        super().__init__()
        if batch_size < 1 or variants < 1:
            raise InputError(f"data.batch_size and data.variants must be at least 1, not {batch_size} and {variants}")
        if not manifests and world is None:
            raise InputError("this recipe trains on your own manifests: name them with DATA=... (or --data)")
        self.stage, self.manifests, self.world, self.crop_px = stage, manifests, world, crop_px
        self.batch_size, self.variants, self.num_workers, self.seed = batch_size, variants, num_workers, seed

    def read(self, manifest: Path) -> list[Any]:
        """A manifest's records, checked for all that training needs."""
        raise NotImplementedError

    def usable(self, records: list[Any]) -> list[Any]:
        """What this stage can learn from among the records."""
        raise NotImplementedError

    def sample(self, item: Any, draw: Draw) -> Any:
        raise NotImplementedError

    @staticmethod
    def collate(samples: list[dict[str, Any]]) -> dict[str, Any]:
        """Pixels are stacked, and all else stays in lists."""
        batch = {key: [sample.get(key) for sample in samples] for key in samples[0]}
        return {key: torch.stack(rows) if key.endswith("pixels") else rows for key, rows in batch.items()}  # type: ignore[arg-type]

    @property
    def needs(self) -> str:
        """What `usable` looks for, to complete "no training record has ..."."""
        raise NotImplementedError

    @cached_property
    def vocabulary(self) -> Vocabulary:
        raise NotImplementedError

    def notes(self) -> list[str]:
        """What the user should know about how this stage treats the records."""
        return []

    @cached_property
    def splits(self) -> Splits[Any]:
        if self.manifests:
            splits = read_splits(self.manifests, self.read)
        else:
            assert self.world is not None
            splits = read_splits([write_world(self.world, type(self).draw_world)], self.read)
        if not splits.train:
            raise InputError("there are no training records: manifests named test* or val* are never trained on")
        return splits

    @cached_property
    def training_items(self) -> list[Any]:
        return self.usable(self.splits.train)

    @cached_property
    def test_items(self) -> dict[str, list[Any]]:
        return {name: items for name, records in self.splits.tests.items() if (items := self.usable(records))}

    @property
    def held_out(self) -> list[Any]:
        """Records to predict on and to show: test, or else validation."""
        return [record for records in self.splits.tests.values() for record in records] or self.splits.validation

    def _loader(self, stream: Stream, sampler: Positions | None = None) -> DataLoader:
        workers = min(self.num_workers, os.cpu_count() or 1)
        return DataLoader(
            stream, batch_size=self.batch_size, sampler=sampler, num_workers=workers, collate_fn=self.collate
        )

    def train_dataloader(self) -> DataLoader:
        trainer = self.trainer
        assert trainer is not None
        if not self.training_items:
            raise InputError(f"the {self.stage} stage cannot train: no training record has {self.needs}")
        if trainer.max_steps < 1:
            raise InputError("a stage's length is set by trainer.max_steps, which must be at least 1")
        per_step = self.batch_size * trainer.accumulate_grad_batches * trainer.world_size
        # Lightning asks for the loader before it restores its step count.
        positions = Positions(
            trainer.max_steps * per_step,
            lambda: trainer.global_step * per_step,
            trainer.global_rank,
            trainer.world_size,
        )
        return self._loader(Stream(self.training_items, self.sample, self.variants, self.seed), positions)

    def val_dataloader(self) -> DataLoader:
        """Every rank scores all of it, so no sample counts twice."""
        return self._loader(Stream(self.usable(self.splits.validation), self.sample))

    def test_dataloader(self) -> list[DataLoader]:
        if not self.test_items:
            raise InputError(f"no manifest named test* has a record with {self.needs}")
        return [self._loader(Stream(items, self.sample)) for items in self.test_items.values()]

    def predict_dataloader(self) -> DataLoader:
        return DataLoader(self.held_out, batch_size=self.batch_size, collate_fn=list)  # type: ignore[arg-type]
