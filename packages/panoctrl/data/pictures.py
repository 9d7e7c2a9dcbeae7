"""A panorama as training sees it."""

from PIL import Image
from torch import Tensor

from shared.records.images import to_pixels


def panorama_pixels(image: Image.Image, height: int, mirror: bool) -> Tensor:
    """(3, height, 2 × height) uint8."""
    pixels = to_pixels(image.resize((2 * height, height), Image.Resampling.BICUBIC))
    return pixels.flip(-1) if mirror else pixels
