"""Finding a dataset's annotation files."""

from pathlib import Path

from shared.errors import InputError


def annotation_files(source: Path, split: str | None, ending: str = ".json") -> list[Path]:
    """`source` itself, or the files in it and in its `annotations/` whose names hold the split's."""
    if not source.exists():
        raise InputError(f"{source}: no such file or folder")
    if source.is_file():
        candidates = [source]
    else:
        candidates = sorted([*source.glob(f"[!.]*{ending}"), *source.glob(f"annotations/[!.]*{ending}")])
    files = [path for path in candidates if (split or "").casefold() in path.stem.casefold()]
    if not files:
        raise InputError(f"{source} holds no *{split or ''}*{ending}".replace("**", "*"))
    return files


def image_folders(annotations: Path, images: Path | None) -> list[Path]:
    """The folder that the user named, or else the dataset's root and the folders directly in it."""
    if images:
        return [images]
    root = annotations.parent.parent if annotations.parent.name == "annotations" else annotations.parent
    return [root, *sorted(folder for folder in root.iterdir() if folder.is_dir())]


def refuse_split(split: str | None) -> None:
    if split:
        raise InputError("this format has no splits; leave --split out")
