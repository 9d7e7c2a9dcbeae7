"""Manifests into a PanoGround-style dataset."""

import random
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from panoctrl.data.duplicates import first_copies, spectrum
from panoctrl.data.salience import salient_objects
from panoctrl.drawing import draw_layout
from panoctrl.language.directions import names_a_direction
from panoctrl.language.prose import scene_words, varied_caption
from panoctrl.records import PanoObject, PanoRecord, check_panorama
from shared.datasets.card import Card
from shared.datasets.spool import Spool
from shared.errors import InputError
from shared.geometry import SECTORS, sector_index
from shared.records.files import read_text, write_records
from shared.records.splits import linked_groups
from shared.report.charts import angle_histogram

SPLITS = ("train", "test")


@dataclass
class BuildSettings:
    """The flags of `panoctrl build`."""

    max_objects: int = 8
    captions: int = 3
    reject: list[Path] = field(default_factory=list)
    test_share: float = 0.1
    seed: int = 0
    overwrite: bool = False


def build(manifests: Sequence[Path], output: Path, settings: BuildSettings) -> None:
    _Build(output, settings).run(manifests)


def _is_bare_scene(record: PanoRecord) -> bool:
    """A picture whose caption places nothing teaches the generator what to draw when no object is named."""
    return bool(record.image and record.caption and not names_a_direction(record.caption))


class _Build:
    def __init__(self, output: Path, settings: BuildSettings) -> None:
        self.output, self.settings, self.card = output, settings, Card()
        lines = (line.strip() for path in settings.reject for line in read_text(path).splitlines())
        self.rejected = dict.fromkeys((Path(line).resolve() for line in lines if line), False)
        self.numbers: dict[Path, int] = {}  # of each image as it is named
        self.panoramas: dict[Path, int] = {}  # of each file
        self.spectra: list[np.ndarray] = []
        self.seen: set[int] = set()
        self.panorama_of = array("l")  # for each admitted record; -1 with no image
        self.groups: list[tuple[str, ...]] = []  # for each admitted record: its `group`, if it has one
        self.centres_deg = array("f")  # for each object written

    def run(self, manifests: Sequence[Path]) -> None:
        spool = Spool(PanoRecord, self.output, SPLITS, self.settings)
        spool.fill(manifests, check_panorama, self._admit)
        if unknown := [path for path, found in self.rejected.items() if not found]:
            raise InputError(f"{unknown[0]} is rejected, but no record names it: were the panoramas moved?")
        if not len(spool):
            raise InputError(f"no record is left; dropped: {dict(self.card.dropped)}")
        panorama = np.array(self.panorama_of)
        first = np.array([*first_copies(self.spectra), -1])[panorama]
        kept = first == panorama
        self.card.dropped["records of a copied, resized or yawed panorama"] += int((~kept).sum())
        groups = np.where(panorama < 0, -1 - np.arange(len(panorama)), first)
        linked = linked_groups([group, *named] for group, named in zip(groups.tolist(), self.groups, strict=True))
        test = spool.test_mask(linked, kept, self.settings.test_share, self.settings.seed)
        # A panorama that already has enough records gets no more.
        _, group, sizes = np.unique(groups[kept], return_inverse=True, return_counts=True)
        wanted = np.zeros(len(kept), int)
        wanted[kept] = np.maximum(self.settings.captions // sizes[group], 1)
        spool.begin_writing()
        for split, chosen in zip(SPLITS, (kept & ~test, kept & test), strict=True):
            records = tqdm(spool.records(chosen), f"Writing {split}", int(chosen.sum()), mininterval=2)
            counted = self.card.counting(split, self._finished(records, wanted[chosen]), self._note_centre)
            write_records(counted, self.output / f"{split}.jsonl")

        sectors = sector_index(torch.tensor(np.array(self.centres_deg)).reshape(-1, 2)).bincount(minlength=len(SECTORS))
        self.card.tables["objects by sector"] = Counter(dict(zip(SECTORS, sectors.tolist(), strict=True)))
        charts = {
            name: angle_histogram(name, self.centres_deg[axis::2], -limit, limit)
            for axis, (name, limit) in enumerate((("longitude", 180), ("latitude", 90)))
        }
        self.card.write(self.output, lambda image, record: draw_layout(image, record.objects), charts)

    def _note_centre(self, thing: PanoObject) -> None:
        self.centres_deg.extend((thing.bfov.lon, thing.bfov.lat))

    def _number(self, image: Path) -> int | None:
        """None for a rejected panorama."""
        if image not in self.numbers:
            file = image.resolve()
            if file in self.rejected:
                self.rejected[file] = True
                return None
            if file not in self.panoramas:
                self.panoramas[file] = len(self.spectra)
                self.spectra.append(spectrum(file))
            self.numbers[image] = self.panoramas[file]
        return self.numbers[image]

    def _admit(self, record: PanoRecord) -> bool:
        number = self._number(record.image) if record.image else -1
        identity = hash((number, record.caption, *((it.category, it.bfov.lon, it.bfov.lat) for it in record.objects)))
        if number is None:
            reason = "records rejected in review"
        elif not record.objects and not _is_bare_scene(record):
            reason = "records with no object"
        elif identity in self.seen:
            reason = "repeated records"
        else:
            self.seen.add(identity)
            self.panorama_of.append(number)
            self.groups.append((record.group,) if record.group else ())
            return True
        self.card.dropped[reason] += 1
        return False

    def _finished(self, records: Iterable[PanoRecord], wanted: np.ndarray) -> Iterator[PanoRecord]:
        """The first record of each has all the salient objects. Further ones name a few, as people do."""
        rng, limit = random.Random(self.settings.seed), self.settings.max_objects
        for record, copies in zip(records, wanted.tolist(), strict=True):
            objects = salient_objects(record.objects, limit)
            cut = len(record.objects) - len(objects)
            self.card.dropped[f"objects beyond a record's {limit} most salient"] += cut
            for copy in range(copies if objects else 1):
                chosen = rng.sample(objects, rng.randint(1, min(len(objects), 4))) if copy else objects
                if copy or cut or self.settings.captions:
                    caption = (
                        record.caption
                        if not (copy or cut) and names_a_direction(record.caption or "")
                        else self._caption(record, chosen, rng)
                    )
                    yield record.model_copy(update={"objects": chosen, "caption": caption})
                else:
                    yield record

    def _caption(self, record: PanoRecord, objects: list[PanoObject], rng: random.Random) -> str | None:
        scene = scene_words(record.caption, record.objects)
        return varied_caption(objects, scene, rng) if self.settings.captions else scene or None
