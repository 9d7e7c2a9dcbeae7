"""Everything that can stand as an orientation estimator, from the name that a user gives."""

import pkgutil
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from object_uni.evaluation.answers import Estimator, match_boxes, with_angles
from object_uni.evaluation.judge import SceneJudge
from object_uni.evaluation.prompted import PromptedEstimator
from object_uni.networks.model import ObjectUni
from object_uni.pipeline import ObjectUniPipeline
from object_uni.records import Box, SceneObject, SceneRecord
from object_uni.tasks.photos import Photo
from shared.errors import InputError
from shared.judges.chat import ChatModel
from shared.models import built_in, require_task
from shared.networks.devices import default_device
from shared.records.files import expecting, read_records
from shared.storage.model_folder import ModelFolder

_SAME_BOX_IOU = 0.5


class OnePictureAtATime:
    """Wraps any object with `estimate(image, boxes)`, which gives three angles, or None, for each box."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def estimate_photos(self, photos: Iterable[Photo]) -> Iterator[SceneRecord]:
        for record, image in photos:
            answers = self.estimator.estimate(image, record.boxes) if record.objects else []
            with expecting(f"the answer for {record.origin}", "three angles for each box"):
                answered = with_angles(record, [None if row is None else list(map(float, row)) for row in answers])
            yield answered


class RandomGuess:
    def estimate(self, image: Image.Image, boxes: Sequence[Box]) -> list[list[float]]:
        rng = random.Random(image.resize((8, 8)).tobytes() + repr(boxes).encode())  # the same on any rank
        return [[rng.uniform(0, 360), rng.uniform(0, 180), rng.uniform(0, 360)] for _ in boxes]


class Predictions:
    """Another system's records. They are matched by picture and then by box, so their order is free."""

    def __init__(self, path: Path, pictures: Sequence[Path]) -> None:
        records = read_records(path, SceneRecord)
        if len(records) == len(pictures):
            for record, picture in zip(records, pictures, strict=True):
                record.image = record.image or picture
        # File names alone survive a move to another machine, but only serve if they tell the pictures apart.
        self.by_name = len({picture.name for picture in pictures}) == len({picture.resolve() for picture in pictures})
        self.objects: dict[str, list[SceneObject]] = defaultdict(list)
        for record in records:
            if any(thing.box is None for thing in record.objects):
                raise InputError(f"{record.origin}: every predicted object needs its box")
            self.objects[self._key(record.image_path())] += record.objects
        if not any(self._key(picture) in self.objects for picture in pictures):
            raise InputError(f"{path} names none of the pictures to score, such as {pictures[0]}")

    def _key(self, picture: Path) -> str:
        return picture.name if self.by_name else str(picture.resolve())

    def estimate_photos(self, photos: Iterable[Photo]) -> Iterator[SceneRecord]:
        for record, _ in photos:
            things = [thing for thing in self.objects.get(self._key(record.image_path()), []) if thing.orientation]
            matches = match_boxes(record.boxes, [thing.box for thing in things if thing.box])
            found = {row: things[column].angles_deg() for row, (column, iou) in matches.items() if iou > _SAME_BOX_IOU}
            yield with_angles(record, [found.get(row) for row in range(len(record.objects))])


def load_estimator(name: str, device: str | None, pictures: Sequence[Path] | None) -> Estimator:
    """`pictures` are the files that it will be asked about, if they are files."""
    kind, _, rest = name.partition(":")
    if name == "random":
        return OnePictureAtATime(RandomGuess())
    if built_in(name, "object_uni"):
        require_task(name, "estimate")
        return ObjectUniPipeline.from_pretrained(name, device)
    if kind == "vlm" and rest:
        return PromptedEstimator(ChatModel(rest, device, must_see=True))
    if Path(name).is_file() or name.lower().endswith((".jsonl", ".json")):
        if pictures is None:
            raise InputError("predictions can only be about pictures that exist: score them with --images")
        return Predictions(Path(name), pictures)
    if re.fullmatch(r"\w+([.:]\w+)+", name) and not Path(name).exists():
        sys.path.append(str(Path.cwd()))
        try:
            plugin = pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"cannot import the estimator {name}: {error}") from error
        if not hasattr(plugin, "estimate"):
            raise InputError(f"{name} has no method estimate(image, boxes)")
        return OnePictureAtATime(plugin())
    if ModelFolder.open(name, ObjectUni.kind, SceneJudge.kind).kind == SceneJudge.kind:
        return OnePictureAtATime(SceneJudge.load(name).to(device or default_device()))
    return ObjectUniPipeline.from_pretrained(name, device)
