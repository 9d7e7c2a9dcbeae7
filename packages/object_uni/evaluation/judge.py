"""A detector and an orientation estimator for the procedural scenes.

They see only pixels, learn from true renders, and share no weights with the model.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional as F

from object_uni.layout import mirrored_boxes
from object_uni.networks.anchor import PoseHeads, PoseLogits
from object_uni.pictures import to_canvas
from object_uni.records import Box
from shared.geometry import box_iou
from shared.judges.detector import Detection
from shared.networks.layers import conv_stack
from shared.networks.staged import StagedNetwork, Vocabulary
from shared.records.images import to_signed

_SCAN_PX, CELLS, _CROP_PX = 64, 8, 48
_CROP_ZOOM = 1.1


@dataclass
class SceneJudgeConfig:
    image_px: int
    width: int = 96


def centre_and_size(boxes: Tensor) -> tuple[Tensor, Tensor]:
    return (boxes[..., :2] + boxes[..., 2:]) / 2, boxes[..., 2:] - boxes[..., :2]


class SceneJudge(StagedNetwork):
    """The cells near an object's centre vote for its box. A second network then reads its crop."""

    kind = "object-uni-judge"
    config_class = SceneJudgeConfig
    stages = ("judge",)
    name, published = "the procedural world's own judge", False

    def __init__(self, config: SceneJudgeConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.scanner = nn.Sequential(conv_stack(64, (2, 2, 2, 1, 1, 1)), nn.Conv2d(64, 5, 1))
        body = conv_stack(config.width, (2, 1, 2, 1, 2, 1, 2))
        self.reader = nn.Sequential(body, nn.Flatten(), nn.Linear(config.width * (_CROP_PX // 16) ** 2, 256))
        self.heads = PoseHeads(256, len(self.categories))
        self.refine = nn.Sequential(nn.GELU(), nn.Linear(256, 4))

    def stage_parameters(self, stage: str) -> list[nn.Parameter]:
        return list(self.parameters())

    def scan(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """(B, 3, S, S) -> each cell's logit of being near a centre (B, cells), its box (B, cells, 4), and its place."""
        small = F.interpolate(images, _SCAN_PX, mode="bilinear", antialias=True)
        cells = self.scanner(small.contiguous(memory_format=torch.channels_last)).float().flatten(2).mT
        steps = (torch.arange(CELLS, device=images.device) + 0.5) / CELLS
        places = torch.cartesian_prod(steps, steps).flip(1)
        reach = 0.2 * cells.new_tensor([-1, -1, 1, 1]) + 0.1 * cells[..., 1:]
        return cells[..., 0], places.tile(2) + reach, places

    def read(self, images: Tensor, boxes: Tensor) -> tuple[PoseLogits, Tensor]:
        """An image (N, 3, S, S) for each box (N, 4) -> poses, and the boxes made more exact."""
        centre, size = centre_and_size(boxes)
        side = size.amax(1, keepdim=True)
        steps = (torch.arange(_CROP_PX, device=images.device) + 0.5) / _CROP_PX - 0.5
        offsets = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1) * (_CROP_ZOOM * side)[:, None, None]
        crops = F.grid_sample(
            images, 2 * (centre[:, None, None] + offsets) - 1, padding_mode="zeros", align_corners=False
        )
        features = self.reader(crops.contiguous(memory_format=torch.channels_last))
        reach = 0.4 * boxes.new_tensor([-1, -1, 1, 1]) + 0.1 * self.refine(features).float()
        return self.heads(features), centre.tile(2) + side * reach

    def _look(self, image: Image.Image) -> Tensor:
        return to_signed(to_canvas(image, self.config.image_px))[None].to(self.device)

    @torch.no_grad()
    def detect(self, image: Image.Image, categories: Sequence[str] = ()) -> list[Detection]:
        """In a square picture. It is not told what to look for."""
        pixels = self._look(image)
        logits, voted, _ = self.scan(pixels)
        chances, voted = logits[logits > -0.5].sigmoid(), voted[logits > -0.5]
        agreement = (box_iou(voted[:, None], voted) > 0.5) * chances
        boxes, scores = [], []
        while len(agreement) and agreement.sum(1).max() > 0.8:
            votes = agreement[agreement.sum(1).argmax()].clone()
            agreement[:, votes > 0] = 0
            boxes.append(votes @ voted / votes.sum())
            scores.append(votes.max().item())
        if not boxes:
            return []
        poses, refined = self.read(pixels.expand(len(boxes), -1, -1, -1), torch.stack(boxes))
        found = zip(
            poses.category.argmax(1).tolist(), (refined.clamp(0, 1) * image.width).tolist(), scores, strict=True
        )
        return [Detection(self.categories[index], tuple(box), score) for index, box, score in found]

    @torch.no_grad()
    def estimate(self, image: Image.Image, boxes: Sequence[Box]) -> Tensor:
        """(N, 3) angles for pixel boxes in a square picture."""
        places = torch.tensor(boxes, device=self.device).reshape(-1, 4) / image.width
        pixels = self._look(image).expand(len(places), -1, -1, -1)
        mirror = self.read(pixels.flip(-1), mirrored_boxes(places))[0]
        return self.read(pixels, places)[0].with_mirror_image(mirror).angles_deg().cpu()
