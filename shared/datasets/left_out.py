"""What an importer leaves out, and why."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from shared.errors import InputError, Unusable, is_text
from shared.progress import progress
from shared.records.files import expecting
from shared.records.images import IMAGE_SUFFIXES, RADIANCE_SUFFIXES, image_header
from shared.records.sources import files_below

_NAMED = 20


class Excluded(Exception):
    """By the dataset's own rules, which the message names. Nothing is wrong, so it is only counted."""


class LeftOut:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()
        self._named: dict[tuple[str, str], list[str]] = defaultdict(list)

    def add(self, unit: str, reason: str, message: str | None = None) -> None:
        self._counts[unit, reason] += 1
        if message and len(self._named[unit, reason]) < _NAMED:
            self._named[unit, reason].append("; ".join(message.splitlines()))

    @contextmanager
    def trying(self, unit: str, place: str | Path, layout: str) -> Iterator[None]:
        """A fault within leaves out one of the `unit` (objects, images), is named, and stops nothing else."""
        try:
            with expecting(place, layout):
                yield
        except Excluded as rule:
            self.add(unit, str(rule))
        except FileNotFoundError as error:
            self.add(unit, "missing", f"{place}: no such file: {error.filename}")
        except InputError as error:
            message = str(error) if str(place) in str(error) else f"{place}: {error}"
            self.add(unit, error.reason if isinstance(error, Unusable) else "malformed", message)

    def report(self, anything_left: bool) -> None:
        """To standard error, or as an error if faults left nothing."""
        lines = []
        for (unit, reason), count in self._counts.items():
            named = self._named.get((unit, reason), [])
            lines += [f"Left out {count} {unit}: {reason}.", *(f"  {message}" for message in named)]
            lines += [f"  ... and {count - len(named)} more"] * (0 < len(named) < count)
        if self._named and not anything_left:
            raise InputError("\n".join(["nothing usable is left.", *lines]))
        for line in lines:
            print(line.encode(errors="backslashreplace").decode(), file=sys.stderr)

    def labelled(self, records: list[Any]) -> list[Any]:
        """Report, and pass the records on. It is their objects that make them usable."""
        self.report(any(record.objects for record in records))
        return records


def pictures_in(folder: Path, left_out: LeftOut, drawings: re.Pattern[str] | None = None) -> list[Path]:
    """The sound pictures in and below a folder. Every other file is left out, but for a picture's `.txt` caption."""
    files, pictures = sorted(files_below(folder)), []
    captions = {path.with_suffix(".txt") for path in files if path.suffix.lower() != ".txt"}
    for path in progress(files, "Checking", unit=" files"):
        if drawings and drawings.fullmatch(path.name):
            left_out.add("images", "this program's own drawings")
        elif path.suffix.lower() in (*IMAGE_SUFFIXES, *RADIANCE_SUFFIXES):
            with left_out.trying("images", path, "a picture"):
                if not is_text(str(path)):
                    raise Unusable(f"{path}: rename it", "names that are not UTF-8")
                image_header(path)
                pictures.append(path)
        elif path not in captions:
            left_out.add("files", "not in a picture format that is read", str(path))
    if not files:
        raise InputError(f"{folder} holds no image")
    return pictures
