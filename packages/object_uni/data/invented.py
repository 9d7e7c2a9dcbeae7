"""Layouts with no picture. Text + Pose → Spatial Text can have as many as it likes, in every orientation."""

import random

import torch

from object_uni.layout import DEFAULT_FOCAL_SIDES, Layout
from shared.geometry import unproject_pixels
from shared.records.sizes import typical_size_m


def invented_layout(rng: random.Random, categories: list[str], max_objects: int) -> Layout:
    names = rng.choices(categories, k=rng.randint(2, max_objects))
    frame = torch.tensor(rng.choice([[1.0, 1.0], [1.0, rng.uniform(0.3, 1)], [rng.uniform(0.55, 1), 1.0]]))
    focal = DEFAULT_FOCAL_SIDES * rng.choice([1, rng.uniform(0.4, 1.5)])
    intrinsics = torch.tensor([focal, focal, 0.5, 0.5])
    size = torch.tensor([[extent * rng.uniform(0.8, 1.25) for extent in typical_size_m(name)] for name in names])
    centres = 0.5 + frame * torch.tensor([[rng.uniform(-0.42, 0.42) for _ in "xy"] for _ in names])
    depth = focal * size.norm(dim=1) / torch.tensor([rng.uniform(0.15, 0.7) for _ in names]) / frame.min()
    location = unproject_pixels(centres, intrinsics) * depth[:, None]

    def angles_deg() -> list[float]:
        # Most things in pictures are nearly upright.
        if rng.random() < 0.7:
            return [rng.uniform(0, 360), rng.uniform(40, 110), rng.uniform(-30, 30) % 360]
        return [rng.uniform(0, 360), rng.uniform(0, 180), rng.uniform(0, 360)]

    angles = torch.tensor([angles_deg() for _ in names])
    return Layout(names, centres.tile(2), angles, location, size, intrinsics, frame).turned(angles)
