"""Orient Anything V1 (Wang et al.; CC BY 4.0) from its published weights, on stock classes."""

from collections.abc import Sequence

import torch
from PIL import Image
from torch import Tensor, nn
from transformers import Dinov2Config, Dinov2Model

from object_uni.pictures import CropConfig, object_crop
from object_uni.records import Box
from shared.errors import InputError
from shared.networks.devices import default_device
from shared.records.files import expecting
from shared.records.images import imagenet_normalised
from shared.storage.hub import load_weights_file

PUBLISHED_WEIGHTS = "Viglong/Orient-Anything/ronormsigma1/dino_weight.pt"
# Its demo pads an object to 85% of a square, of which the encoder sees the central 87.5%.
_CROP = CropConfig(224, context=0.015)
_ROTATION_BINS_BY_OUTPUTS = {902: 360, 722: 180}


def _under(weights: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): weight for name, weight in weights.items() if name.startswith(prefix)}


class OrientAnything:
    def __init__(self, weights: str = PUBLISHED_WEIGHTS, device: str | None = None) -> None:
        self.device = device or default_device()
        with expecting(weights, "a checkpoint of Orient Anything V1"):
            stored = load_weights_file(weights)
            outputs, width = stored["down_sampler.net1.0.weight"].shape
            self.rotation_bins = _ROTATION_BINS_BY_OUTPUTS[outputs]
            self.head = nn.Sequential(
                nn.Sequential(nn.Linear(width, outputs), nn.BatchNorm1d(outputs), nn.ReLU()),
                nn.Sequential(nn.Linear(outputs, outputs), nn.BatchNorm1d(outputs)),
            )
            for layers, name in zip(self.head, ("net1", "net2"), strict=True):
                layers.load_state_dict(_under(stored, f"down_sampler.{name}."))
            encoder = _under(stored, "dinov2.")
            config = Dinov2Config(
                hidden_size=width,
                num_hidden_layers=sum(name.endswith(".norm1.weight") for name in encoder),
                num_attention_heads=width // 64,
                image_size=14 * round((encoder["embeddings.position_embeddings"].shape[1] - 1) ** 0.5),
                patch_size=14,
            )
            # Unlike load_state_dict, this follows transformers' renaming of weights.
            self.encoder, faults = Dinov2Model.from_pretrained(
                None, config=config, state_dict=encoder, output_loading_info=True
            )
        if strays := [*faults["missing_keys"], *faults["unexpected_keys"]]:
            raise InputError(f"{weights} does not fit DINOv2: {len(strays)} weights differ, such as {strays[0]}")
        self.encoder.to(self.device).eval()
        self.head.to(self.device).eval()

    @torch.no_grad()
    def estimate(self, image: Image.Image, boxes: Sequence[Box]) -> Tensor:
        """(N, 3) in our conventions."""
        crops = torch.stack([object_crop(image, box, _CROP) for box in boxes]).to(self.device)
        logits = self.head(self.encoder(imagenet_normalised(crops)).last_hidden_state[:, 0])
        parts = logits[:, :-2].split([360, 180, self.rotation_bins], 1)
        azimuth, elevation, rotation = (part.argmax(1).cpu() for part in parts)
        return torch.stack([azimuth, 180 - elevation, (rotation - self.rotation_bins // 2) % 360], 1).float()
