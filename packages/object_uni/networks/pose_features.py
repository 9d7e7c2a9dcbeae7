"""Boxes and poses as vectors."""

import torch
from torch import Tensor
from torch.nn import functional as F

from object_uni.layout import Layout
from shared.geometry import angles_to_matrix
from shared.networks.layers import fourier_features

BOX_FEATURES = 32
POSE_FEATURES = 52
STEP_FEATURES = 5


def box_features(boxes: Tensor) -> Tensor:
    """(N, 4) -> (N, BOX_FEATURES)."""
    return fourier_features(boxes / 2, 4)


def pose_features(layout: Layout) -> Tensor:
    """(N, POSE_FEATURES) orientation, proportions and place in the picture."""
    log_size = layout.size.log()
    parts = [
        fourier_features(layout.angles_deg / 360, 4),
        angles_to_matrix(layout.angles_deg).flatten(1),
        log_size - log_size.mean(1, keepdim=True),
        fourier_features(layout.centres_in_picture() * 0.75, 3),
        4 * layout.boxes - 2,
    ]
    return torch.cat(parts, 1)


def step_features(layout: Layout) -> Tensor:
    """(N, STEP_FEATURES) the direction from the object before, in the picture and in camera axes; 0 for the first."""
    places = (layout.boxes[:, :2] + layout.boxes[:, 2:], layout.location)
    return 2 * torch.cat([F.normalize(place.diff(dim=0, prepend=place[:1]), dim=1) for place in places], 1)
