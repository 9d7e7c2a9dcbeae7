import torch
from torch.testing import assert_close

from shared import geometry as g

CAMERA = torch.tensor([100.0, 100, 32, 32])
FACING = torch.tensor([0.0, 90, 0])


def test_projected_box_known_answer():
    box = g.project_cuboid(torch.tensor([0.0, 0, 11]), torch.tensor([2.0, 4, 1]), FACING, CAMERA)
    assert_close(box, torch.tensor([12.0, 27, 52, 37]))


def random_cuboids(count):
    location = torch.rand(count, 3) * torch.tensor([8, 4, 20]) + torch.tensor([-4, -2, 6])
    return location, torch.rand(count, 3) * 3 + 0.5, torch.rand(count, 3) * torch.tensor([360, 180, 360])


def test_fit_recovers_a_cuboid_of_the_typical_size():
    location, size, angles = random_cuboids(300)
    fitted_location, fitted_size = g.fit_cuboid(g.project_cuboid(location, size, angles, CAMERA), angles, size, CAMERA)
    assert_close(fitted_location, location, atol=0.05, rtol=0.01)
    assert_close(fitted_size, size, atol=0, rtol=0.01)


def test_fit_stretches_a_wrong_size_to_fill_the_box():
    location, size, angles = random_cuboids(300)
    box = g.project_cuboid(location, size, angles, CAMERA)
    refit = g.project_cuboid(*g.fit_cuboid(box, angles, torch.ones(3), CAMERA), angles, CAMERA)
    misfit = ((refit - box).abs() / (box[:, 2:] - box[:, :2]).tile(2)).amax(1)
    assert misfit.quantile(0.95) < 0.01
    assert misfit.max() < 0.05


def test_cnocs_known_values():
    cnocs, index = g.render_cnocs(
        torch.tensor([[0.0, 0, 11]]), torch.tensor([[2.0, 4, 2]]), FACING[None], CAMERA, 64, 64
    )
    # Facing the camera, the object's left is the image's right. The ray through (41.5, 26.5) meets z = 10.
    assert_close(cnocs[:, 26, 41], torch.tensor([1, 0.95 / 2, 0.55]))
    assert (index >= 0).sum() == 40 * 20
    assert not cnocs[:, index < 0].any()


def test_nearer_cuboid_hides_the_farther_in_any_order():
    location, size = torch.tensor([[0.0, 0, 20], [0, 0, 10]]), torch.tensor([[6.0, 6, 6], [1, 1, 1]])
    angles = torch.tensor([[0.0, 90, 0], [180, 90, 0]])
    cnocs, index = g.render_cnocs(location, size, angles, CAMERA, 64, 64)
    assert (index[32, 32], index[32, 45]) == (1, 0)
    assert_close(cnocs[0, 32, [32, 45]], torch.tensor([-1.0, 1]))
    assert_close(g.render_cnocs(location.flip(0), size.flip(0), angles.flip(0), CAMERA, 64, 64)[0], cnocs)


def test_cnocs_points_project_back_to_their_pixels():
    location, size, angles = random_cuboids(12)
    cnocs, index = g.render_cnocs(location, size, angles, CAMERA, 64, 80)
    rows, columns = (index >= 0).nonzero().T
    hit = index[rows, columns]
    local = cnocs[:, rows, columns].T
    points = (g.allocentric_to_camera(angles, location)[hit] @ (local * size[hit] / 2)[..., None])[..., 0] + location[
        hit
    ]
    assert len(hit.unique()) > 3
    assert_close(local.abs().amax(1), torch.ones(len(hit)), atol=1e-4, rtol=0)
    assert_close(g.project_points(points, CAMERA), torch.stack([columns, rows], 1) + 0.5, atol=1e-2, rtol=0)


def test_batches_padding_and_empty_scenes():
    location, size, angles = (part.view(2, 3, 3) for part in random_cuboids(6))
    present = torch.tensor([[True, True, False], [False, False, False]])
    cnocs, _ = g.render_cnocs(location, size, angles, CAMERA.expand(2, 4), 64, 64, present)
    assert_close(cnocs[0], g.render_cnocs(location[0, :2], size[0, :2], angles[0, :2], CAMERA, 64, 64)[0])
    assert not cnocs[1].any()
    assert not g.render_cnocs(location[0, :0], size[0, :0], angles[0, :0], CAMERA, 8, 8)[0].any()


def test_cuboid_behind_the_camera_is_not_drawn():
    assert not g.render_cnocs(torch.tensor([[0.5, 0, -5]]), torch.ones(1, 3), FACING[None], CAMERA, 64, 64)[0].any()
