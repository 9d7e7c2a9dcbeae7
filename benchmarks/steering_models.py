"""Stand-ins for the published models, which have learned the procedural world and take no boxes.

python -m benchmarks.steering_models MODEL FOLDER [STEPS] [LORA_STEPS]

The base model is the generator of MODEL, a PanoCtrl demo, trained on without PanoControl on captions that name objects
and no direction. As the published ones know ordinary pictures as well as panoramas, it also sees strips of rooms.
Its LoRA then learns to fill a green canvas around some views, on captions of the objects that those do not show.
"""

import random
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest.mock import patch

import torch
from peft import LoraConfig
from safetensors.torch import load_file
from torch import Tensor, nn

from panoctrl.data.world import draw_room
from panoctrl.networks.model import PanoCtrl
from panoctrl.published.generator import Generator
from panoctrl.published.klein360 import on_green
from panoctrl.published.views import view_around
from panoctrl.records import PanoObject, PanoRecord, bfov_tensor, wrap_lon
from shared.backbones.text import Embedding
from shared.geometry import bfov_mask
from shared.networks.devices import default_device, fast_autocast, has_native_bf16
from shared.networks.layers import padded
from shared.progress import progress
from shared.records.categories import join_phrases
from shared.records.files import read_records
from shared.records.images import open_image, to_pixels, to_signed
from shared.storage.model_folder import save_weights
from shared.training.optimizer import OptimizerConfig, build_optimizer, rate_factor
from shared.world.dataset import WorldConfig, write_world

_LORA = LoraConfig(r=16, lora_alpha=16, target_modules=r".*blocks.*\.(attn\.to_[qkv]|to_out\.0|proj_mlp|proj_out)")
_OPTIMIZER = OptimizerConfig(3e-3, "muon")
_SHOWN_SHARE = 0.7  # of a room's objects. The LoRA must invent the rest, as in a real panorama.
_STRIP_DEG, _OBJECT_WEIGHT = 90, 4
_BASE, _OUTPAINTING = "base.safetensors", "outpainting.safetensors"
PANORAMAS_A_STEP, STRIPS_A_STEP = 2, 10

Room = tuple[Tensor, PanoRecord]


class Uncontrolled(Generator):
    """A PanoCtrl model's generator, without PanoControl."""

    def velocity(self, latents: Tensor, sigma: Tensor, prompt: Embedding, references: Sequence[Tensor] = ()) -> Tensor:
        predict: Any = self.backbone.predict

        def with_references(*given: Any) -> Tensor:
            def each_picture(index: int, text: Tensor, image: Tensor) -> tuple[Tensor, Tensor]:
                return text, torch.cat([given[3](index, text, it)[1] for it in image.chunk(1 + len(references), 1)], 1)

            return predict(*given[:3], each_picture, references, *given[5:])

        with patch.object(self.backbone, "predict", with_references):
            return self.backbone(latents, sigma, prompt, SimpleNamespace(layers={}), None)


def stand_in(model: str, folder: Path | None = None, lora: bool = False) -> Generator:
    """Without the `folder` that `train` wrote, the model's own generator."""
    network = PanoCtrl.load(model).to(default_device())
    backbone = network.denoiser
    if folder:
        backbone.load_state_dict(load_file(folder / _BASE))
    if folder and lora:
        backbone.transformer.add_adapter(_LORA)
        assert not backbone.load_state_dict(load_file(folder / _OUTPAINTING), strict=False).unexpected_keys
    return Uncontrolled(network.text, network.autoencoder, backbone, network.flow, network.config.height)


def undirected_caption(objects: Sequence[PanoObject]) -> str:
    return join_phrases([thing.phrase or "" for thing in objects])


def _at_a_pole(thing: PanoObject) -> bool:
    return thing.bfov.sector in ("above", "below")


