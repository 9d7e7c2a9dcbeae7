import pytest
import torch
from torch.testing import assert_close

from shared.geometry import AngleBins, circular_distance_deg, wrap_deg

CIRCLE = AngleBins(360)
POLAR = AngleBins(180, 0, 180, circular=False)


def test_wrapping_stays_half_open():
    assert wrap_deg(torch.tensor([-1e-9, 360.0, -30.0]), 0).tolist() == [0, 0, 330]
    assert circular_distance_deg(torch.tensor(350.0), torch.tensor(10.0)) == 20


def test_circular_targets_wrap_and_linear_ones_do_not():
    around = CIRCLE.soft_targets(torch.tensor(0.0), 20)
    assert_close(around.sum(), torch.tensor(1.0))
    assert_close(around[340], around[20])
    assert_close(around[20] / around[0], torch.tensor(-0.5).exp())
    assert POLAR.soft_targets(torch.tensor(0.0), 20)[-1] < 1e-12


def test_bin_and_offset_known_answers():
    index, offset = AngleBins(8, -180, 180).to_bin_and_offset(torch.tensor([0.0, 171.0, -90.0 + 9]))
    assert index.tolist() == [4, 0, 2]
    assert_close(offset, torch.tensor([0, -0.2, 0.2]))
    index, offset = AngleBins(6, -90, 90, circular=False).to_bin_and_offset(torch.tensor([-90.0, 15.0, 90.0]))
    assert (index.tolist(), offset.tolist()) == ([0, 3, 5], [-0.5, 0, 0.5])


@pytest.mark.parametrize("bins", [CIRCLE, POLAR, AngleBins(24, -180, 180)])
def test_bin_and_offset_round_trip(bins):
    angles = bins.low_deg + torch.rand(500) * (bins.high_deg - bins.low_deg)
    index, offset = bins.to_bin_and_offset(angles)
    assert offset.abs().max() <= 0.5
    assert circular_distance_deg(bins.from_bin_and_offset(index, offset), angles).max() < 1e-3


def test_decoding_is_finer_than_a_bin_also_across_zero():
    coarse = AngleBins(36)
    angles = torch.cat([torch.rand(200) * 360, torch.tensor([359.9, 0.1])])
    decoded = coarse.decode(coarse.soft_targets(angles, 10).log(), window_deg=40)
    assert circular_distance_deg(decoded, angles).max() < 0.05


def test_decoding_picks_a_mode_instead_of_averaging_two():
    two_modes = 0.6 * CIRCLE.soft_targets(torch.tensor(30.0), 10) + 0.4 * CIRCLE.soft_targets(torch.tensor(210.0), 10)
    assert CIRCLE.decode(two_modes.log(), 40).item() == pytest.approx(30, abs=0.01)


def test_circular_bins_must_span_a_turn():
    with pytest.raises(ValueError, match="360"):
        AngleBins(10, 0, 180)
