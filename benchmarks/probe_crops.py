"""How much azimuth each kind of crop holds: python -m benchmarks.probe_crops DINOV2 MANIFEST...

A ridge regression from the anchor's frozen features to harmonics of the azimuth is cross-validated by picture, so this
compares crops without training a model for each.
"""

import sys

import torch
from torch import Tensor
from tqdm import tqdm

from object_uni.layout import labelled_photo
from object_uni.networks.anchor import AnchorConfig, PoseAnchor
from object_uni.pictures import CropConfig, object_crop
from object_uni.records import SceneRecord
from shared.geometry import circular_distance_deg
from shared.networks.devices import fast_autocast
from shared.networks.stock import StockConfig
from shared.records.files import read_records
from shared.records.images import open_image
from shared.storage.cache import Cache

_FOLDS, _GRID, _RIDGE = 5, 4, 0.1


def _harmonics(azimuth_deg: Tensor) -> Tensor:
    phases = azimuth_deg.deg2rad()[:, None] * torch.arange(1, 4)
    return torch.cat([phases.cos(), phases.sin()], 1)


def _errors_deg(features: Tensor, azimuth_deg: Tensor, fold: Tensor) -> Tensor:
    features = features - features.mean(0)
    kernel = features @ features.T
    kernel, found = kernel / kernel.diag().mean() + 1, torch.zeros_like(azimuth_deg)
    for held in (fold == number for number in range(_FOLDS)):
        seen = kernel[~held][:, ~held]
        weights = torch.linalg.solve(seen + _RIDGE * torch.eye(len(seen)), _harmonics(azimuth_deg[~held]))
        found[held] = (kernel[held][:, ~held] @ weights @ _harmonics(torch.arange(360.0)).T).argmax(1).float()
    return circular_distance_deg(found, azimuth_deg)


@torch.no_grad()
def main(encoder: str, *manifests: str) -> None:
    records = [record for manifest in manifests for record in read_records(manifest, SceneRecord, labelled_photo)]
    azimuth_deg = torch.tensor([thing.angles_deg()[0] for record in records for thing in record.objects])
    fold = torch.tensor([number % _FOLDS for number, record in enumerate(records) for _ in record.objects])
    for side_px in (224, 518):
        crop = CropConfig(side_px)
        anchor = PoseAnchor(AnchorConfig(encoder=StockConfig(encoder), crop=crop, grid=_GRID), 1, 1).eval()
        parts = []
        for record in tqdm(records):
            image = open_image(record.image_path())
            with fast_autocast(torch.device("cpu")):
                parts.append(
                    anchor.encode([object_crop(image, box, crop) for box in record.boxes], Cache()).cells.float()
                )
        cells = torch.cat(parts)
        for grid, features in ((1, cells.mean(1)), (_GRID, cells.flatten(1))):
            errors = _errors_deg(features, azimuth_deg, fold)
            spread = 1.96 * errors.std() / len(errors) ** 0.5
            print(f"{side_px} px, grid {grid}: {errors.mean():.1f}° ±{spread:.1f} on {len(errors)} objects", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
