"""Drawing a scene several times, and keeping the picture whose objects face most nearly as asked."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from PIL import Image

from object_uni.evaluation.answers import Estimator, question
from object_uni.layout import require_orientations
from object_uni.records import SceneObject, SceneRecord
from object_uni.tasks.generate import Generating
from object_uni.tasks.photos import Photo, listed
from shared.errors import InputError
from shared.geometry import angles_to_matrix
from shared.progress import progress
from shared.records.files import map_reporting_all_faults
from shared.records.schema import SEED_LIMIT
from shared.records.seeds import MAX_COUNT, Seeds, with_seeds

MAX_TRIES = 1000


class Best(NamedTuple):
    image: Image.Image
    seed: int  # with which `generate` draws it
    error_deg: float  # the mean over the objects


def check_tries(tries: int) -> None:
    if not 1 <= tries <= MAX_TRIES:
        raise InputError(f"the best is chosen from 1 to {MAX_TRIES} tries, not {tries}")


def turn_between_deg(asked: SceneObject, seen: SceneObject) -> float:
    """The least turn to a pose that looks as asked. Without a front, only the up axis counts. No answer is 180."""
    if seen.orientation is None:
        return 180.0
    fronts = asked.symmetry or 1
    alike = torch.tensor(asked.angles_deg(), dtype=torch.float64).repeat(fronts, 1)
    alike[:, 0] += torch.arange(fronts) * 360 / fronts
    cosines = (angles_to_matrix(alike) * angles_to_matrix(alike.new_tensor(seen.angles_deg()))).sum(1)  # of each axis
    cosine = (cosines.sum(1) - 1) / 2 if asked.faces_a_way else cosines[:, 2]
    return cosine.max().clamp(-1, 1).acos().rad2deg().item()


class Choosing(Generating):
    def best_of(
        self,
        scenes: SceneRecord | Sequence[SceneRecord],
        tries: int,
        estimator: Estimator,
        seed: Seeds = None,
        steps: int | None = None,
        guidance: float | None = None,
        negative: str | None = None,
    ) -> Iterator[Best]:
        """For each picture that `generate` would give, the best of so many tries, of which that one is the first.

        `estimator`, such as another pipeline, reads each try at the asked boxes.
        """
        check_tries(tries)
        if isinstance(estimator, Generating):
            estimator._require_understanding("choosing a picture")
        pairs = with_seeds(self._scenes(listed(scenes)), seed)
        map_reporting_all_faults(require_orientations, [scene for scene, _ in pairs])
        for scene, first in pairs:
            # So far apart that the consecutive seeds of a count share no try.
            seeds = [((first or 0) + number * MAX_COUNT) % SEED_LIMIT for number in range(tries)]
            images = progress(self.generate_lazily(scene, seeds, steps, guidance, negative), "Trying", tries)
            scored = (
                Best(image, seed, _error_deg(scene, image, estimator))
                for image, seed in zip(images, seeds, strict=True)
            )
            yield min(scored, key=lambda best: best.error_deg)


def _error_deg(scene: SceneRecord, image: Image.Image, estimator: Estimator) -> float:
    seen = next(estimator.estimate_photos([Photo(question(scene), image)]))
    return sum(map(turn_between_deg, scene.objects, seen.objects)) / max(len(scene.objects), 1)
