import pytest
import torch

from shared.training.optimizer import OptimizerConfig, build_optimizer, orthogonalise, rate_factor
from shared.training.stream import Positions, Stream


@pytest.mark.parametrize("shape", [(2, 16, 64), (2, 64, 16)])
def test_orthogonalised_updates_have_singular_values_near_one(shape):
    values = torch.linalg.svdvals(orthogonalise(7 * torch.randn(shape), torch.float32))
    assert values.min() > 0.6 and values.max() < 1.25


@pytest.mark.parametrize("algorithm", ["muon", "adamw"])
def test_both_algorithms_fit_a_linear_map(algorithm):
    layer, inputs = torch.nn.Linear(8, 4), torch.randn(64, 8)
    targets = inputs @ torch.randn(8, 4) / 3 + 0.5
    optimizer = build_optimizer(layer, OptimizerConfig(0.02, algorithm), bf16=False)
    for _ in range(200):
        optimizer.zero_grad()
        loss = (layer(inputs) - targets).square().mean()
        loss.backward()
        optimizer.step()
    assert loss < 0.01


def test_the_rate_rises_holds_and_falls():
    config = OptimizerConfig(warmup=0.1, cooldown=0.5)
    assert [rate_factor(step, 100, config) for step in (0, 9, 50, 75, 100)] == [0.1, 1, 1, 0.5, 0]


def test_a_cycle_of_the_stream_shows_every_variant_once():
    stream = Stream("abc", lambda item, draw: (item, draw.variant), variants=2)
    cycles = [[stream[position] for position in range(start, start + 6)] for start in (0, 6)]
    assert sorted(cycles[0]) == sorted(cycles[1]) == [(item, variant) for item in "abc" for variant in (0, 1)]
    assert cycles[0] != cycles[1]


def test_ranks_share_the_positions_that_are_left():
    assert [list(Positions(10, lambda: 4, rank, 2)) for rank in (0, 1)] == [[4, 6, 8], [5, 7, 9]]
