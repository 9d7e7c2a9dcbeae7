"""The flags that both `evaluate` commands have."""

from dataclasses import dataclass
from pathlib import Path

from shared.judges.names import CLIP


@dataclass
class CommonSettings:
    model: str | None = None
    images: Path | None = None
    predictions: Path | None = None
    clip: str | None = CLIP
    judge: str | None = None
    seed: int | None = None
    steps: int | None = None
    guidance: float | None = None
    device: str | None = None
    output: Path | None = None
    overwrite: bool = False
