import math

import pytest
import scipy.linalg
import torch
from torchmetrics.image.inception import InceptionScore as StockInceptionScore

from shared.evaluation.metrics import FrechetDistance, InceptionScore, Mean, RatioOfMeans, RecallAuc
from shared.evaluation.tables import markdown_table


def computed(metric, pictures):
    for number, values in enumerate(pictures):
        metric.update(number, torch.as_tensor(values))
    return metric.compute().tolist()


def test_a_mean_counts_objects_and_leaves_out_what_does_not_apply():
    value, _, _, count = computed(Mean(100), [[1.0, 0.0, math.nan], [], [1.0, 1.0]])
    assert (value, count) == (75, 4)


def test_a_picture_that_is_given_twice_counts_once():
    metric = Mean()
    metric.update(1, torch.tensor([8.0, 4.0]))
    assert computed(metric, [[0.0], [8.0, 4.0]])[::3] == [4, 3]


def test_the_interval_is_that_of_the_pictures_not_of_their_objects():
    values = torch.randn(400)
    expected = 2 * 1.96 * values.std().item() / 20
    for copies in (1, 9):
        _, low, high, _ = computed(Mean(), values[:, None].expand(-1, copies))
        assert high - low == pytest.approx(expected, rel=0.12)


def test_auc_is_the_area_under_the_recall_curve():
    errors_deg = [[0.0, 1.0, 5.0, 180.0]]
    assert computed(RecallAuc(10), errors_deg)[0] == pytest.approx(100 * (1 + 0.9 + 0.5) / 4)
    assert computed(RecallAuc(10, floor_deg=1), errors_deg)[0] == pytest.approx(100 * (1 + 1 + 0.5) / 4)


def test_a_ratio_of_means_is_not_a_mean_of_ratios():
    assert computed(RatioOfMeans(), [[3.0, 1.0], [1.0, 7.0]])[0] == 0.5


def frechet(generated, real):
    return computed(FrechetDistance(real.shape[1]), map(FrechetDistance.pair, generated, real))


def test_the_frechet_distance_is_the_textbook_formula():
    real, generated = torch.randn(60, 5).double(), torch.randn(60, 5).double() @ torch.randn(5, 5).double()
    first, second = real.T.cov().numpy(), generated.T.cov().numpy()
    spread = (first + second - 2 * scipy.linalg.sqrtm(first @ second).real).trace()
    value, low, high, count = frechet(generated, real)
    assert value == pytest.approx((real.mean(0) - generated.mean(0)).square().sum().item() + spread)
    assert low < value < high and count == 60


def test_with_fewer_pictures_than_features_a_shift_is_still_its_square():
    real = torch.randn(6, 50).double()
    assert frechet(real + 2, real)[0] == pytest.approx(50 * 4)


def test_the_inception_score_counts_confident_classes_as_torchmetrics_does():
    assert computed(InceptionScore(4, splits=1), 99 * torch.eye(4).repeat(3, 1))[0] == pytest.approx(4)
    logits = 2 * torch.randn(40, 7)
    stock = StockInceptionScore(torch.nn.Identity())
    stock.update(logits)
    torch.manual_seed(0)
    assert computed(InceptionScore(7), logits)[0] == pytest.approx(stock.compute()[0].item(), rel=1e-5)


def test_a_source_s_name_cannot_break_a_table():
    assert markdown_table([{"group": "a|b\nc"}]).splitlines()[2] == r"| a\|b c |"
