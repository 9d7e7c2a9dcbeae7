"""Replacing a folder in one step, so that a reader or a kill finds the old one or the new one, whole."""

import ctypes
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_FROM_WORKING_FOLDER, _EXCHANGE = -100, 2


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def scratch_for(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(4)}.{path.name}")


def _aside(path: Path) -> Path:
    return path.with_name(f".{path.name}.previous")


def _exchange(first: Path, second: Path) -> bool:
    """Python has no call for it. Linux does it on local disks."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if os.name == "posix" else None
    return bool(
        rename and not rename(_FROM_WORKING_FOLDER, bytes(first), _FROM_WORKING_FOLDER, bytes(second), _EXCHANGE)
    )


def swap_in(new: Path, path: Path) -> None:
    """Either may be a file or a folder."""
    for file in [*new.iterdir()] if new.is_dir() else [new]:
        if file.is_file():
            with file.open("rb") as written:
                os.fsync(written.fileno())
    if not path.exists() or (path.is_file() and new.is_file()):
        new.replace(path)
    elif not _exchange(new, path):
        path.rename(_aside(path))  # `recover` puts it back, should the next line never run
        new.rename(path)
        _aside(path).rename(new)
    remove(new)


def recover(path: Path) -> None:
    """Undo what a kill in the middle of replacing `path` has left. Nothing else may be writing it."""
    if _aside(path).exists() and not path.exists():
        _aside(path).rename(path)
    for leftover in (_aside(path), *path.parent.glob(f".{'[0-9a-f]' * 8}.{path.name}")):
        remove(leftover)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes `path` on success. Files that only the old one had are kept."""
    path = path.resolve()
    scratch = scratch_for(path)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        if path.is_dir():
            written = {file.name for file in scratch.iterdir()}
            shutil.copytree(path, scratch, True, lambda at, _: written if Path(at) == path else (), dirs_exist_ok=True)
        swap_in(scratch, path)
    finally:
        remove(scratch)
