"""Image files to upright RGB pixels, and back."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from PIL import ExifTags, Image, ImageOps
from PIL.PngImagePlugin import PngInfo
from torch import Tensor
from tqdm import tqdm

from shared.errors import InputError
from shared.records.files import replacing
from shared.records.schema import Record

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
_IN_BOTH_CASES = (*IMAGE_SUFFIXES, *map(str.upper, IMAGE_SUFFIXES))
_QUARTER_TURN_EXIF_ORIENTATIONS = (5, 6, 7, 8)


@contextmanager
def _explaining(path: Path, origin: str = "") -> Iterator[None]:
    try:
        yield
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        reason = "no such file" if isinstance(error, FileNotFoundError) else error
        raise InputError(f"{origin}cannot read image {path}: {reason}") from error


def open_image(path: Path) -> Image.Image:
    with _explaining(path), Image.open(path) as stored:
        return upright_rgb(stored)


def open_thumbnail(path: Path, side_px: int) -> Image.Image:
    """At most this large. A JPEG is decoded at a fraction of its size, which is many times faster."""
    with _explaining(path), Image.open(path) as stored:
        stored.draft(None, (side_px, side_px * min(stored.size) // max(stored.size) or 1))
        image = upright_rgb(stored)
    image.thumbnail((side_px, side_px))
    return image


def upright_rgb(stored: Image.Image) -> Image.Image:
    """8-bit RGB as a viewer shows it: turned by its EXIF tag, with transparency over white."""
    image = ImageOps.exif_transpose(stored)
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def image_size(record: Record) -> tuple[int, int]:
    """Width and height of a record's upright image. It is decoded, as small as can be, so that damage shows now."""
    path = record.image_path()
    with _explaining(path, f"{record.origin}: "):
        status = path.stat()
        return _upright_size(str(path), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1 << 16)
def _upright_size(path: str, *_version: int) -> tuple[int, int]:
    with Image.open(path) as image:
        width, height = image.size
        image.draft("L", (1, 1))
        image.load()
        turned = image.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURN_EXIF_ORIENTATIONS
    return (height, width) if turned else (width, height)


def find_image(folders: Sequence[Path], name: str) -> Path:
    """The image that an annotation names, even if it was re-encoded under another suffix."""
    found: list[Path] = []
    for named in (folder / name for folder in folders):
        stem = named.with_suffix("") if named.suffix.lower() in IMAGE_SUFFIXES else named
        candidates = (named, *(stem.with_name(stem.name + suffix) for suffix in _IN_BOTH_CASES))
        found += islice((candidate for candidate in candidates if candidate.is_file()), 1)
    if not found:
        raise InputError(f"no image {name} in {folders[0]}")
    if len(set(found)) > 1:
        raise InputError(f"{name} could be {found[0]} or {found[1]}; name the images' folder")
    return found[0]


def list_images(folder: Path) -> list[Path]:
    """All that lie in or below a folder, hidden files aside."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    visible = (path for path in folder.rglob("*") if not any(part[0] == "." for part in path.relative_to(folder).parts))
    images = sorted(path for path in visible if path.suffix.lower() in IMAGE_SUFFIXES)
    if not images:
        raise InputError(f"{folder} holds no image ({', '.join(IMAGE_SUFFIXES)})")
    return images


def check_image_suffix(path: Path) -> None:
    if path.suffix.lower() not in IMAGE_SUFFIXES:
        raise InputError(f"{path}: an image's name must end in one of {', '.join(IMAGE_SUFFIXES)}")


def save_image(image: Image.Image, path: Path) -> None:
    check_image_suffix(path)
    xmp, png_text = image.info.get("xmp", b""), PngInfo()
    if xmp:
        png_text.add_itxt("XML:com.adobe.xmp", xmp.decode())
    with replacing(path) as scratch:
        image.save(scratch, quality=95, subsampling=0, xmp=xmp, pnginfo=png_text)


def save_animation(frames: Sequence[Image.Image], path: Path) -> None:
    """A GIF that loops every three seconds."""
    with replacing(path) as scratch:
        frames[0].save(scratch, save_all=True, append_images=frames[1:], duration=max(3000 // len(frames), 20), loop=0)


def output_paths(output: Path, count: int, suffix: str) -> list[Path]:
    """`output` itself for one image, or numbered files in that folder."""
    if count == 0:
        raise InputError("there is nothing to generate: the file holds no record")
    if output.suffix and not output.is_dir():
        if count > 1:
            raise InputError(f"{count} images need a folder as --output, not {output}")
        check_image_suffix(output)
        return [output]
    return [output / f"{number:0{max(4, len(str(count)))}}{suffix}" for number in range(1, count + 1)]


def save_images(images: Iterable[Image.Image], paths: Sequence[Path]) -> None:
    for image, path in zip(images, tqdm(paths, "Generating", disable=len(paths) == 1), strict=True):
        save_image(image, path)


def to_pixels(image: Image.Image) -> Tensor:
    """-> (3, H, W) uint8."""
    return torch.from_numpy(np.array(image)).permute(2, 0, 1)


def to_signed(pixels: Tensor) -> Tensor:
    """uint8 -> float32 in [-1, 1]."""
    return pixels.float() / 127.5 - 1


def imagenet_normalised(pixels: Tensor) -> Tensor:
    """(..., 3, H, W) uint8 -> float32, as DINOv2 and most detectors take it."""
    mean, spread = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], device=pixels.device)[..., None, None]
    return (pixels / 255 - mean) / spread


def to_image(signed: Tensor) -> Image.Image:
    """(3, H, W) in [-1, 1] -> image."""
    return Image.fromarray(((signed.float().clamp(-1, 1) + 1) * 127.5).round().byte().permute(1, 2, 0).cpu().numpy())
