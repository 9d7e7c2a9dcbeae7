"""Whether a picture's objects are where, and facing how, a scene says."""

from collections.abc import Sequence

import torch
from PIL import Image
from scipy.optimize import linear_sum_assignment

from object_uni.evaluation.judge import SceneJudge
from object_uni.evaluation.orientation import angles_of, means
from object_uni.losses import angle_errors
from object_uni.records import Box, SceneRecord
from shared.geometry import box_iou
from shared.networks.detector import Detection

_LOCATED_IOU = 0.6


def match_detections(scene: SceneRecord, detections: Sequence[Detection]) -> list[tuple[Box, float]]:
    """Each object's detected box and IoU. A detection answers one object of its category; a miss keeps its own box."""
    matches = [(box, 0.0) for box in scene.boxes]
    if matches and detections:
        overlaps = box_iou(torch.tensor(scene.boxes)[:, None], torch.tensor([found.box for found in detections]))
        overlaps *= torch.tensor(
            [[thing.category == found.category for found in detections] for thing in scene.objects]
        )
        for row, column in zip(*linear_sum_assignment(overlaps, maximize=True), strict=True):
            if overlaps[row, column] > 0:
                matches[row] = detections[column].box, overlaps[row, column].item()
    return matches


def placement_scores(
    scenes: Sequence[SceneRecord], images: Sequence[Image.Image], judge: SceneJudge
) -> dict[str, float]:
    """Table 2's measures. An object that is not detected has IoU 0, and its angles are read where it should be."""
    overlaps: list[float] = []
    angles_deg = []
    for scene, image in zip(scenes, images, strict=True):
        boxes, ious = zip(*match_detections(scene, judge.detect(image)), strict=True)
        overlaps += ious
        angles_deg.append(judge.estimate(image, boxes))
    iou = torch.tensor(overlaps)
    errors = angle_errors(torch.cat(angles_deg), *angles_of(scenes))
    return {"objects": len(iou), **means({"mIoU": 100 * iou, "Acc_ls": 100 * (iou > _LOCATED_IOU), **errors})}
