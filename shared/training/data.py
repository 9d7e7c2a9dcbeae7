"""The data module that both models extend."""

import hashlib
import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from lightning import LightningDataModule
from torch import Tensor
from torch.utils.data import DataLoader

from shared.errors import InputError
from shared.networks.staged import Vocabulary
from shared.records.schema import Record
from shared.records.splits import Splits, read_splits
from shared.storage.cache import Cache
from shared.storage.deferred import Deferred, PictureFile
from shared.training.samples import Batch, Samples
from shared.training.stream import Draw, Positions, Stream
from shared.world.dataset import WorldConfig, write_world


class StageData(LightningDataModule):
    """Manifests, or the procedural world, as the batches of one stage.

    Args:
        manifests: JSON Lines files or their folders. They take the world's place.
        world: The procedural world, used when there are no manifests.
        batch_size: Samples per device and step.
        variants: Augmented versions of each record that training cycles through, the record itself included.
        crop_px: Side of the crops that the autoencoder trains on.
        num_workers: Loader processes.
        seed: Of the order and the noise.
    """

    draw_world: ClassVar[Any]
    samples: Samples

    def __init__(
        self,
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
        self.manifests, self.world, self.crop_px = manifests, world, crop_px
        self.batch_size, self.variants, self.num_workers, self.seed = batch_size, variants, num_workers, seed
        self.cache = Cache()

    def read(self, manifest: Path) -> list[Any]:
        """A manifest's records, checked for all that training needs."""
        raise NotImplementedError

    @cached_property
    def vocabulary(self) -> Vocabulary:
        raise NotImplementedError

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

    def serve(self, samples: type[Samples]) -> None:
        """From now on, make the samples of this stage."""
        if type(getattr(self, "samples", None)) is not samples:
            self.samples = samples(self)
            for name in ("training_items", "validation_items", "test_items"):
                vars(self).pop(name, None)

    def setup(self, stage: str) -> None:
        assert self.trainer is not None
        module: Any = self.trainer.lightning_module
        self.serve(module.samples)
        self.cache = module.cache

    def sample(self, item: Any, draw: Draw) -> Any:
        return self.samples.sample(item, draw)

    def picture(self, record: Record) -> PictureFile:
        return PictureFile(record.image_path(), hashlib.sha256(record.image_path().read_bytes()).hexdigest())

    def deferred(self, make: Callable[..., Tensor], file: PictureFile, *settings: Any) -> Deferred:
        """Pixels for a frozen encoder. The loader decodes only those that the cache has no output for."""
        pixels = Deferred(make, file, *settings)
        if not self.cache.holds(pixels.key):
            pixels.load()
        return pixels

    @cached_property
    def training_items(self) -> list[Any]:
        return self.samples.usable(self.splits.train, training=True)

    @cached_property
    def validation_items(self) -> list[Any]:
        return self.samples.usable(self.splits.validation, training=False)

    @cached_property
    def test_items(self) -> dict[str, list[Any]]:
        items = {name: self.samples.usable(records, training=False) for name, records in self.splits.tests.items()}
        return {name: usable for name, usable in items.items() if usable}

    @property
    def held_out(self) -> list[Any]:
        """Records to predict on and to show: test, or else validation."""
        return [record for records in self.splits.tests.values() for record in records] or self.splits.validation

    def _loader(self, stream: Stream, sampler: Positions | None = None) -> DataLoader:
        workers = min(self.num_workers, os.cpu_count() or 1)
        return DataLoader(
            stream, batch_size=self.batch_size, sampler=sampler, num_workers=workers, collate_fn=Batch.join
        )

    def train_dataloader(self) -> DataLoader:
        trainer = self.trainer
        assert trainer is not None
        if not self.training_items:
            raise InputError(f"this stage cannot train: no training record has {self.samples.needs}")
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
        return self._loader(Stream(self.validation_items, self.sample))

    def test_dataloader(self) -> list[DataLoader]:
        if not self.test_items:
            raise InputError(f"no manifest named test* has a record with {self.samples.needs}")
        return [self._loader(Stream(items, self.sample)) for items in self.test_items.values()]

    def predict_dataloader(self) -> DataLoader:
        return DataLoader(self.held_out, batch_size=self.batch_size, collate_fn=list)  # type: ignore[arg-type]
