"""Records as CSV, one row an object."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from object_uni.records import SceneRecord

_COLUMNS = (
    *("record", "image", "object", "category", "x1", "y1", "x2", "y2"),
    *("azimuth", "polar", "rotation", "confidence", "has_front", "symmetry"),
)
_TEXT_COLUMNS = ("spatial_text", "replaced_text")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def _as_text(text: str) -> str:
    """A spreadsheet would run a formula, and take `007` for a number and `3-4` for a date."""
    is_number = text[:1].isdigit() and not any(letter.isalpha() for letter in text.replace("e", ""))
    return f"'{text}" if text.startswith(_FORMULA_STARTS) or is_number else text


def _lines(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def csv_rows(record: SceneRecord, number: int, with_text: bool) -> str:
    """Of the record with this number. The first also has the header, and the mark by which Excel knows UTF-8."""
    image = str(record.image or "")
    image = image if _as_text(image) == image else f"./{image}"  # still a path
    lines, rows = (record.spatial_text or "").split("\n"), []
    for row, thing in enumerate(record.objects):
        angles_deg = thing.angles_deg() if thing.orientation else [None] * 3
        cells = [number, image, row + 1, _as_text(thing.category), *(thing.box or [None] * 4), *angles_deg]
        text = [lines[row], _as_text(thing.replaced_text or "")] if with_text else []
        rows.append([*cells, thing.confidence, str(thing.faces_a_way).lower(), thing.symmetry, *text])
    header = "\ufeff" + _lines([_COLUMNS + _TEXT_COLUMNS * with_text])
    return header * (number == 1) + _lines(rows)
