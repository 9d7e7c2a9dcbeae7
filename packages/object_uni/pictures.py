"""Photographs to and from the squares that the networks work on."""

from PIL import Image, ImageDraw, ImageFilter, ImageOps
from torch import Tensor

from object_uni.records import Box
from shared.records.images import to_pixels

_BICUBIC = Image.Resampling.BICUBIC


def _fit(image: Image.Image, window: Box, side_px: int, fill: str) -> Image.Image:
    """What the image shows of a window, scaled to fit a square and centred on it."""
    scale = side_px / max(window[2] - window[0], window[3] - window[1])
    seen = (max(window[0], 0), max(window[1], 0), min(window[2], image.width), min(window[3], image.height))
    size = [max(round((seen[axis + 2] - seen[axis]) * scale), 1) for axis in (0, 1)]
    corner = [round((seen[axis] - (window[axis] + window[axis + 2]) / 2) * scale + side_px / 2) for axis in (0, 1)]
    square = Image.new("RGB", (side_px, side_px), fill)
    square.paste(image.resize((size[0], size[1]), _BICUBIC, seen, reducing_gap=3), (corner[0], corner[1]))
    return square


def to_canvas(image: Image.Image, side_px: int, mirror: bool = False) -> Tensor:
    """(3, side, side) uint8: the whole image, centred on grey."""
    square = _fit(image, (0, 0, *image.size), side_px, "grey")
    return to_pixels(ImageOps.mirror(square) if mirror else square)


def from_canvas(canvas: Image.Image, size_px: tuple[int, int]) -> Image.Image:
    """The inverse of `to_canvas`."""
    left, top = ((1 - side / max(size_px)) * canvas.width / 2 for side in size_px)
    return canvas.resize(size_px, _BICUBIC, (left, top, canvas.width - left, canvas.height - top))


def object_crop(
    image: Image.Image, box: Box, side_px: int, context: float, mirror: bool = False, turn_deg: float = 0.0
) -> Tensor:
    """(3, side, side) uint8: a box with `context` of its longer side around it, on white, turned counterclockwise."""
    margin = context * max(box[2] - box[0], box[3] - box[1])
    square = _fit(image, (box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin), side_px, "white")
    square = ImageOps.mirror(square) if mirror else square
    return to_pixels(square.rotate(turn_deg, _BICUBIC, fillcolor="white"))


def paste_regions(original: Image.Image, edited: Image.Image, boxes: list[Box]) -> Image.Image:
    """`edited` inside the boxes, fading to `original` just outside them."""
    feather_px = 0.015 * max(original.size)
    mask = Image.new("L", original.size)
    for x1, y1, x2, y2 in boxes:
        grown = 2 * feather_px
        ImageDraw.Draw(mask).rectangle((x1 - grown, y1 - grown, x2 + grown, y2 + grown), 255)
    return Image.composite(edited, original, mask.filter(ImageFilter.BoxBlur(feather_px)))
