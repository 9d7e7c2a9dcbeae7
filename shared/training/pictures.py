"""Sample pictures in the logger, while a stage trains."""

from pathlib import Path
from typing import Any

from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import Logger, MLFlowLogger, TensorBoardLogger
from PIL import Image

from shared.records.images import save_image, to_pixels
from shared.report.page import Example


def contact_sheet(examples: list[Example]) -> Image.Image:
    """A row for each example."""
    rows = [list(example.pictures.values()) for example in examples]
    width, height = (max(picture.size[axis] for row in rows for picture in row) for axis in (0, 1))
    sheet = Image.new("RGB", (width * max(map(len, rows)), height * len(rows)), "white")
    for y, row in enumerate(rows):
        for x, picture in enumerate(row):
            sheet.paste(picture, (x * width, y * height))
    return sheet


def log_picture(logger: Logger, name: str, picture: Image.Image, step: int) -> None:
    """Lightning's loggers have no common call for this. One that takes no pictures gets a file in its folder."""
    sink: Any = logger
    if isinstance(logger, TensorBoardLogger):
        sink.experiment.add_image(name, to_pixels(picture), step)
    elif isinstance(logger, MLFlowLogger):
        sink.experiment.log_image(logger.run_id, picture, key=name, step=step)
    elif hasattr(logger, "log_image"):
        sink.log_image(name, [picture], step)
    elif hasattr(sink.experiment, "log_image"):
        sink.experiment.log_image(picture, name=name, step=step)
    elif folder := logger.log_dir or logger.save_dir:
        save_image(picture, Path(folder) / "pictures" / f"{name}-{step}.png")


class SamplePictures(Callback):
    """After each validation, what the model makes of a few validation records.

    Args:
        count: How many. 0 turns it off.
    """

    def __init__(self, count: int = 2) -> None:
        self.count = count

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if not self.count or not trainer.loggers or trainer.state.fn != "fit":
            return
        module: Any = pl_module
        # Every rank samples, since sharded weights are gathered by all of them together.
        with trainer.precision_plugin.forward_context():
            galleries = module.sample_pictures(self.count)
        for name, examples in galleries.items():
            for logger in trainer.loggers if trainer.is_global_zero and examples else []:
                log_picture(
                    logger, name.partition(" (")[0].replace("'", ""), contact_sheet(examples), trainer.global_step
                )
