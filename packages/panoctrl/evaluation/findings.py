"""What the report says and shows about a finished model."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor
from tqdm import tqdm

from panoctrl.data.module import PanoCtrlData
from panoctrl.data.salience import salient_objects
from panoctrl.drawing import draw_layout
from panoctrl.evaluation.judge import RoomJudge
from panoctrl.evaluation.placement import boundary_steps, localisation_floor_deg, placement_scores, seam_ratio
from panoctrl.networks.denoiser import PATCH
from panoctrl.pipeline import PanoCtrlPipeline
from panoctrl.records import PanoRecord
from shared.records.images import open_image, to_pixels, to_signed
from shared.report.page import Example, Findings

_SHOWN = 8
_SHOWN_SIZE = (384, 192)
_SEAM_PANORAMAS = 32


def examine(model: Path, data: PanoCtrlData, judge_folder: Path | None) -> Findings:
    pipeline = PanoCtrlPipeline.from_pretrained(model)
    findings = Findings()
    if "joint" not in pipeline.network.trained_stages:
        return findings
    truths = []
    for number, record in enumerate(data.held_out[: None if judge_folder else _SHOWN]):
        objects = salient_objects(record.objects, min(4, data.max_objects))
        caption = data.describe(record, objects, random.Random(f"held out {number}")).text
        truths.append(PanoRecord(image=record.image, caption=caption, objects=objects))
    if not truths:
        return findings

    parsed = [layout for layout, _ in pipeline.parse_and_count([truth.caption or "" for truth in truths])]
    from_prompts, from_layouts = _generate(pipeline, parsed), _generate(pipeline, truths)
    findings.galleries["From a prompt"] = [
        Example(layout.caption or "", {"parsed layout": _shown(image, layout), "generated": _shown(image)})
        for layout, image in zip(parsed[:_SHOWN], from_prompts, strict=False)
    ]
    findings.galleries["From a held-out panorama's layout"] = [
        Example("", {"true": _shown(open_image(truth.image), truth), "generated": _shown(image, truth)})
        for truth, image in zip(truths[:_SHOWN], from_layouts, strict=False)
        if truth.image
    ]
    if judge_folder:
        findings.metrics = _judged(pipeline, RoomJudge.load(judge_folder), data, truths, from_prompts, from_layouts)
    return findings


def _generate(pipeline: PanoCtrlPipeline, layouts: Sequence[PanoRecord]) -> list[Image.Image]:
    return list(tqdm(pipeline.generate_lazily(layouts, range(len(layouts))), "Generating", len(layouts), mininterval=1))


def _shown(image: Image.Image, layout: PanoRecord | None = None) -> Image.Image:
    return draw_layout(image.resize(_SHOWN_SIZE, Image.Resampling.LANCZOS), layout.objects if layout else [])


def _stacked(images: Sequence[Image.Image]) -> Tensor:
    return to_signed(torch.stack([to_pixels(image) for image in images]))


def _yawed(record: PanoRecord, yaw_deg: float) -> PanoRecord:
    """The objects move, and the caption stays as it was."""
    return record.model_copy(update={"objects": [thing.at_lon(thing.bfov.lon + yaw_deg) for thing in record.objects]})


def _judged(
    pipeline: PanoCtrlPipeline,
    judge: RoomJudge,
    data: PanoCtrlData,
    truths: list[PanoRecord],
    from_prompts: list[Image.Image],
    from_layouts: list[Image.Image],
) -> dict[str, dict[str, float]]:
    token_px = PATCH * pipeline.network.autoencoder.stride

    def score(asked: list[PanoRecord], images: list[Image.Image]) -> dict[str, float]:
        panoramas = _stacked(images)
        scores = placement_scores(asked, [judge.detect(panorama) for panorama in panoramas])
        return scores | {"seam_ratio": seam_ratio(panoramas, token_px)}

    # Each layout turned away from its caption, or under the caption of another room, which names other objects.
    edited = [
        _yawed(truth, 90 + 37 * number % 180)
        if number % 2
        else truth.model_copy(update={"caption": truths[number - 1].caption})
        for number, truth in enumerate(truths)
    ]
    renders = [open_image(truth.image_path()) for truth in truths]
    behind = [_yawed(truth, 180 - truth.objects[0].bfov.lon) for truth in truths[:_SEAM_PANORAMAS]]
    at_seam = _stacked(_generate(pipeline, behind))
    true_at_seam = torch.stack(
        [
            panorama.roll(round((180 - truth.objects[0].bfov.lon) / 360 * panorama.shape[-1]), -1)
            for panorama, truth in zip(_stacked(renders[:_SEAM_PANORAMAS]), truths, strict=False)
        ]
    )
    in_front = boundary_steps(_stacked(_generate(pipeline, [_yawed(layout, 180) for layout in behind])), token_px)
    floor = {"localisation_floor_deg": localisation_floor_deg(data.splits.train, truths)}
    return {
        "judge on true renders": score(truths, renders),
        "judge on shuffled prompts": score(truths, from_prompts[1:] + from_prompts[:1]),
        "from prompts": score(truths, from_prompts) | floor,
        "from layouts": score(truths, from_layouts),
        "from layouts that contradict their captions": score(edited, _generate(pipeline, edited)),
        "with an object on the seam": {
            "seam_ratio": seam_ratio(at_seam, token_px),
            "seam_ratio_of_true_renders": seam_ratio(true_at_seam, token_px),
            # An object has edges of its own, so the fair comparison is the same object on another boundary.
            "seam_over_same_objects_in_front": (
                boundary_steps(at_seam, token_px)[0] / in_front[len(in_front) // 2]
            ).item(),
        },
    }
