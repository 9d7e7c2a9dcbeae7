"""One HTML file with curves, metrics and pictures, which opens straight from disk."""

import base64
import io
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure
from PIL import Image

from shared.records.files import replacing

History = dict[str, list[tuple[int, float]]]


@dataclass
class Example:
    """A condition, and labelled pictures to compare."""

    text: str
    pictures: dict[str, Image.Image]


@dataclass
class Findings:
    """Tables of scores and galleries of examples, each under its heading."""

    metrics: dict[str, dict[str, float]] = field(default_factory=dict)
    galleries: dict[str, list[Example]] = field(default_factory=dict)


def _data_url(image: Image.Image) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=92, subsampling=0)
    return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()


def _loss_curves(stage: str, history: History) -> Image.Image:
    figure = Figure(figsize=(4, 2.8), layout="constrained")
    axes = figure.subplots()
    for name, style in (("train/loss", "-"), ("val/loss", "o-")):
        if points := history.get(name):
            # Means over runs of steps: single batches are too noisy to read.
            steps, losses = np.transpose([run.mean(0) for run in np.array_split(points, min(len(points), 60))])
            axes.plot(steps, losses, style, label=name, markersize=3)
    axes.set(title=stage, xlabel="step", yscale="log")
    axes.legend(frameon=False)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png")
    return Image.open(buffer).convert("RGB")


def write_report(
    path: Path,
    title: str,
    source: str,
    metrics: dict[str, dict[str, float]],
    histories: dict[str, History],
    skipped: dict[str, str],
    galleries: dict[str, list[Example]],
) -> None:
    environment = Environment(loader=PackageLoader("shared.report", "."), autoescape=True)
    environment.filters["data_url"] = _data_url
    curves = {stage: _loss_curves(stage, history) for stage, history in histories.items()}
    page = environment.get_template("page.html").render(
        title=title, source=source, metrics=metrics, curves=curves, skipped=skipped, galleries=galleries
    )
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8")
