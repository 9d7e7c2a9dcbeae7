"""Draws conventions.png with the project's own geometry: python docs/draw_conventions.py"""

import random
from pathlib import Path

import torch
from PIL import Image, ImageDraw

from object_uni.drawing import draw_poses
from object_uni.layout import cnocs_map, framed, placed_object
from object_uni.records import Orientation, SceneRecord
from panoctrl.drawing import draw_layout, sector_map
from panoctrl.records import BFoV, PanoObject
from shared.geometry import allocentric_to_camera
from shared.records.images import to_image
from shared.world.scenes import Scene
from shared.world.things import Thing

SIDE_PX, CAPTION_PX = 170, 26
POSES = {
    "azimuth 0": (0, 75, 0),
    "azimuth 90": (90, 75, 0),
    "azimuth 180": (180, 75, 0),
    "azimuth 270": (270, 75, 0),
    "polar 30": (0, 30, 0),
    "rotation 30": (0, 75, 30),
}
BOXES = {"lon -90": (-90, -15, 60, 35), "lat 40": (45, 40, 50, 30), "on the seam": (170, -25, 60, 40)}


def chair_and_cnocs(angles_deg: tuple[float, ...]) -> list[Image.Image]:
    placed = placed_object("chair", (0.5, 0.5), 0.9, Orientation.from_angles(list(angles_deg)))
    chair, angles = Thing.sample("chair", random.Random(0)), torch.tensor(angles_deg).float()
    chair.colour, chair.centre_m, chair.size_m = "yellow", torch.tensor(placed.location), torch.tensor(placed.size)
    chair.matrix = allocentric_to_camera(angles, chair.centre_m)
    record = framed(SceneRecord(objects=[placed], width=SIDE_PX, height=SIDE_PX))
    render = to_image(Scene([chair], angles[None], torch.full((2, 3), 0.6)).render(2 * SIDE_PX)).reduce(2)
    return [draw_poses(render, record), to_image(cnocs_map(record))]


def main() -> None:
    width = len(POSES) * SIDE_PX
    sheet = Image.new("RGB", (width, CAPTION_PX + 2 * SIDE_PX + width // 2), "white")
    for column, (name, angles_deg) in enumerate(POSES.items()):
        ImageDraw.Draw(sheet).text(((column + 0.5) * SIDE_PX, CAPTION_PX / 2), name, "black", anchor="mm", font_size=17)
        for row, picture in enumerate(chair_and_cnocs(angles_deg)):
            sheet.paste(picture, (column * SIDE_PX, CAPTION_PX + row * SIDE_PX))
    objects = [
        PanoObject(category=name, bfov=BFoV(**dict(zip(BFoV.model_fields, box, strict=True))))
        for name, box in BOXES.items()
    ]
    sheet.paste(draw_layout(sector_map(width // 2), objects), (0, CAPTION_PX + 2 * SIDE_PX))
    sheet.save(Path(__file__).with_name("conventions.png"), optimize=True)


if __name__ == "__main__":
    main()
