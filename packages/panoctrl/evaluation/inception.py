"""The Inception v3 of FID and IS, as torch-fidelity and torchmetrics run it."""

import hashlib
import io
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor
from torch_fidelity.feature_extractor_inceptionv3 import URL_INCEPTION_V3, FeatureExtractorInceptionV3

from shared.errors import InputError
from shared.judges.names import INCEPTION
from shared.networks.devices import default_device
from shared.records.files import expecting
from shared.records.images import to_pixels
from shared.storage.hub import load_weights_file

FEATURES, CLASSES = 2048, 1008
_FILE = Path(URL_INCEPTION_V3).name


class Inception:
    def __init__(self, weights: str = INCEPTION, device: str | None = None) -> None:
        self.name, self.device = weights, device or default_device()
        if weights == INCEPTION:
            try:
                stored = torch.hub.load_state_dict_from_url(URL_INCEPTION_V3, check_hash=True, weights_only=True)
            except (OSError, RuntimeError) as error:
                raise InputError(
                    f"cannot download Inception v3 ({error}). Fetch {URL_INCEPTION_V3} and give --inception FILE, "
                    "or leave FID and IS out with --inception none"
                ) from error
            self.name, self.published = _FILE, True
        else:
            stored = load_weights_file(weights)
            # The published file's name ends with the start of its hash.
            content = Path(weights).read_bytes() if Path(weights).is_file() else b""
            self.published = hashlib.sha256(content).hexdigest()[:8] == Path(_FILE).stem[-8:]
        # torch-fidelity would run any code in a file, so it gets only the tensors that have been read safely.
        safe = io.BytesIO()
        torch.save(stored, safe)
        safe.seek(0)
        with expecting(weights, "the weights of Inception v3"):
            self.model = FeatureExtractorInceptionV3("inception", ["2048", "logits_unbiased"], safe).to(self.device)

    @torch.no_grad()
    def __call__(self, image: Image.Image) -> tuple[Tensor, Tensor]:
        """Features (2048,) and logits (1008,). The model squeezes the whole picture itself, without antialiasing."""
        features, logits = self.model(to_pixels(image)[None].to(self.device))
        return features[0].cpu(), logits[0].cpu()
