"""Objects on the sphere, from a detector that only knows ordinary pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from PIL import Image
from torch import Tensor

from panoctrl.records import BFoV, PanoObject
from shared.geometry import bfov_area_sr, enclosing_bfov, perspective_views, ray_to_lonlat, spherical_iou
from shared.geometry.bfov import local_to_rays
from shared.judges.detector import Detector
from shared.records.images import to_image, to_pixels, to_signed

# Neighbours overlap by more than half, so that whatever is up to 55° wide lies whole in some view.
FOV_DEG = 100.0
VIEWS = (*((45.0 * step, -10.0) for step in range(8)), (0.0, 90.0), (0.0, -90.0))
_EDGE = 0.985  # in local coordinates
_WHOLE_VIEW = 0.9
_SAME_IOU, _SAME_OVERLAP, _CUT_OVERLAP = 0.4, 0.75, 0.35


@dataclass
class _Found:
    category: str
    score: float
    outline: Tensor  # (4 × pieces, 3) unit rays
    cut: bool  # by the edge of its view

    @property
    def bfov(self) -> Tensor:
        return enclosing_bfov(self.outline, ray_to_lonlat(self.outline.mean(0)))


def detect_objects(
    panorama: Image.Image, detector: Detector, categories: Sequence[str], view_px: int
) -> list[PanoObject]:
    # Views sample without filtering, so a much larger panorama would alias.
    pixels = to_signed(to_pixels(panorama.reduce(max(1, panorama.width // (3 * view_px)))))
    lon_deg, lat_deg = torch.tensor(VIEWS).T
    found = []
    for (lon, lat), view in zip(VIEWS, perspective_views(pixels, lon_deg, lat_deg, FOV_DEG, view_px), strict=True):
        for category, box, score in detector.detect(to_image(view), categories):
            edges = 2 * torch.tensor(box) / view_px - 1
            x1, y1, x2, y2 = edges.tolist()
            # Shown a bare floor or ceiling, a detector is apt to give the whole view a name.
            if category not in categories or min(x2 - x1, y2 - y1) > 2 * _WHOLE_VIEW:
                continue
            # The object touches each edge, but seldom a corner: off centre, corners would inflate its BFoV.
            touched = torch.tensor([[x1, (y1 + y2) / 2], [x2, (y1 + y2) / 2], [(x1 + x2) / 2, y1], [(x1 + x2) / 2, y2]])
            rays = local_to_rays(torch.tensor([lon, lat, FOV_DEG, FOV_DEG]), touched)
            found.append(
                _Found(category, score, rays / rays.norm(dim=1, keepdim=True), bool(edges.abs().max() > _EDGE))
            )
    # A piece that has grown may now reach another.
    while len(merged := _merged(found)) < len(found):
        found = merged
    return [
        PanoObject(category=it.category, bfov=BFoV.from_tensor(it.bfov), confidence=round(it.score, 3)) for it in found
    ]


def _merged(found: list[_Found]) -> list[_Found]:
    """A whole sighting stands for all that overlap it. Pieces of an object too large for any view are joined."""
    kept: list[_Found] = []
    boxes: list[Tensor] = []
    for new in sorted(found, key=lambda it: (it.cut, -it.score)):
        bfov = new.bfov
        same = None
        if kept:
            others = torch.stack(boxes)
            iou, areas, area = spherical_iou(bfov, others), bfov_area_sr(others), bfov_area_sr(bfov)
            overlap = iou * (area + areas) / (1 + iou) / areas.minimum(area)
            alike = torch.tensor([old.category == new.category for old in kept])
            # One object often gets another name in another view.
            matches = (alike & (overlap > (_CUT_OVERLAP if new.cut else _SAME_OVERLAP))) | (
                iou > torch.where(alike, _SAME_IOU, 0.7)
            )
            same = int((matches * (1 + iou)).argmax()) if matches.any() else None
        if same is None:
            kept.append(new)
            boxes.append(bfov)
        elif kept[same].cut and kept[same].category == new.category:
            kept[same].outline = torch.cat([kept[same].outline, new.outline])
            boxes[same] = kept[same].bfov
    return kept
