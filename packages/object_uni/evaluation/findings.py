"""What the report says and shows about a finished model."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor
from tqdm import tqdm

from object_uni.data.module import ObjectUniData
from object_uni.data.views import View, other_view, shots_of, views_of
from object_uni.drawing import draw_poses
from object_uni.evaluation.judge import SceneJudge
from object_uni.evaluation.orientation import means, orientation_scores, word_scores
from object_uni.evaluation.placement import placement_scores
from object_uni.language.spatial import spatial_text
from object_uni.layout import cnocs_map, layouts_of
from object_uni.networks.reader import Prompt
from object_uni.pipeline import ObjectUniPipeline, Photo
from object_uni.records import SceneRecord
from shared.records.images import open_image, to_image, to_pixels
from shared.report.page import Example, Findings

_SHOWN = 8
_SHOWN_SIDE_PX = 256
# Writing and sampling are slow, so without a judge only this many records are used for them.
_UNJUDGED = 32


def examine(model: Path, data: ObjectUniData, judge_folder: Path | None) -> Findings:
    pipeline = ObjectUniPipeline.from_pretrained(model)
    judge = SceneJudge.load(judge_folder) if judge_folder else None
    stages, findings = pipeline.network.trained_stages, Findings()
    records = [record for record in data.held_out if record.objects]
    limit = None if judge else _UNJUDGED
    mixed = random.Random(0).sample(records, len(records))
    if records and "understanding" in stages:
        _orientation(pipeline, data.splits.tests or {"validation": records}, findings)
        _words(pipeline, mixed[:limit], findings)
    if (scenes := [record for record in mixed if record.caption][:limit]) and "generation" in stages:
        _generation(pipeline, scenes, judge, findings)
    if (views := views_of(shots_of(records))) and "novel_views" in stages:
        _novel_views(pipeline, random.Random(0).sample(views, len(views))[:limit], judge, findings)
    return findings


def _shown(image: Image.Image, record: SceneRecord | None = None) -> Image.Image:
    scale = _SHOWN_SIDE_PX / (image.width * image.height) ** 0.5
    resized = image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS)
    return draw_poses(resized, record) if record else resized


def _unlabelled(record: SceneRecord) -> SceneRecord:
    """Only the picture and its boxes."""
    return SceneRecord.model_validate({"image": record.image, "objects": [{"box": box} for box in record.boxes]})


def _orientation(pipeline: ObjectUniPipeline, sources: dict[str, list[SceneRecord]], findings: Findings) -> None:
    estimates = {
        name: pipeline.estimate([_unlabelled(record) for record in records]) for name, records in sources.items()
    }
    pooled = ([record for records in by_source.values() for record in records] for by_source in (sources, estimates))
    findings.metrics["orientation"] = orientation_scores(*pooled)
    if len(sources) > 1:
        findings.metrics |= {
            f"orientation on {name}": orientation_scores(sources[name], estimates[name]) for name in sources
        }


def _words(pipeline: ObjectUniPipeline, truths: list[SceneRecord], findings: Findings) -> None:
    photos = [pipeline.photo(truth.image_path(), truth.boxes) for truth in truths]
    estimates, layouts = list(pipeline.estimate_photos(photos)), layouts_of(truths)
    lines = pipeline.write_lines([pipeline.prompt(photo) for photo in photos], layouts_of(estimates))
    told = pipeline.write_lines([Prompt(truth.caption or "") for truth in truths], layouts)
    findings.metrics["spatial text from a picture"] = word_scores(layouts, lines)
    findings.metrics["spatial text from poses"] = word_scores(layouts, told)
    findings.galleries["Orientation and spatial text (axes: front red, left green, up blue)"] = [
        Example(
            spatial_text([thing.category for thing in estimate.objects], written),
            {"true": _shown(photo.image, truth), "estimated": _shown(photo.image, estimate)},
        )
        for photo, truth, estimate, written in zip(photos[:_SHOWN], truths, estimates, lines, strict=False)
    ]


def _generation(
    pipeline: ObjectUniPipeline, scenes: list[SceneRecord], judge: SceneJudge | None, findings: Findings
) -> None:
    images = list(tqdm(pipeline.generate_lazily(scenes, range(len(scenes))), "Generating", len(scenes), mininterval=1))
    findings.galleries["From a caption and poses"] = [
        Example(
            scene.caption or "",
            {
                "poses": _shown(to_image(cnocs_map(scene)), scene),
                "generated": _shown(image),
                "true": _shown(open_image(scene.image_path())),
            },
        )
        for scene, image in zip(scenes[:_SHOWN], images, strict=False)
    ]
    if judge:
        findings.metrics |= {
            "generated": placement_scores(scenes, images, judge),
            "judge on true renders": placement_scores(scenes, [open_image(s.image_path()) for s in scenes], judge),
            "judge on shuffled conditions": placement_scores(scenes, images[1:] + images[:1], judge),
        }


def _alone(view: View) -> SceneRecord:
    return view.shot.record.model_copy(update={"objects": [view.shot.record.objects[view.row]]})


def _pixel_errors(images: Sequence[Image.Image], truths: Sequence[Image.Image], scenes: list[SceneRecord]) -> Tensor:
    """Mean absolute error, from 0 to 255, inside each target's box."""
    errors = []
    for image, truth, scene in zip(images, truths, scenes, strict=True):
        found, wanted = (to_pixels(it.resize(truth.size).crop(scene.boxes[0])).float() for it in (image, truth))
        errors.append((found - wanted).abs().mean())
    return torch.stack(errors)


def _novel_views(pipeline: ObjectUniPipeline, views: list[View], judge: SceneJudge | None, findings: Findings) -> None:
    """As `rotate` does it: from a picture and a box, with the object's present pose estimated."""
    rng = random.Random(0)
    targets, sources = [_alone(view) for view in views], [_alone(other_view(view, rng)) for view in views]
    inputs, truths = ([open_image(record.image_path()) for record in records] for records in (sources, targets))
    photos = [Photo(*pair) for pair in zip(pipeline.estimate(list(map(_unlabelled, sources))), inputs, strict=True)]
    images = list(
        pipeline.turn(photos, [thing.orientation for t in targets for thing in t.objects if thing.orientation])
    )
    findings.galleries["Turning one object"] = [
        Example(
            "", {"input": _shown(photo.image, photo.record), "turned": _shown(image), "true": _shown(truth, target)}
        )
        for photo, image, truth, target in zip(photos[:_SHOWN], images, truths, targets, strict=False)
    ]
    for name, pictures in (("novel views", images), ("the input copied as a novel view", inputs)):
        scores = placement_scores(targets, pictures, judge) if judge else {"objects": len(targets)}
        findings.metrics[name] = scores | means({"pixel_error_in_box": _pixel_errors(pictures, truths, targets)})
