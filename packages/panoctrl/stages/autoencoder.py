"""A small autoencoder, on crops of the panoramas."""

from panoctrl.data.module import PanoCtrlData
from panoctrl.records import PanoRecord
from panoctrl.stages.base import PanoCtrlStage
from shared.training.autoencoder import AutoencoderTraining, random_crop
from shared.training.samples import PixelBatch, Samples
from shared.training.stream import Draw


class AutoencoderSamples(Samples):
    data: PanoCtrlData

    def sample(self, item: PanoRecord, draw: Draw) -> PixelBatch:
        crop = random_crop(self.data.pixels(item), self.data.crop_px, draw.seed)
        return PixelBatch([item.origin], [draw.seed], crop[None])


class AutoencoderStage(PanoCtrlStage, AutoencoderTraining):
    """PanoCtrl's autoencoder."""

    samples = AutoencoderSamples
