import math

import pytest
import torch
from scipy.spatial import SphericalVoronoi
from torch.testing import assert_close

from shared import geometry as g

AWKWARD = [(180, 0, 60, 40), (-175, 50, 50, 30), (0, 90, 60, 60), (30, -90, 40, 70), (0, 0, 170, 170)]


def solid_angle(mask):
    height, width = mask.shape[-2:]
    cos_lat = g.erp_rays(height, width)[..., ::2].norm(dim=-1)
    return (mask * cos_lat).sum((-2, -1)) * 2 * math.pi**2 / (height * width)


def test_cube_face_area_matches_scipy():
    faces = SphericalVoronoi(torch.cat([torch.eye(3), -torch.eye(3)]).double().numpy()).calculate_areas()
    assert g.bfov_area_sr(torch.tensor([0.0, 0, 90, 90])).item() == pytest.approx(faces[0])


@pytest.mark.parametrize("bfov", AWKWARD)
def test_mask_has_the_exact_area(bfov):
    bfov = torch.tensor(bfov).float()
    assert_close(solid_angle(g.bfov_mask(bfov, 360, 720)), g.bfov_area_sr(bfov), rtol=0.01, atol=0)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ((0, 0, 60, 40), (20, 10, 50, 50), 0.3381),
        ((170, 0, 60, 40), (-170, 5, 60, 40), 0.4198),
        ((0, 70, 60, 60), (90, 75, 60, 60), 0.3437),
        ((0, 0, 90, 90), (0, 0, 30, 30), 0.1280),
        ((10, 20, 60, 40), (10, 20, 60, 40), 1),
        ((0, 90, 60, 40), (90, 90, 40, 60), 1),
        ((0, 0, 90, 90), (90, 0, 90, 90), 0),
        ((0, 0, 60, 40), (180, 0, 60, 40), 0),
        ((5, 5, 0.1, 0.1), (5, 5, 0.1, 0.05), 0.5),
    ],
)
def test_iou_known_answers(first, second, expected):
    first, second = torch.tensor(first).float(), torch.tensor(second).float()
    assert g.spherical_iou(first, second).item() == pytest.approx(expected, abs=1e-4)
    assert g.spherical_iou(second, first).item() == pytest.approx(expected, abs=1e-4)


def test_iou_matches_counting_pixels():
    bfovs = torch.rand(12, 4) * torch.tensor([360, 180, 130, 130]) + torch.tensor([-180, -90, 30, 30])
    masks = g.bfov_mask(bfovs, 180, 360)
    counted = solid_angle(masks[:, None] & masks) / solid_angle(masks[:, None] | masks)
    assert_close(g.spherical_iou(bfovs[:, None], bfovs), counted, atol=0.005, rtol=0)


@pytest.mark.parametrize(
    ("box", "expected"),
    [
        ((240, 70, 300, 110), (90, 0, 60, 40)),
        ((350, 70, 30, 110), (-170, 0, 40, 40)),
        ((350, 70, 390, 110), (-170, 0, 40, 40)),
        ((179, 29, 181, 31), (0, 60, 1, 2)),  # a degree of longitude is half as long at latitude 60
        ((0, 0, 360, 25), (0, 90, 50, 50)),
        ((0, 150, 360, 180), (0, -90, 60, 60)),
    ],
)
def test_pixel_boxes(box, expected):
    bfov = g.pixel_box_to_bfov(torch.tensor(box).float(), 180, 360)
    assert_close(bfov, torch.tensor(expected).float(), atol=1e-2, rtol=0)


def test_enclosing_bfov_recovers_an_outline():
    bfov = torch.tensor([[178.0, -30, 70, 40], [20, 10, 30, 50]])
    assert_close(g.enclosing_bfov(g.bfov_outline(bfov), bfov[:, :2] + 8), bfov, atol=0.1, rtol=0)


@pytest.mark.parametrize("bfov", AWKWARD[:4])
def test_sampling_then_aggregating_returns_each_token_its_own_direction(bfov):
    bfov, tokens = torch.tensor(bfov).float(), g.erp_rays(32, 64).flatten(0, 1)
    cells = g.bfov_sampling_weights(bfov, 16, 32, 64) @ tokens
    spread = g.bfov_aggregation_weights(bfov, 16, 32, 64)
    inside = g.bfov_mask(bfov - torch.tensor([0, 0, 6, 6]), 32, 64).flatten()
    outside = ~g.bfov_mask(bfov + torch.tensor([0, 0, 6, 6]), 32, 64).flatten()
    assert_close((spread @ cells)[inside], tokens[inside], atol=0.03, rtol=0)
    assert not spread[outside].any()


def test_cells_run_left_to_right_then_downwards():
    cells = g.bfov_sampling_weights(torch.tensor([0.0, 0, 40, 40]), 2, 32, 64) @ g.erp_rays(32, 64).flatten(0, 1)
    assert cells[:, :2].sign().tolist() == [[-1, 1], [1, 1], [-1, -1], [1, -1]]


def test_a_box_smaller_than_a_token_still_reaches_the_grid():
    assert g.bfov_aggregation_weights(torch.tensor([0.0, 0, 1, 1]), 4, 12, 24).sum() > 0.9


@pytest.mark.parametrize("bfov", AWKWARD)
@pytest.mark.parametrize("weights", [g.bfov_sampling_weights, g.bfov_aggregation_weights])
def test_grid_weights_have_finite_gradients(bfov, weights):
    bfov = torch.tensor(bfov).float().requires_grad_()
    matrix = weights(bfov, 3, 8, 16)
    (gradient,) = torch.autograd.grad((matrix * torch.randn_like(matrix)).sum(), bfov)
    assert gradient.isfinite().all()
    assert gradient.any()
