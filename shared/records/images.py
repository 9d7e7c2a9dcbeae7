"""Image files to upright RGB pixels, and back."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pillow_heif
import torch
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.PngImagePlugin import PngInfo
from torch import Tensor

from shared.errors import InputError, Unusable
from shared.progress import progress
from shared.records.files import is_stream, replacing
from shared.records.guard import note_input
from shared.records.photo_sphere import sphere_fields
from shared.records.schema import Record

WRITTEN_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
IMAGE_SUFFIXES = (
    *WRITTEN_SUFFIXES,
    *(".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jp2", ".jpe", ".mpo"),
    *(".pbm", ".pgm", ".pnm", ".ppm", ".psd", ".qoi", ".tga", ".tif", ".tiff"),
)
# These hold light, not a picture of it, and no one exposure is right.
RADIANCE_SUFFIXES = (".exr", ".hdr", ".pfm")
_TONE_MAP = "it has a high dynamic range; tone-map it to 8 or 16 bits first"
_MAX_JPEG_SEGMENT_BYTES = 65504
# For each EXIF orientation: whether a viewer mirrors the stored pixels, and its counterclockwise quarter turns then.
_EXIF_TURNS = {2: (True, 0), 3: (False, 2), 4: (True, 2), 5: (True, 1), 6: (False, 3), 7: (True, 3), 8: (False, 1)}


@contextmanager
def _explaining(path: Path, origin: str = "") -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise Unusable(f"{origin}cannot read image {path}: no such file", "missing") from error
    except (EOFError, OSError, RuntimeError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        cause = _TONE_MAP if path.suffix.lower() in RADIANCE_SUFFIXES else " ".join(str(error).split())
        raise Unusable(f"{origin}cannot read image {path}: {cause}", "unreadable") from error


def _stored(path: Path) -> Image.Image:
    try:
        return Image.open(note_input(path))
    except UnidentifiedImageError:
        if not pillow_heif.is_supported(path):
            raise
    # Registering its opener would change Pillow for the whole process.
    image = pillow_heif.HeifImageFile(path)
    if Image.MAX_IMAGE_PIXELS and image.width * image.height > 2 * Image.MAX_IMAGE_PIXELS:
        raise Image.DecompressionBombError(f"it has more than {2 * Image.MAX_IMAGE_PIXELS} pixels")
    return image


def open_image(path: Path) -> Image.Image:
    with _explaining(path), _stored(path) as stored:
        return upright_rgb(stored)


def open_thumbnail(path: Path, side_px: int) -> Image.Image:
    """At most this large. A JPEG is decoded at a fraction of its size, which is many times faster."""
    with _explaining(path), _stored(path) as stored:
        stored.draft(None, (side_px, side_px * min(stored.size) // max(stored.size) or 1))
        image = upright_rgb(stored)
    image.thumbnail((side_px, side_px))
    return image


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow would clip deep grey pixels at 255."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.asarray(image)
    white = 1 if image.mode == "F" else 65535
    if not 0 <= values.min() <= values.max() <= white:
        raise InputError(_TONE_MAP)
    return Image.fromarray((values * 255 + 0.5 if image.mode == "F" else values >> 8).astype(np.uint8))


def upright_rgb(stored: Image.Image) -> Image.Image:
    """8-bit RGB as a viewer shows it: turned by its EXIF tag, with transparency over white."""
    turned = ImageOps.exif_transpose(stored)
    image = _in_eight_bits(turned)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image if image.mode == "RGB" else image.convert("RGB")
    # A grey or CMYK profile does not describe these pixels.
    kept = ["xmp", "exif", *["icc_profile"] * (stored.mode in ("RGB", "RGBA", "P", "PA"))]
    image.info = {name: turned.info[name] for name in kept if turned.info.get(name)}
    return image


class Header(NamedTuple):
    """What a picture's file says, beside its pixels."""

    size_px: tuple[int, int]  # upright
    mirrored: bool  # to make the stored pixels upright
    quarter_turns: int  # counterclockwise, after that
    sphere: dict[str, str]  # its GPano fields

    @property
    def stored_size_px(self) -> tuple[int, int]:
        return self.size_px[::-1] if self.quarter_turns % 2 else self.size_px

    def upright_box(self, box: Sequence[float]) -> tuple[float, float, float, float]:
        """Of x1, y1, x2, y2 in the stored pixels."""
        (x1, y1, x2, y2), (width, height) = box, self.stored_size_px
        if self.mirrored:
            x1, x2 = width - x2, width - x1
        for _ in range(self.quarter_turns):
            x1, y1, x2, y2, width, height = y1, width - x2, y2, width - x1, height, width
        return x1, y1, x2, y2


def image_header(path: Path, origin: str = "") -> Header:
    """The picture is decoded, as small as can be, so that damage shows now."""
    with _explaining(path, origin and f"{origin}: "):
        status = note_input(path).stat()
        return _header(path, status.st_mtime_ns, status.st_size)


def image_size(record: Record) -> tuple[int, int]:
    """Width and height of a record's upright image."""
    return image_header(record.image_path(), record.origin).size_px


@lru_cache(maxsize=1 << 16)
def _header(path: Path, *_version: int) -> Header:
    with _stored(path) as image:
        width, height = image.size
        image.draft("L", (1, 1))
        image.load()
        _in_eight_bits(image)
        mirrored, turns = _EXIF_TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1), (False, 0))
        return Header((height, width) if turns % 2 else (width, height), mirrored, turns, sphere_fields(image))


def check_image_suffix(path: Path) -> None:
    if path.suffix.lower() not in WRITTEN_SUFFIXES and not (is_stream(path) and not path.suffix):
        raise InputError(f"{path}: an image's name must end in one of {', '.join(WRITTEN_SUFFIXES)}")


def save_image(image: Image.Image, path: Path, comment: str = "") -> None:
    """With its XMP, EXIF and colour profile. A pipe or a device with no suffix gets a PNG."""
    check_image_suffix(path)
    xmp, png_text = image.info.get("xmp", b""), PngInfo()
    if xmp:
        png_text.add_itxt("XML:com.adobe.xmp", xmp.decode(errors="replace"))
    if comment:
        png_text.add_text("comment", comment)
    parts = {"xmp": xmp, "exif": image.info.get("exif", b"")}
    metadata = {name: part for name, part in parts.items() if len(part) <= _MAX_JPEG_SEGMENT_BYTES}
    metadata["icc_profile"] = image.info.get("icc_profile")
    with replacing(path) as scratch:
        image.save(
            scratch,
            None if path.suffix else "PNG",
            quality=95,
            subsampling=0,
            pnginfo=png_text,
            comment=comment,
            **metadata,
        )


def _in_srgb(image: Image.Image) -> Image.Image:
    with suppress(KeyError, ImageCms.PyCMSError):  # no profile, or a damaged one, which viewers ignore too
        profile = io.BytesIO(image.info["icc_profile"])
        return ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB")) or image
    return image


def save_animation(frames: Sequence[Image.Image], path: Path) -> None:
    """A GIF that loops every three seconds. It can hold no colour profile, so its colours are converted to sRGB."""
    rest, duration_ms = map(_in_srgb, progress(frames[1:], "Saving")), max(3000 // len(frames), 20)
    with replacing(path) as scratch:
        _in_srgb(frames[0]).save(scratch, save_all=True, append_images=rest, duration=duration_ms, loop=0)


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