class _Sample(NamedTuple):
    pictures: Tensor  # (1 + references, C, h, w)
    weights: Tensor  # (h, w) of the loss
    objects: list[PanoObject]
    named: list[PanoObject]  # by the caption

    def turned(self, first: int, width: int) -> _Sample:
        pictures, weights = (it.roll(-first, -1)[..., :width] for it in (self.pictures, self.weights))
        return self._replace(pictures=pictures, weights=weights)

    def strip(self, rng: random.Random) -> _Sample:
        """Near one of its objects."""
        columns = self.weights.shape[1]
        lon_deg = (rng.choice(self.objects).bfov.lon if self.objects else 0) + rng.uniform(-20, 20)
        seen = [it for it in self.named if _at_a_pole(it) or abs(wrap_lon(it.bfov.lon - lon_deg)) < _STRIP_DEG / 2]
        first = round((lon_deg + 180 - _STRIP_DEG / 2) / 360 * columns)
        return self._replace(named=seen).turned(first, columns * _STRIP_DEG // 360)


@torch.no_grad()
def _sample(generator: Generator, pictures: list[Tensor], layout: PanoRecord, named: list[PanoObject]) -> _Sample:
    latents = generator.autoencoder.encode(torch.stack(pictures).to(generator.device))
    small = bfov_tensor([it for it in layout.objects if not _at_a_pole(it)])
    weights = 1.0 + _OBJECT_WEIGHT * bfov_mask(small, *latents.shape[2:]).any(0)
    return _Sample(latents, weights.to(generator.device), layout.objects, named)


def _partly_green(generator: Generator, pixels: Tensor, layout: PanoRecord, rng: random.Random) -> _Sample:
    unshown = [it for it in layout.objects if rng.random() > _SHOWN_SHARE]
    views = list(map(view_around, bfov_tensor([it for it in layout.objects if it not in unshown])))
    if not views or rng.random() < 0.2:
        views.append(torch.tensor([rng.uniform(-180, 180), 0, rng.uniform(50, 100), rng.uniform(50, 90)]))
    canvas = on_green(pixels, bfov_mask(torch.stack(views), *pixels.shape[1:]).any(0))
    return _sample(generator, [pixels, canvas], layout, unshown)


def _fit(generator: Generator, samples: list[_Sample], shares: Iterable[float]) -> None:
    """`shares` tell how far along each step is."""
    device, rng, blank = generator.device, random.Random(0), generator.text([""]).blank
    optimizer = build_optimizer(generator.backbone, _OPTIMIZER, has_native_bf16(device))
    encoded: dict[str, tuple[Tensor, Tensor]] = {}

    def prompts(captions: list[str]) -> Embedding:
        if new := sorted(set(captions) - set(encoded)):
            text = generator.text(new).embedding
            rows = zip(new, text.features, text.attended(), text.pooled, strict=True)
            encoded.update({caption: (features[own], pooled) for caption, features, own, pooled in rows})
        features, pooled = zip(*map(encoded.get, captions), strict=True)
        return Embedding(*padded(list(features)), torch.stack(pooled))

    def loss(batch: list[_Sample]) -> Tensor:
        pictures, weights, _, named = zip(*batch, strict=True)
        latents, *references = torch.stack(pictures).unbind(1)
        noised = generator.flow.add_noise(latents, [rng.getrandbits(32) for _ in batch])
        prompt = prompts(list(map(undirected_caption, named))).where(noised.conditioned, blank)
        with fast_autocast(device):
            found = generator.velocity(noised.latents, noised.sigma, prompt, references)
        return ((found - noised.velocity).square().mean(1) * torch.stack(weights)).mean()

    columns = samples[0].weights.shape[1]
    for share in shares:
        panoramas = [it.turned(rng.randrange(columns), columns) for it in rng.choices(samples, k=PANORAMAS_A_STEP)]
        (loss(panoramas) + 2 * loss([it.strip(rng) for it in rng.choices(samples, k=STRIPS_A_STEP)])).backward()
        nn.utils.clip_grad_norm_(generator.backbone.parameters(), 1.0)
        optimizer.scale_rates(rate_factor(round(1e4 * share), 1e4, _OPTIMIZER))
        optimizer.step()
        optimizer.zero_grad()


def train(
    generator: Generator, rooms: list[Room], folder: Path, shares: Iterable[float], lora_shares: Iterable[float]
) -> None:
    """The base model and then its LoRA, each saved as it ends. See `_fit` for the shares."""
    rng, backbone = random.Random(0), generator.backbone.requires_grad_()

    def save(name: str, lora: bool) -> None:
        weights = {key: it.half() for key, it in backbone.state_dict().items() if ("lora_" in key) == lora}
        save_weights(weights, folder / name)

    folder.mkdir(parents=True, exist_ok=True)
    _fit(generator, [_sample(generator, [pixels], layout, layout.objects) for pixels, layout in rooms], shares)
    save(_BASE, lora=False)
    backbone.requires_grad_(False).transformer.add_adapter(_LORA)
    _fit(generator, [_partly_green(generator, *it, rng) for it in rooms[::3]], lora_shares)
    save(_OUTPAINTING, lora=True)


def training_rooms(height: int, folder: str = WorldConfig.folder) -> list[Room]:
    world = write_world(WorldConfig(folder, height, train=3000, val=48, test=200), draw_room)
    records = read_records(world / "train.jsonl", PanoRecord)
    return [(to_signed(to_pixels(open_image(Path(str(it.image))))), it) for it in records]


def main(model: str, folder: Path, steps: int = 3600, lora_steps: int = 1000) -> None:
    shares = (progress(torch.linspace(0, 1, count).tolist(), "Training") for count in (steps, lora_steps))
    torch.manual_seed(0)
    generator = stand_in(model)
    train(generator, training_rooms(generator.height), folder, *shares)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), *map(int, sys.argv[3:]))
