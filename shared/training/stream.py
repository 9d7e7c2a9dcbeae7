"""An endless shuffled stream of samples, each of which follows from its position alone."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from torch.utils.data import Dataset, Sampler


@dataclass(frozen=True)
class Draw:
    """One visit to a record."""

    index: int
    variant: int  # 0 is the record as it stands; the others are its augmentations
    seed: int  # for the noise, new at every visit
    training: bool = False

    @property
    def mirrored(self) -> bool:
        return self.variant % 2 == 1

    def rng(self) -> random.Random:
        """The same numbers whenever this variant comes round, so that frozen encoders' work can be reused."""
        return random.Random(f"{self.index}/{self.variant}")


@lru_cache(maxsize=4)
def _shuffled(count: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(count)


class Stream(Dataset):
    """Samples of `records`. With `variants`, it shuffles them and cycles through that many versions of each."""

    def __init__(
        self, records: Sequence[Any], sample: Callable[[Any, Draw], Any], variants: int = 0, seed: int = 0
    ) -> None:
        self.records, self.sample, self.variants, self.seed = records, sample, variants, seed

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, position: int) -> Any:
        if not self.variants:
            return self.sample(self.records[position], Draw(position, 0, position))
        cycle, slot = divmod(position, len(self) * self.variants)
        variant, index = divmod(int(_shuffled(len(self) * self.variants, self.seed, cycle)[slot]), len(self))
        noise_seed = random.Random(f"{self.seed}/{position}").getrandbits(62)
        return self.sample(self.records[index], Draw(index, variant, noise_seed, training=True))


class Positions(Sampler[int]):
    """One rank's positions in the stream. A resumed stage starts after those that it has consumed."""

    def __init__(self, total: int, consumed: Callable[[], int], rank: int, world_size: int) -> None:
        self.total, self.consumed, self.rank, self.world_size = total, consumed, rank, world_size

    def __len__(self) -> int:
        return self.total // self.world_size

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.consumed() + self.rank, self.total, self.world_size))
