"""Table 1: how far estimated angles are from the truth."""

from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor
from tqdm import tqdm

from object_uni.evaluation.answers import Estimator, question
from object_uni.records import SceneRecord
from object_uni.tasks.photos import Photo
from shared.evaluation.metrics import Mean, RecallAuc
from shared.evaluation.ranks import ALONE, Ranks
from shared.evaluation.tables import Evaluation, Scorecard
from shared.geometry import circular_distance_deg
from shared.records.images import open_image

ANGLES = ("azimuth", "polar", "rotation")
MISS_DEG = 180.0


def new_scorecard(records: Sequence[SceneRecord], ranks: Ranks) -> Scorecard:
    """Grouped by single or multi, and by source if there are several."""
    several = len({record.source for record in records}) > 1
    groups = []
    for record in records:
        crowd = "single" if len(record.objects) == 1 else "multi"
        groups.append([crowd, *([f"{record.source}", f"{record.source}, {crowd}"] if several else [])])
    return Scorecard(groups, ranks)


class AngleScores:
    """Each angle's mean error and AUCs. An object without an answer is off by 180°, and stays in every count."""

    def __init__(self, card: Scorecard, table: str, thresholds_deg: Sequence[int]) -> None:
        self.card, self.names = card, []
        for column, angle in enumerate(ANGLES):
            metrics = [(table, f"{angle}_error_deg", Mean())]
            for limit in thresholds_deg:
                metrics.append((table, f"{angle}_AUC@{limit}", RecallAuc(limit)))
                metrics.append(("AUC with a 1° floor", f"{angle}_AUC@{limit}_floored", RecallAuc(limit, 1)))
            for title, name, metric in metrics:
                card.declare(title, name, metric)
                self.names.append((column, name))
        card.declare("Without the misses", "answered", Mean(100))
        for angle in ANGLES:
            card.declare("Without the misses", f"{angle}_error_if_answered_deg", Mean())

    def update(self, number: int, truth: SceneRecord, estimate: SceneRecord) -> None:
        errors_deg = circular_distance_deg(_angles(estimate), _angles(truth))
        answered = ~errors_deg[:, 0].isnan()
        counted = errors_deg.nan_to_num(MISS_DEG)
        frontless = torch.tensor([not thing.faces_a_way for thing in truth.objects], dtype=torch.bool)
        errors_deg[frontless, 0] = counted[frontless, 0] = torch.nan
        for column, name in self.names:
            self.card.update(number, name, counted[:, column])
        self.card.update(number, "answered", answered)
        for angle, errors in zip(ANGLES, errors_deg.unbind(1), strict=True):
            self.card.update(number, f"{angle}_error_if_answered_deg", errors)


def _angles(record: SceneRecord) -> Tensor:
    rows = [thing.angles_deg() if thing.orientation else [torch.nan] * 3 for thing in record.objects]
    return torch.tensor(rows, dtype=torch.float64).reshape(-1, 3)


def estimates_of(truths: Iterable[SceneRecord], estimator: Estimator) -> Iterator[SceneRecord]:
    """From each framed record's picture and true boxes."""
    return estimator.estimate_photos(Photo(question(truth), open_image(truth.image_path())) for truth in truths)


def score_orientation(
    truths: Sequence[SceneRecord], estimates: Iterable[SceneRecord], system: str, ranks: Ranks = ALONE
) -> Evaluation:
    """`estimates` are those of this rank's share."""
    card = new_scorecard(truths, ranks)
    angles = AngleScores(card, "Orientation", (5, 10, 30))
    for number, estimate in zip(tqdm(ranks.share(len(truths)), "Scoring", mininterval=1), estimates, strict=True):
        angles.update(number, truths[number], estimate)
    return card.compute(system, {})
