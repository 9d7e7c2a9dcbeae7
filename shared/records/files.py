"""Reading and writing records as JSON Lines."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from shared.errors import InputError
from shared.records.schema import Record

AnyRecord = TypeVar("AnyRecord", bound=Record)
Item = TypeVar("Item")
Result = TypeVar("Result")

_FAULTS_SHOWN = 50


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text (byte {error.start}); save it as UTF-8") from error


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
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{origin} is not {layout}: {type(error).__name__}: {error}") from error


def map_reporting_all_faults(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply a function to every item, so that one error lists all that needs fixing."""
    results, faults = [], []
    for item in items:
        try:
            results.append(function(item))
        except InputError as error:
            faults += str(error).splitlines()
    if len(faults) > _FAULTS_SHOWN:
        faults[_FAULTS_SHOWN:] = [f"... and {len(faults) - _FAULTS_SHOWN} more"]
    if faults:
        raise InputError("\n".join(faults))
    return results


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{path}:{line}: invalid JSON at column {error.colno}: {error.msg}") from error


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def read_records(path: str | Path, schema: type[AnyRecord]) -> list[AnyRecord]:
    """Validate a file of one record a line, or of one indented record. Image paths come back absolute."""
    path = Path(path)
    text = read_text(path)
    documents = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if documents and documents[0][1].count("{") > documents[0][1].count("}"):
        documents = [(1, text)]

    def validate(document: tuple[int, str]) -> AnyRecord:
        line, content = document
        with faults_at(f"{path}:{line}"):
            record = schema.model_validate(parse_json(content, path, line))
        record.named(f"{path}:{line}")
        if record.image is not None:
            record.image = path.resolve().parent / record.image
        return record

    return map_reporting_all_faults(validate, documents)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success, so a failure never leaves half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_records(records: Iterable[Record], path: str | Path | None = None) -> None:
    """Write to a file, or to standard output. Images below the file's folder get relative paths, others absolute."""
    folder = Path(path).resolve().parent if path else None

    def line(record: Record) -> str:
        if record.image is not None:
            image = record.image.parent.resolve() / record.image.name
            below = folder is not None and image.is_relative_to(folder)
            record = record.model_copy(update={"image": image.relative_to(folder or "") if below else image})
        return record.model_dump_json(exclude_none=True) + "\n"

    if path is None:
        sys.stdout.writelines(map(line, records))
        return
    with replacing(Path(path)) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(map(line, records))


def write_imported(records: list[Any], path: Path | None) -> None:
    write_records(records, path)
    print(f"Imported {len(records)} images with {sum(len(r.objects) for r in records)} objects.", file=sys.stderr)
