"""Sharing an evaluation between the processes that torchrun starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
from torch import distributed


@dataclass(frozen=True)
class Ranks:
    rank: int = 0
    count: int = 1

    def share(self, records: int) -> range:
        return range(self.rank, records, self.count)

    def gathered(self, items: list[Any]) -> list[Any]:
        """Every rank's items."""
        parts: list[Any] = [items] * self.count
        if self.count > 1:
            distributed.all_gather_object(parts, items)
        return [item for part in parts for item in part]


ALONE = Ranks()


@contextmanager
def joined_ranks() -> Iterator[Ranks]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield ALONE
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    # Ranks meet only at the end, and one may be hours behind.
    distributed.init_process_group("gloo", timeout=timedelta(hours=12))
    try:
        yield Ranks(distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
