"""Image + Pose → Image: turning an object to a new view."""

from collections.abc import Iterator, Sequence

import torch
from PIL import Image, ImageOps

from object_uni.layout import (
    layouts_of,
    pixel_boxes,
    require_orientations,
)
from object_uni.networks.model import Condition
from object_uni.networks.reader import Prompt
from object_uni.pictures import from_canvas, paste_regions, to_canvas
from object_uni.records import Box, Orientation
from object_uni.tasks.generate import Generating
from object_uni.tasks.photos import Photo, Picture
from shared.errors import InputError
from shared.progress import progress
from shared.records.files import faults_at

TURNTABLE_PX = 1024


def _shrunk(photo: Photo, side_px: int) -> Photo:
    if max(photo.image.size) <= side_px:
        return photo
    image = ImageOps.contain(photo.image, (side_px, side_px))
    scales = (image.width / photo.image.width, image.height / photo.image.height) * 2
    objects = [
        thing.model_copy(update={"box": tuple(edge * scale for edge, scale in zip(box, scales, strict=True))})
        for thing, box in zip(photo.record.objects, photo.record.boxes, strict=True)
    ]
    return Photo(
        photo.record.model_copy(update={"width": image.width, "height": image.height, "objects": objects}), image
    )


class Rotating(Generating):
    def rotate(
        self,
        picture: Picture,
        box: Box,
        azimuth: float,
        polar: float | None = None,
        rotation: float | None = None,
        seed: int | None = None,
        steps: int | None = None,
        guidance: float | None = None,
    ) -> Image.Image:
        """The picture with the boxed object facing the given way. An angle that is left out stays as estimated."""
        photo = self._posed(picture, box)
        now = photo.record.objects[0].angles_deg()
        with faults_at("the new orientation"):
            target = Orientation(
                azimuth=azimuth,
                polar=now[1] if polar is None else polar,
                rotation=now[2] if rotation is None else rotation,
            )
        return next(self.turn([photo], [target], seed, steps, guidance))

    def turntable(
        self,
        picture: Picture,
        box: Box,
        frames: int = 24,
        seed: int | None = None,
        steps: int | None = None,
        guidance: float | None = None,
    ) -> list[Image.Image]:
        """One whole turn about the object's own up axis, from where it now faces, in frames of at most 1,024 px."""
        if not 2 <= frames <= 360:
            raise InputError(f"a turntable has 2 to 360 frames, not {frames}")
        photo = self._posed(picture, box)
        azimuth, polar, rotation = photo.record.objects[0].angles_deg()
        targets = [
            Orientation(azimuth=azimuth + 360 * n / frames, polar=polar, rotation=rotation) for n in range(frames)
        ]
        turned = self.turn([_shrunk(photo, TURNTABLE_PX)] * frames, targets, seed, steps, guidance)
        return list(progress(turned, "Turning", frames))

    def _posed(self, picture: Picture, box: Box) -> Photo:
        self.network.require("novel_views", "turning an object")
        photo = self.photo(picture, [box])
        return photo._replace(record=require_orientations(next(self.estimate_photos([photo]))))

    def turn(
        self,
        photos: Sequence[Photo],
        targets: Sequence[Orientation],
        seed: int | None = None,
        steps: int | None = None,
        guidance: float | None = None,
    ) -> Iterator[Image.Image]:
        """Each photo with its first object, whose pose is known, turned. The pixels away from it stay."""
        self.network.require("novel_views", "turning an object")
        config, conditions, regions = self.network.config, [], []
        for photo, layout, target in zip(photos, layouts_of([photo.record for photo in photos]), targets, strict=True):
            before = layout.take([0])
            after = before.turned(torch.tensor([[target.azimuth, target.polar, target.rotation]]))
            prompt = Prompt(picture=to_canvas(photo.image, config.language.image_px), layout=after)
            conditions.append(Condition(prompt, to_canvas(photo.image, config.image_px), before))
            regions.append(pixel_boxes(torch.cat([before.boxes, after.boxes]), photo.record))
        canvases = self._sample(conditions, [seed or 0] * len(conditions), steps, guidance)
        for photo, canvas, boxes in zip(photos, canvases, regions, strict=True):
            yield paste_regions(photo.image, from_canvas(canvas, photo.image.size), boxes)
