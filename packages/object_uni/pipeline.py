"""Estimating, describing, generating and turning with a trained model."""

from pathlib import Path

from object_uni.networks.model import ObjectUni
from object_uni.tasks.photos import DEFAULT_DETECTOR
from object_uni.tasks.rotate import Rotating
from shared.networks.devices import default_device
from shared.storage.quiet import loading_quietly


class ObjectUniPipeline(Rotating):
    """Each task builds on the one before it: see `object_uni.tasks`."""

    @classmethod
    def from_pretrained(
        cls, model: str | Path, device: str | None = None, detector: str = DEFAULT_DETECTOR
    ) -> "ObjectUniPipeline":
        """Load a run's `model/` folder, or a hub id. The detector is loaded only for a picture without boxes."""
        with loading_quietly():
            return cls(ObjectUni.load(model).to(device or default_device()), detector)
