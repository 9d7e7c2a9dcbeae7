"""A small autoencoder, on crops of the photographs and of their CNOCS maps."""

import random

from object_uni.data.module import ObjectUniData
from object_uni.data.views import Shot, shots_of, views_of
from object_uni.pictures import to_canvas
from object_uni.records import SceneRecord
from object_uni.stages.base import ObjectUniStage
from shared.geometry import render_cnocs
from shared.records.images import to_image, to_pixels
from shared.training.autoencoder import AutoencoderTraining, random_crop
from shared.training.samples import PixelBatch, Samples
from shared.training.stream import Draw

_CNOCS_SHARE = 0.2


class AutoencoderSamples(Samples):
    data: ObjectUniData
    needs = "a caption or a shared instance, so no generator will train"

    def usable(self, records: list[SceneRecord], training: bool) -> list[Shot]:
        shots = shots_of(records)
        return shots if not training or any(record.caption for record in records) or views_of(shots) else []

    def sample(self, item: Shot, draw: Draw) -> PixelBatch:
        side = self.data.image_px
        if random.Random(draw.seed).random() < _CNOCS_SHARE:
            layout = item.layout.mirrored() if draw.mirrored else item.layout
            cnocs, _ = render_cnocs(
                layout.location, layout.size, layout.angles_deg, layout.intrinsics * side, side, side
            )
            pixels = to_pixels(to_image(cnocs))
        else:
            pixels = to_canvas(self.data.picture(item.record).image, side, draw.mirrored)
        return PixelBatch([item.record.origin], [draw.seed], random_crop(pixels, self.data.crop_px, draw.seed)[None])


class AutoencoderStage(ObjectUniStage, AutoencoderTraining):
    """Object-Uni's autoencoder."""

    samples = AutoencoderSamples
