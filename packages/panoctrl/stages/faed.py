"""The autoencoder that FAED is measured with."""

from pathlib import Path
from typing import Any

import torch

from panoctrl.data.module import PanoCtrlData
from panoctrl.evaluation.faed import Faed, FaedConfig
from panoctrl.evaluation.findings import reconstructions
from panoctrl.networks.model import PanoCtrlConfig
from panoctrl.records import PanoRecord
from shared.records.images import to_signed
from shared.report.page import Example, Findings
from shared.training.module import Scores, StageModule
from shared.training.samples import PixelBatch, Samples
from shared.training.stream import Draw


class FaedSamples(Samples):
    data: PanoCtrlData

    def sample(self, item: PanoRecord, draw: Draw) -> PixelBatch:
        return PixelBatch([item.origin], [draw.seed], self.data.pixels(item, draw.mirrored)[None])


class FaedStage(StageModule):
    """FAED's autoencoder.

    Args:
        network: The generator that it will score. Only its height matters.
    """

    stage = "faed"
    network_class = Faed
    samples = FaedSamples

    def __init__(self, network: PanoCtrlConfig, **kwargs: Any) -> None:
        super().__init__(FaedConfig(network.height), **kwargs)

    def scores(self, batch: PixelBatch) -> Scores:
        panoramas = to_signed(batch.pixels)
        return {"loss": torch.nn.functional.l1_loss(self.network(panoramas), panoramas)}

    def galleries(self, data: PanoCtrlData, count: int) -> dict[str, list[Example]]:
        return reconstructions(self.network, data, data.splits.validation[:count])

    @staticmethod
    def examine(model: Path, data: PanoCtrlData, judge_folder: Path | None) -> Findings:
        return Findings(galleries=reconstructions(Faed.load(model), data, data.held_out))
