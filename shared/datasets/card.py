"""What a dataset holds, and what was left out of it."""

import json
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from PIL import Image

from shared.records.files import write_text
from shared.records.images import open_thumbnail
from shared.report.page import Example, Findings, write_page

_SHOWN = 24
_SHOWN_PX = 512


class Card:
    def __init__(self) -> None:
        self.tables: dict[str, Counter[str]] = defaultdict(Counter)
        self.dropped: Counter[str] = Counter()
        self._shown: list[Any] = []
        self._images: set[int] = set()
        self._rng = random.Random(0)

    def counting(self, split: str, records: Iterable[Any], note: Callable[[Any], None] | None = None) -> Iterator[Any]:
        """Pass the records on. An object counts once, and goes to `note` once, however many captions it has."""
        image, counted = None, set[str]()
        for record in records:
            # The records of one picture follow each other.
            counted = counted if record.image == image else set()
            named = [(thing.model_dump_json(exclude={"phrase"}), thing) for thing in record.objects]
            objects = [thing for identity, thing in named if identity not in counted]
            image = record.image
            counted.update(identity for identity, _ in named)
            is_new = record.image is not None and hash(record.image) not in self._images
            if is_new:
                self._images.add(hash(record.image))
                # Reservoir sampling: every image is as likely to be shown.
                if len(self._shown) < _SHOWN:
                    self._shown.append(record)
                elif (slot := self._rng.randrange(len(self._images))) < _SHOWN:
                    self._shown[slot] = record
            for name in ("all", split, f"{split}: {record.source}"):
                table = self.tables[name]
                table["images"] += is_new
                table["records"] += 1
                table["objects"] += len(objects)
            for thing in objects:
                if note:
                    note(thing)
                self.tables["objects by category"][thing.category] += 1
            yield record

    def write(
        self, folder: Path, draw: Callable[[Image.Image, Any], Image.Image], charts: dict[str, Image.Image]
    ) -> None:
        categories = dict(self.tables.pop("objects by category", Counter()).most_common())
        self.tables["all"]["categories"] = len(categories)
        tables: dict[str, Any] = {name: dict(table) for name, table in sorted(self.tables.items())}
        tables |= {"dropped": dict(+self.dropped), "objects by category": categories}
        write_text(folder / "card.json", json.dumps(tables, indent=2))
        examples = []
        for record in self._shown:
            image = open_thumbnail(record.image, _SHOWN_PX)
            examples.append(Example(record.caption or "", {record.image.name: draw(image, record)}))
        write_page(folder / "card.html", folder.resolve().name, [], Findings(tables, {"Samples": examples}, charts))
        for reason, number in tables["dropped"].items():
            print(f"Dropped {number} {reason}.", file=sys.stderr)
        print(f"Wrote {tables['all'].get('records', 0)} records. See {folder / 'card.html'}", file=sys.stderr)
