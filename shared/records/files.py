"""Reading and writing records as JSON Lines."""

import json
import secrets
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from shared.errors import InputError
from shared.records.schema import Record

AnyRecord = TypeVar("AnyRecord", bound=Record)
Item = TypeVar("Item")
Result = TypeVar("Result")

_FAULTS_SHOWN = 50


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def read_text(path: Path) -> str:
    with _decoding(path):
        return path.read_text(encoding="utf-8-sig")


@contextmanager
def faults_at(origin: str | Path) -> Iterator[None]:
    """Turn a failed validation into an error that names the place and each field."""
    try:
        yield
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            message = "unknown field" if fault["type"] == "extra_forbidden" else fault["msg"]
            parts = [str(origin), ".".join(map(str, fault["loc"])), message.removeprefix("Value error, ")]
            faults.append(": ".join(filter(None, parts)))
        raise InputError("\n".join(faults)) from error


@contextmanager
def expecting(origin: str | Path, layout: str) -> Iterator[None]:
    """While reading someone else's format: any surprise in its structure becomes an error that names the place."""
    try:
        with faults_at(origin):
            yield
    except InputError:
        raise
    except (AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
        detail = " ".join(str(error).split())[:300]
        raise InputError(f"{origin} is not {layout}: {type(error).__name__}: {detail}") from error


def each_reporting_all_faults(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Apply a function to every item, and end with one error that lists all that needs fixing."""
    faults: list[str] = []
    unshown = 0
    for item in items:
        try:
            yield function(item)
        except InputError as error:
            faults += str(error).splitlines()
            unshown += len(faults[_FAULTS_SHOWN:])
            del faults[_FAULTS_SHOWN:]
    if faults:
        raise InputError("\n".join(faults + [f"... and {unshown} more"] * bool(unshown)))


def map_reporting_all_faults(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return list(each_reporting_all_faults(function, items))


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{path}:{line}: invalid JSON at column {error.colno}: {error.msg}") from error


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def _documents(path: Path) -> Iterator[tuple[int, str]]:
    """Each record's text and first line."""
    with _decoding(path), path.open(encoding="utf-8-sig") as file:
        lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
        for first in islice(lines, 1):
            if first[1].count("{") > first[1].count("}") or first[1].strip() == "[":
                yield first[0], first[1] + file.read()
            else:
                yield first
                yield from lines


def stream_records(
    path: str | Path, schema: type[AnyRecord], check: Callable[[AnyRecord], AnyRecord] = lambda record: record
) -> Iterator[AnyRecord]:
    """Validate a file of one record a line, or of one indented record. Image paths come back absolute."""
    path = Path(path)
    folder = path.resolve().parent

    def validate(document: tuple[int, str]) -> AnyRecord:
        line, text = document
        content = parse_json(text.rstrip(), path, line)
        if isinstance(content, list):
            raise InputError(f"{path}:{line}: a JSON list; write one record a line, with no brackets or commas between")
        with faults_at(f"{path}:{line}"):
            record = schema.model_validate(content).named(f"{path}:{line}")
        if record.image is not None:
            record.image = folder / record.image
        return check(record)

    return each_reporting_all_faults(validate, _documents(path))


def read_records(
    path: str | Path, schema: type[AnyRecord], check: Callable[[AnyRecord], AnyRecord] = lambda record: record
) -> list[AnyRecord]:
    return list(stream_records(path, schema, check))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success, so a failure never leaves half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_records(records: Iterable[Record], path: str | Path | None = None) -> None:
    """Write to a file, or to standard output. Images below the file's folder get relative paths, others absolute."""

    @cache
    def as_written(images: Path) -> Path:
        folder, images = Path(path or "").resolve().parent, images.resolve()
        return images.relative_to(folder) if path and images.is_relative_to(folder) else images

    def line(record: Record) -> str:
        if record.image is not None:
            record = record.model_copy(update={"image": as_written(record.image.parent) / record.image.name})
        return record.model_dump_json(exclude_none=True) + "\n"

    if path is None:
        sys.stdout.writelines(map(line, records))
        return
    with replacing(Path(path)) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(map(line, records))


def write_imported(records: list[Any], path: Path | None) -> None:
    if not records:
        raise InputError("the source holds no record")
    write_records(records, path)
    print(f"Imported {len(records)} images with {sum(len(r.objects) for r in records)} objects.", file=sys.stderr)
