"""Finding a dataset's annotation files and pictures."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from shared.errors import InputError, Unusable
from shared.progress import progress
from shared.records.images import IMAGE_SUFFIXES

_IN_BOTH_CASES = (*IMAGE_SUFFIXES, *map(str.upper, IMAGE_SUFFIXES))
_SPLIT_WORDS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_SPLIT_WORDS |= dict.fromkeys(("val", "valid", "validation"), "val")
_TAIL_PARTS = 4


def _split_in(name: str) -> str | None:
    """`instances_val2017` -> `val`."""
    return next((_SPLIT_WORDS[word] for word in re.split("[^a-z]+", name.casefold()) if word in _SPLIT_WORDS), None)


def _in_a_split_s_folder(annotations: Path) -> bool:
    return annotations.absolute().parent.name.casefold() in _SPLIT_WORDS


def _split_label(annotations: Path) -> str:
    return f"{annotations.absolute().parent.name if _in_a_split_s_folder(annotations) else ''}/{annotations.stem}"


def annotation_files(
    source: Path, split: str | None, ending: str = ".json", folders: Sequence[str] = ("annotations",)
) -> list[Path]:
    """`source` itself, or the files in it, in `folders` and in the splits' own folders that belong to the split."""
    if not source.exists():
        raise InputError(f"{source}: no such file or folder")
    candidates = [source]
    if source.is_dir():
        candidates = sorted(
            {path for at in (".", *folders, *_SPLIT_WORDS) for path in source.glob(f"{at}/[!.]*{ending}")}
        )
    name = (split or "").casefold()
    files = [path for path in candidates if name in _split_label(path).casefold()]
    files = files or [path for path in candidates if _SPLIT_WORDS.get(name, name) == _split_in(_split_label(path))]
    if not files:
        raise InputError(f"{source} holds no *{split or ''}*{ending}".replace("**", "*"))
    return files


def _pictures_root(annotations: Path) -> Path:
    folder = Path(os.path.abspath(annotations)).parent  # noqa: PTH100 (a link's folder is the user's, not its target's)
    return folder.parent if folder.name.casefold() == "annotations" else folder


def dataset_name(annotations: Path) -> str:
    """The same for each of its splits."""
    root = _pictures_root(annotations)
    return (root.parent if root.name.casefold() in _SPLIT_WORDS else root).name


def image_folders(annotations: Path, images: Path | None) -> list[Path]:
    """The folder that the user named, or else the dataset's root and the folders directly in it."""
    if images:
        return [images]
    root = _pictures_root(annotations)
    return [root, *sorted(folder for folder in root.iterdir() if folder.is_dir())]


def refuse_split(split: str | None) -> None:
    if split:
        raise InputError("this format has no splits; leave --split out")


def _without_suffix(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem if (dot + suffix).lower() in IMAGE_SUFFIXES else name


def find_image(folders: Sequence[Path], *names: str) -> Path:
    """The image under the first of these names that has one, even if it was re-encoded under another suffix."""
    for name in names:
        found: list[Path] = []
        for named in (folder / name for folder in folders):
            stem = _without_suffix(named.name)
            candidates = chain([named], (named.with_name(stem + suffix) for suffix in _IN_BOTH_CASES))
            found += islice(filter(Path.is_file, candidates), named.parent.is_dir())
        if len({path.resolve() for path in found}) > 1:
            raise Unusable(f"{name} could be {found[0]} or {found[-1]}; name the images' folder", "ambiguous")
        if found:
            return found[0]
    raise Unusable(f"no image {names[0]} in {folders[0]}", "missing")


def files_below(folder: Path) -> Iterator[Path]:
    """In order, hidden ones aside. Links to folders are followed, and each folder is entered once."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    entered = {folder.resolve()}

    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        visible, folders[:] = sorted(name for name in folders if name[0] != "."), []
        for name in visible:
            if (real := Path(parent, name).resolve()) not in entered:
                entered.add(real)
                folders.append(name)
        yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")


def list_images(folder: Path) -> list[Path]:
    images = sorted(path for path in files_below(folder) if path.suffix.lower() in IMAGE_SUFFIXES)
    if not images:
        raise InputError(f"{folder} holds no image")
    return images


class ExportedPictures:
    """The pictures of a labelling tool's export. It names them by their paths on its own machine or in its storage."""

    def __init__(self, annotations: Path, images: Path | None) -> None:
        self.root, self.split = images or _pictures_root(annotations), _split_in(annotations.stem)

    @cached_property
    def _by_tail(self) -> dict[tuple[str, ...], list[Path]]:
        """Under the last few parts of each one's path, in lower case and without its suffix."""
        by_tail = defaultdict(list)
        for path in progress(files_below(self.root), f"Searching {self.root}", unit=" files"):
            if path.suffix.lower() in IMAGE_SUFFIXES:
                parts = _comparable(path.relative_to(self.root).as_posix())
                for length in range(1, min(len(parts), _TAIL_PARTS) + 1):
                    by_tail[parts[-length:]].append(path)
        return by_tail

    @cached_property
    def _folders(self) -> set[str]:
        return {part for tail in self._by_tail for part in tail[:-1]}

    def _may_be(self, path: Path, named: tuple[str, ...]) -> bool:
        """Not if the name's own folder is here and the file is elsewhere, nor if it lies with another split."""
        folders = _comparable(path.relative_to(self.root).as_posix())[:-1]
        if len(named) > 1 and named[-2] in self._folders and named[-2] not in folders:
            return False
        splits = {_split_in(folder) for folder in folders} - {None}
        # Some tools keep the pictures of every split in one split's folder.
        return not (self.split and splits and self.split not in splits and self.split in self._splits)

    @cached_property
    def _splits(self) -> set[str | None]:
        return set(map(_split_in, self._folders))

    def find(self, name: str) -> Path:
        """The file whose path ends most like the name."""
        name = name.replace("\\", "/")
        if os.path.isfile(self.root / name):  # noqa: PTH113 (a long address is no file, and no error)
            return self.root / name
        for spelling in (name, unquote(name.rpartition("?d=")[2].partition("?")[0])):
            named = _comparable(spelling)
            for length in range(min(len(named), _TAIL_PARTS), 0, -1):
                found = [path for path in self._by_tail.get(named[-length:], []) if self._may_be(path, named)]
                found = [path for path in found if path.name == spelling.rpartition("/")[2]] or found
                if len(found) > 1:
                    raise Unusable(f"{name} could be {found[0]} or {found[1]}; name the images' folder", "ambiguous")
                if found:
                    return found[0]
        raise Unusable(f"no image {name} in or below {self.root}", "missing")


def _comparable(name: str) -> tuple[str, ...]:
    return tuple(filter(None, normalize("NFC", _without_suffix(name)).casefold().split("/")))
