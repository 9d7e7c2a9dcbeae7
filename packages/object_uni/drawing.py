"""Boxes, axes and cuboids drawn on pictures."""

import re
from collections import Counter
from pathlib import Path

import torch
from PIL import Image, ImageDraw

from object_uni.layout import layouts_of, pixel_intrinsics
from object_uni.records import SceneRecord
from shared.geometry import CUBOID_EDGES, angles_to_matrix, cuboid_corners, project_points, render_cnocs
from shared.records.images import open_image, save_image

DRAWING_NAME = re.compile(r".*\.poses(-\d+)?\.jpg")
_AXIS_COLOURS = ("#ff2020", "#20d020", "#3070ff")  # front, left, up, as in CNOCS
# Front, left, top, the three opposite them, and the background.
_FACE_COLOURS = ((205, 70, 70), (80, 165, 90), (80, 120, 205), (105,) * 3, (135,) * 3, (80,) * 3, (38, 44, 56))


def draw_poses(image: Image.Image, record: SceneRecord) -> Image.Image:
    """A copy with a framed record's boxes, names and axes. An object with no clear front gets only its up axis."""
    drawn = image.copy()
    pen = ImageDraw.Draw(drawn)
    scale, line_px = image.width / record.size_px[0], max(1, round(max(image.size) / 400))
    for number, thing in enumerate(record.objects, 1):
        x1, y1, x2, y2 = (edge * scale for edge in thing.box or ())
        pen.rectangle((x1, y1, x2, y2), outline="white", width=line_px)
        if thing.orientation:
            x, y, length = (x1 + x2) / 2, (y1 + y2) / 2, 0.45 * max(x2 - x1, y2 - y1)
            axes = zip(angles_to_matrix(torch.tensor(thing.angles_deg())).T.tolist(), _AXIS_COLOURS, strict=True)
            shown = list(axes)[0 if thing.faces_a_way else 2 :]
            for (right, down, _), colour in sorted(shown, key=lambda axis: -axis[0][2]):
                for fill, width in (("black", 2 * line_px + 2), (colour, 2 * line_px)):
                    pen.line((x, y, x + length * right, y + length * down), fill, width)
        label, font_px = f"{number}. {thing.category}", max(10, max(image.size) // 32)
        pen.text((x1 + 3, y1), label, "white", stroke_width=1, stroke_fill="black", font_size=font_px)
    return drawn


def draw_cuboids(scene: SceneRecord, chosen: int | None = None) -> Image.Image:
    """A framed scene's cuboids, with front, left and top in the axes' colours. The `chosen` one stands out."""
    (layout,), (width, height), intrinsics = layouts_of([scene]), scene.size_px, pixel_intrinsics(scene)
    cuboids = layout.location, layout.size, layout.angles_deg
    cnocs, index = render_cnocs(*cuboids, intrinsics, height, width)
    face = torch.cat([cnocs, -cnocs]).max(0).indices.masked_fill(index < 0, len(_FACE_COLOURS) - 1)
    drawn = Image.fromarray(torch.tensor(_FACE_COLOURS, dtype=torch.uint8)[face].numpy())
    pen, corners = ImageDraw.Draw(drawn), project_points(cuboid_corners(*cuboids), intrinsics)
    for row, (thing, points) in enumerate(zip(scene.objects, corners, strict=True)):
        colour = "#ffb020" if row == chosen else "white"
        for ends in CUBOID_EDGES:
            pen.line(points[list(ends)].flatten().tolist(), colour, 2 if row == chosen else 1)
        label = f"{row + 1}. {thing.category}"
        pen.text(points.mean(0).tolist(), label, colour, anchor="mm", stroke_width=2, stroke_fill="black", font_size=18)
    return drawn


def drawing_paths(records: list[SceneRecord], folder: Path) -> list[Path]:
    """`photo.jpg` is drawn to `photo.poses.jpg`, so no folder can lose an original. A name that repeats is numbered."""
    seen: Counter[str] = Counter()
    paths = []
    for stem in (record.image_path().stem for record in records):
        seen[stem.casefold()] += 1
        number = f"-{count}" if (count := seen[stem.casefold()]) > 1 else ""
        paths.append(folder / f"{stem}.poses{number}.jpg")
    return paths


def save_drawing(record: SceneRecord, path: Path) -> None:
    save_image(draw_poses(open_image(record.image_path()), record), path)
