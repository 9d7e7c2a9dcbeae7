"""Layouts drawn on panoramas."""

from itertools import pairwise

import torch
from PIL import Image, ImageDraw

from panoctrl.records import PanoObject, bfov_tensor
from shared.geometry import bfov_outline, lonlat_to_pixel, ray_to_lonlat


def draw_layout(panorama: Image.Image, objects: list[PanoObject]) -> Image.Image:
    """A copy with each object's BFoV outlined and named."""
    drawn = panorama.copy()
    pen = ImageDraw.Draw(drawn)
    width, height = drawn.size
    bfovs = bfov_tensor(objects)
    outlines = lonlat_to_pixel(ray_to_lonlat(bfov_outline(bfovs)), height, width)
    for thing, outline, (x, y) in zip(
        objects, outlines, lonlat_to_pixel(bfovs[:, :2], height, width).tolist(), strict=True
    ):
        for start, end in pairwise(torch.cat([outline, outline[:1]]).tolist()):
            if abs(start[0] - end[0]) < width / 2:  # a longer step crosses the seam
                pen.line([*start, *end], fill="white", width=max(1, height // 256))
        label = thing.phrase or thing.category
        half_length = pen.textlength(label) / 2
        x = min(max(x, half_length), width - half_length)
        y = min(max(y - thing.bfov.height * height / 360 - 7, 7), height - 7)
        pen.text((x, y), label, fill="white", anchor="mm", stroke_width=1, stroke_fill="black")
    return drawn
