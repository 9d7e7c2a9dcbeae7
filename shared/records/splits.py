"""Sorting manifests into train, validation and test by their names."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from scipy.cluster.hierarchy import DisjointSet

from shared.errors import InputError
from shared.records.files import AnyRecord, map_reporting_all_faults

_VALIDATION_SHARE = 0.1
_MAX_VALIDATION_SLICE = 256


@dataclass
class Splits(Generic[AnyRecord]):
    train: list[AnyRecord]
    validation: list[AnyRecord]
    tests: dict[str, list[AnyRecord]]  # by manifest, so that each source gets its own score


def split_of(manifest: Path) -> str:
    """`test*` and `*_test` are test, `val*` and `*_val` validation, and all else is train."""
    name = manifest.stem.casefold()
    words = set(re.split(r"[^a-z]+", name))
    if name.startswith("test") or "test" in words:
        return "test"
    if name.startswith("val") or ("train" not in words and words & {"val", "valid", "validation"}):
        return "validation"
    return "train"


def find_manifests(paths: Sequence[str | Path]) -> list[Path]:
    manifests: list[Path] = []
    for path in map(Path, paths):
        found = sorted(path.glob("[!.]*.jsonl")) if path.is_dir() else [path]
        if not found or not path.exists():
            raise InputError(f"{path}: {'holds no *.jsonl manifest' if path.is_dir() else 'no such file or folder'}")
        manifests += found
    return list({manifest.resolve(): manifest for manifest in manifests}.values())


def read_splits(paths: Sequence[str | Path], read: Callable[[Path], list[AnyRecord]]) -> Splits[AnyRecord]:
    manifests = find_manifests(paths)
    splits: Splits[AnyRecord] = Splits([], [], {})
    for manifest, records in zip(manifests, map_reporting_all_faults(read, manifests), strict=True):
        split = split_of(manifest)
        if split == "test":
            splits.tests.setdefault(f"{manifest.resolve().parent.name}/{manifest.stem}", []).extend(records)
        else:
            getattr(splits, split).extend(records)
    if not splits.validation:
        splits.train, splits.validation = _hold_out(splits.train)
    return splits


def _hold_out(records: list[AnyRecord]) -> tuple[list[AnyRecord], list[AnyRecord]]:
    """Set a fixed tenth aside, keeping together the records that share an image or an instance."""
    linked = DisjointSet(subject for record in records for subject in record.subjects)
    groups: dict[str, list[int]] = {}
    for record in records:
        for subject in record.subjects[1:]:
            linked.merge(record.subjects[0], subject)
    for index, record in enumerate(records):
        groups.setdefault(linked[record.subjects[0]], []).append(index)
    wanted = min(len(records) * _VALIDATION_SHARE, _MAX_VALIDATION_SLICE)
    held: set[int] = set()
    for group in random.Random(0).sample(list(groups.values()), len(groups))[1:]:
        if len(held) < wanted:
            held.update(group)
    return [r for i, r in enumerate(records) if i not in held], [records[index] for index in sorted(held)]
