"""Layouts drawn on panoramas."""

from functools import cache, partial
from itertools import pairwise

import torch
from PIL import Image, ImageDraw, ImageOps

from panoctrl.records import PanoObject, bfov_tensor
from shared.geometry import SECTORS, bfov_outline, erp_rays, lonlat_to_pixel, ray_to_lonlat, sector_index
from shared.report.labels import write_labels


@cache
def sector_map(height: int) -> Image.Image:
    """An empty panorama with the sectors shaded and named."""
    sector = sector_index(ray_to_lonlat(erp_rays(height, 2 * height)))
    shade = torch.where(sector < 8, sector % 2 * 14, -14)[..., None] + torch.tensor([52, 64, 84])
    image = Image.fromarray(shade.byte().numpy())
    pen = ImageDraw.Draw(image)
    write = partial(pen.text, fill="#b8c4d8", font_size=max(10, height // 26))
    pen.line((0, height // 2, 2 * height, height // 2), "#66748c")
    for step in range(-4, 5):
        anchor = {-4: "lm", 4: "rm"}.get(step, "mm")
        write(((step + 4) * height / 4, 0.22 * height), SECTORS[step % 8], anchor=anchor)
    for name, y in zip(SECTORS[8:], (0.09, 0.91), strict=True):
        write((height, y * height), name, anchor="mm")
    return image


def with_directions(panorama: Image.Image) -> Image.Image:
    """With a strip below it that names them."""
    font_px = max(10, panorama.height // 20)
    marked = ImageOps.expand(panorama, (0, 0, 0, 2 * font_px), "white")
    pen = ImageDraw.Draw(marked)
    for step, (name, anchor) in enumerate(zip(("behind", "left", "ahead", "right", "behind"), "lmmmr", strict=True)):
        x = step * (panorama.width - 1) / 4
        pen.line((x, panorama.height, x, panorama.height + font_px // 3), "#444")
        pen.text((x, marked.height), name, "#444", anchor=f"{anchor}d", font_size=font_px)
    return marked


def draw_layout(panorama: Image.Image, objects: list[PanoObject], chosen: int | None = None) -> Image.Image:
    """A copy with each object's BFoV outlined and named. The `chosen` one stands out."""
    drawn = panorama.copy()
    pen = ImageDraw.Draw(drawn)
    width, height = drawn.size
    bfovs, font_px = bfov_tensor(objects), max(10, height // 24)
    outlines = lonlat_to_pixel(ray_to_lonlat(bfov_outline(bfovs)), height, width)
    centres = lonlat_to_pixel(bfovs[:, :2], height, width).tolist()
    labels = []
    for row, (thing, outline, (x, y)) in enumerate(zip(objects, outlines, centres, strict=True)):
        colour = "#ffb020" if row == chosen else "white"
        for (x1, y1), (x2, y2) in pairwise(torch.cat([outline, outline[:1]]).tolist()):
            # A step across the seam is drawn once at each edge.
            jump = width * round((x2 - x1) / width)
            for shift in {0, jump}:
                pen.line((x1 + shift, y1, x2 - jump + shift, y2), colour, max(1, height // 256))
        label = " ".join((thing.phrase or thing.category).split())
        labels.append((label, (x, y - thing.bfov.height * height / 360 - 0.7 * font_px), colour))
    write_labels(drawn, labels, font_px)
    return drawn
