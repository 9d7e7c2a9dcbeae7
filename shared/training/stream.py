"""An endless shuffled stream of samples, each of which follows from its position alone."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from torch.utils.data import Dataset, DistributedSampler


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
    """Samples of `records`, shuffled, cycling through `variants` versions of each. `skew` is added to positions."""

    def __init__(
        self, records: Sequence[Any], sample: Callable[[Any, Draw], Any], variants: int, seed: int = 0, skew: int = 0
    ) -> None:
        self.records, self.sample, self.variants, self.seed, self.skew = records, sample, variants, seed, skew

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, position: int) -> Any:
        position += self.skew
        cycle, slot = divmod(position, len(self) * self.variants)
        variant, index = divmod(int(_shuffled(len(self) * self.variants, self.seed, cycle)[slot]), len(self))
        noise_seed = random.Random(f"{self.seed}/{position}").getrandbits(62)
        return self.sample(self.records[index], Draw(index, variant, noise_seed, training=True))


class Positions(DistributedSampler):
    """One rank's positions in an epoch of `total`. A resumed stage starts after those that it has consumed."""

    def __init__(self, total: int, consumed: Callable[[], int], rank: int, world_size: int) -> None:
        super().__init__(range(total), world_size, rank, shuffle=False)  # type: ignore[arg-type]
        self.consumed = consumed

    def __iter__(self) -> Iterator[int]:
        first = self.consumed()
        return iter(range(first + self.rank, (first // self.total_size + 1) * self.total_size, self.num_replicas))


class HeldOutBatches(Dataset):
    """Each record once, in batches that are the same on any number of ranks.

    Sharded ranks must all run equally many, so the last is repeated. A repeat has no origins, and does not count.
    """

    def __init__(self, records: Sequence[Any], sample: Callable[[Any, Draw], Any], size: int, ranks: int) -> None:
        self.records, self.sample, self.size, self.ranks = records, sample, size, ranks
        self.count = math.ceil(len(records) / size)

    def __len__(self) -> int:
        return math.ceil(self.count / self.ranks) * self.ranks

    def __getitem__(self, number: int) -> Any:
        rows = range(len(self.records))[min(number, self.count - 1) * self.size :][: self.size]
        samples = [self.sample(self.records[row], Draw(row, 0, row)) for row in rows]
        batch = samples[0].join(samples)
        return batch if number < self.count else replace(batch, origins=[])
