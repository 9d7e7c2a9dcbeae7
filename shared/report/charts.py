"""Curves and histograms as pictures."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

History = dict[str, list[tuple[int, float]]]


def _new_axes() -> Axes:
    return Figure(figsize=(4, 2.8), layout="constrained").subplots()


def _picture(axes: Axes) -> Image.Image:
    buffer = io.BytesIO()
    axes.figure.savefig(buffer, format="png")  # type: ignore[union-attr]
    return Image.open(buffer).convert("RGB")


def loss_curves(stage: str, history: History) -> Image.Image:
    axes = _new_axes()
    for name, label, style in (("train/loss", "training", "-"), ("val/loss", "validation", "o-")):
        if points := history.get(name):
            # Means over runs of steps: single batches are too noisy to read.
            steps, losses = np.transpose([run.mean(0) for run in np.array_split(points, min(len(points), 60))])
            axes.plot(steps, losses, style, label=label, markersize=3)
    axes.set(
        title=f"The {stage.replace('_', ' ')} stage",
        xlabel="training step",
        ylabel="loss (lower is better)",
        yscale="log",
    )
    axes.legend(frameon=False)
    return _picture(axes)


def angle_histogram(title: str, angles_deg: Sequence[float], low_deg: int, high_deg: int) -> Image.Image:
    axes = _new_axes()
    axes.stairs(*np.histogram(angles_deg, 36, (low_deg, high_deg)), fill=True)
    axes.set(title=title, xlabel="degrees", ylabel="objects", xticks=np.linspace(low_deg, high_deg, 5))
    return _picture(axes)
