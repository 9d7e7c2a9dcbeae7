"""Choosing a detector by its name."""

from typing import Any

from shared.judges.detector import Detector, HubDetector
from shared.judges.grounding_dino import OriginalGroundingDino


def load_detector(
    name: str, device: Any = None, threshold: float | None = None, short_side_px: int | None = None
) -> Detector:
    """A hub id or folder for transformers, or one of Grounding DINO's original .pth checkpoints."""
    if not name.endswith(".pth"):
        return HubDetector(name, device, threshold, short_side_px)
    return OriginalGroundingDino(name, device, threshold, short_side_px)
