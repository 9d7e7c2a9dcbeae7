import numpy as np
import py360convert
import pytest
import torch
from scipy.spatial.transform import Rotation
from torch.testing import assert_close

from shared import geometry as g


@pytest.fixture
def directions():
    """A panorama whose colour is its own direction, so any resampling error reads as an angle."""
    return g.erp_rays(256, 512).permute(2, 0, 1)


def test_axes():
    assert_close(g.lonlat_to_ray(torch.tensor([[90.0, 0], [0, 90], [0, 0]])), torch.eye(3))
    assert g.pixel_to_lonlat(torch.tensor([150.0, 25]), 100, 200).tolist() == [90, 45]


def test_distance_matches_scipy():
    first, second = (torch.rand(2, 50, 2, dtype=torch.float64) - 0.5) * torch.tensor([360, 180])
    pairs = zip(g.lonlat_to_ray(first).numpy(), g.lonlat_to_ray(second).numpy(), strict=True)
    expected = [np.degrees(Rotation.align_vectors([a], [b])[0].magnitude()) for a, b in pairs]
    assert_close(g.spherical_distance_deg(first, second), torch.tensor(expected))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [((179, 0), (-179, 0), 2), ((10, 20), (10, 20), 0), ((0, 90), (120, 90), 0), ((0, 0), (180, 0), 180)],
)
def test_distance_and_its_gradient_where_formulas_break(first, second, expected):
    first = torch.tensor(first).float().requires_grad_()
    distance = g.spherical_distance_deg(first, torch.tensor(second).float())
    assert distance.item() == pytest.approx(expected, abs=1e-3)
    assert torch.autograd.grad(distance, first)[0].isfinite().all()


@pytest.mark.parametrize("ray", [(0, 1, 0), (0, -1, 0), (0, 0, -1), (0, 0, 0)])
def test_lonlat_gradient_is_finite(ray):
    ray = torch.tensor(ray).float().requires_grad_()
    assert torch.autograd.grad(g.ray_to_lonlat(ray).sum(), ray)[0].isfinite().all()


def test_sectors():
    cases = {(22, 0): "front", (23, 0): "front-right", (-90, 59): "left", (179, 0): "back", (-179, 0): "back"}
    cases |= {(-135, -20): "back-left", (50, 61): "above", (50, -61): "below"}
    assert [g.SECTORS[index] for index in g.sector_index(torch.tensor(list(cases)).float())] == list(cases.values())
    assert g.sector_index(g.sector_centre(torch.arange(10))).tolist() == list(range(10))


@pytest.mark.parametrize(("lon", "lat"), [(0, 0), (70, 30), (180, 0), (-170, -50), (20, 90)])
def test_views_match_py360convert(directions, lon, lat):
    size, fov = 64, 80
    # py360convert's grid ends on the outer pixel centres, so its field of view is a pixel narrower.
    inner_fov = 2 * np.degrees(np.arctan(np.tan(np.radians(fov / 2)) * (size - 1) / size))
    expected = py360convert.e2p(directions.permute(1, 2, 0).numpy(), inner_fov, lon, lat, (size, size))
    view = g.perspective_views(directions, [lon], [lat], fov, size)[0]
    assert_close(view.permute(1, 2, 0), torch.tensor(expected), atol=1e-3, rtol=0)


def test_cube_matches_py360convert_and_returns(directions):
    faces = g.erp_to_cube(directions, 128)
    expected = np.stack(py360convert.e2c(directions.permute(1, 2, 0).numpy(), 128, cube_format="list"))
    assert_close(faces.permute(0, 2, 3, 1), torch.tensor(expected), atol=0.01, rtol=0)
    assert_close(g.cube_to_erp(faces, 256), directions, atol=0.01, rtol=0)


def test_a_view_across_the_seam_returns_to_its_own_region(directions):
    panorama, covered = g.views_to_erp(g.perspective_views(directions, 175, 20, 60, 128), 175, 20, 60, 256)
    assert (covered ^ g.bfov_mask(torch.tensor([175.0, 20, 60, 60]), 256, 512)).sum() <= 2
    assert_close(panorama, directions * covered, atol=0.01, rtol=0)


def test_seam_interpolates_between_the_edge_columns_and_keeps_dtype():
    panorama = torch.zeros(1, 4, 8, dtype=torch.uint8)
    panorama[..., 0] = 200
    view = g.perspective_views(panorama, 180, 0, 1, 1)
    assert (view.dtype, view.item()) == (torch.uint8, 100)
