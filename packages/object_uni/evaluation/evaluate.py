"""`object-uni evaluate`: from manifests and the names of a system and its judges to scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from object_uni.evaluation.estimators import load_estimator
from object_uni.evaluation.generation import Judges, score_generation
from object_uni.evaluation.orientation import estimates_of, score_orientation
from object_uni.layout import framed, labelled_photo, require_orientations
from object_uni.pipeline import ObjectUniPipeline
from object_uni.records import SceneRecord
from shared.errors import InputError
from shared.evaluation.inputs import kept_pictures, made, opened, picture_paths, read_test_records
from shared.evaluation.ranks import ALONE, Ranks
from shared.evaluation.settings import CommonSettings
from shared.evaluation.tables import Evaluation, is_scores_file
from shared.judges.clip import Clip
from shared.judges.loading import load_detector
from shared.judges.names import DETECTOR, ESTIMATOR
from shared.models import built_in, require_task
from shared.records.files import read_records, write_records
from shared.records.guard import check_output


@dataclass
class EvaluateSettings(CommonSettings):
    """The command's flags."""

    task: str | None = None
    estimator: str | None = None
    detector: str = DETECTOR


def evaluate(manifests: Sequence[str | Path], settings: EvaluateSettings, ranks: Ranks = ALONE) -> Evaluation:
    only_generates = (entry := built_in(settings.model)) and "estimate" not in entry.tasks
    task = settings.task or ("generation" if settings.images or settings.judge or only_generates else "orientation")
    if task == "generation":
        scenes = read_test_records(
            manifests, lambda path: read_records(path, SceneRecord, lambda it: framed(require_orientations(it)))
        )
        return evaluate_generation(scenes, settings, ranks)
    systems = [str(name) for name in (settings.model, settings.predictions, settings.estimator) if name]
    if len(systems) != 1 or settings.images or settings.judge:
        raise InputError("the orientation task scores one of --model, --predictions and --estimator")
    truths = read_test_records(manifests, lambda path: read_records(path, SceneRecord, labelled_photo))
    estimator = load_estimator(systems[0], settings.device, [truth.image_path() for truth in truths])
    mine = (truths[number] for number in ranks.share(len(truths)))
    return score_orientation(truths, estimates_of(mine, estimator), systems[0], ranks)


def evaluate_generation(scenes: list[SceneRecord], settings: EvaluateSettings, ranks: Ranks = ALONE) -> Evaluation:
    """Of framed records. The judges load before anything is generated, so a missing one costs no work."""
    source, numbers = settings.images or settings.predictions, ranks.share(len(scenes))
    if not source and not settings.model:
        raise InputError("the generation task scores one of --model, --images and --predictions")
    require_task(settings.model, "generate")
    given = picture_paths(scenes, source, SceneRecord) if source else None
    kept = None if given else kept_pictures(settings, scenes)
    detections = (
        settings.output / "detections.jsonl" if settings.output and not is_scores_file(settings.output) else None
    )
    if (settings.estimator or "").endswith(".jsonl"):  # these may be the very detections, with orientations added
        detections = None
    check_output(detections)
    judges = _load_judges(settings, given)
    if given:
        pictures = opened(given, numbers)
    else:
        pipeline = ObjectUniPipeline.from_pretrained(str(settings.model), settings.device)

        def make(chosen: list[int]) -> Iterator[Image.Image]:
            seeds = [(settings.seed or 0) + number for number in chosen]
            return pipeline.generate_lazily([scenes[n] for n in chosen], seeds, settings.steps, settings.guidance)

        pictures = made(make, numbers, kept)
    evaluation, detected = score_generation(
        scenes, pictures, judges, str(source or settings.model), ranks, kept.paths if kept else given
    )
    if detections and not ranks.rank:
        write_records(detected, detections)
    return evaluation


def _load_judges(settings: EvaluateSettings, pictures: list[Path] | None) -> Judges:
    if settings.judge:
        judges, name = Judges.of_the_world(settings.judge, settings.device), settings.estimator
    else:
        judges, name = Judges(load_detector(settings.detector, settings.device)), settings.estimator or ESTIMATOR
        judges.clip = Clip(settings.clip, settings.device) if settings.clip else None
    if name == "none":
        judges.estimator, judges.estimator_name = None, ""
    elif name:
        if settings.model and Path(name).resolve() == Path(settings.model).resolve():
            raise InputError("a model cannot judge its own pictures: name another --estimator")
        judges.estimator, judges.estimator_name = load_estimator(name, settings.device, pictures), name
    return judges
