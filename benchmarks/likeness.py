"""How like the true pictures of some scenes the drawn ones are, in DINOv2's tokens."""

import torch
from torch import Tensor
from torch.nn import functional as F
from transformers import AutoModel

from benchmarks.timing import Table
from shared.backbones.autoencoder import Autoencoder
from shared.evaluation.metrics import FrechetDistance
from shared.networks.devices import fast_autocast
from shared.records.images import imagenet_normalised

_FEATURE_HEIGHT_PX = 112


def with_change(values: Tensor, first: Tensor) -> str:
    """The mean of (scenes,), and its change from the first contender's with a 95% interval."""
    change = (values - first) / first.mean()
    return f"{values.mean():.4f} ({change.mean():+.1%} ±{1.96 * change.std() / len(change) ** 0.5:.1%})"


def _frechet(drawn: Tensor, true: Tensor) -> float:
    rows = torch.cat([F.pad(it.flatten(0, 1), (1, 0), value=real) for real, it in enumerate((drawn, true))])
    rows = rows.cpu().double()
    return FrechetDistance(drawn.shape[-1]).statistic(rows, rows.new_ones(1, len(rows))).item()


class Likeness:
    """True pictures pass through the autoencoder too, which is not on trial."""

    def __init__(self, autoencoder: Autoencoder, true_latents: Tensor) -> None:
        self.autoencoder = autoencoder
        self.encoder = AutoModel.from_pretrained("facebook/dinov2-small").to(true_latents.device)
        self.true_features = self._features(true_latents)

    @torch.no_grad()
    def _features(self, latents: Tensor) -> Tensor:
        """(N, patches, width) of unit length."""
        features = []
        for part in latents.split(64):
            pictures = self.autoencoder.decode(part).clamp(-1, 1)
            pictures = F.interpolate(pictures, scale_factor=_FEATURE_HEIGHT_PX / pictures.shape[2], mode="bilinear")
            with fast_autocast(latents.device):
                features.append(self.encoder(imagenet_normalised(127.5 * (pictures + 1))).last_hidden_state)
        return F.normalize(torch.cat(features).float(), dim=-1)

    def distances(self, latents: Tensor) -> tuple[Tensor, float]:
        """The cosine distance (N,) from each scene's true picture, and Fréchet's from all."""
        features = self._features(latents)
        return 1 - (features * self.true_features).sum(-1).mean(1), _frechet(features, self.true_features)

    def __call__(self, drawn: list[Tensor]) -> Table:
        """A line for each contender's latents."""
        found = list(map(self.distances, drawn))
        return [{"Distance": with_change(each, found[0][0]), "Fréchet": f"{whole:.4f}"} for each, whole in found]
