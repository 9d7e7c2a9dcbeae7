import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation
from torch.testing import assert_close

from shared import geometry as g


def random_angles(count):
    return torch.rand(count, 3, dtype=torch.float64) * torch.tensor([360, 178, 360]) + torch.tensor([0, 1, 0])


def test_known_matrix():
    expected = torch.tensor([[-0.3217, 0.8993, -0.2962], [0.5779, -0.0613, -0.8138], [-0.75, -0.4330, -0.5]])
    assert_close(g.angles_to_matrix(torch.tensor([30.0, 60, 20])), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("angles", "axis", "seen_as"),
    [
        ((0, 90, 0), 0, (0, 0, -1)),  # faces the camera
        ((90, 90, 0), 0, (-1, 0, 0)),  # faces image-left
        ((0, 0, 0), 2, (0, 0, -1)),  # seen from above
        ((0, 90, 90), 2, (-1, 0, 0)),  # turned counterclockwise
    ],
)
def test_what_the_angles_mean(angles, axis, seen_as):
    assert_close(g.angles_to_matrix(torch.tensor(angles).float())[:, axis], torch.tensor(seen_as).float())


def test_matches_scipy():
    angles = random_angles(300)
    azimuth, polar, rotation = angles.numpy().T
    turns = Rotation.from_euler("XYZ", np.stack([rotation, 90 - polar, -azimuth], 1), degrees=True).as_matrix()
    assert_close(g.angles_to_matrix(angles), torch.tensor(np.array([[0, 1, 0], [0, 0, -1], [-1, 0, 0]]) @ turns))


def test_allocentric_step_is_scipys_shortest_rotation():
    location = torch.tensor([3.0, -2.0, 4.0], dtype=torch.float64)
    shortest = torch.tensor(Rotation.align_vectors([location.numpy()], [[0, 0, 1]])[0].as_matrix())
    angles = random_angles(20)
    matrices = g.allocentric_to_camera(angles, location)
    assert_close(matrices, shortest @ g.angles_to_matrix(angles))
    assert_close(g.camera_to_allocentric(matrices, location), angles)


@pytest.mark.parametrize("polar", [0.0, 180.0])
def test_poles_keep_the_matrix_and_finite_gradients(polar):
    matrix = g.angles_to_matrix(torch.tensor([40.0, polar, 25.0])).requires_grad_()
    angles = g.matrix_to_angles(matrix)
    assert_close(g.angles_to_matrix(angles), matrix)
    assert torch.autograd.grad(angles.sum(), matrix)[0].isfinite().all()


def test_autocast_does_not_coarsen_angles():
    angles, location = random_angles(50).float(), torch.tensor([1.0, 2.0, 9.0])
    with torch.autocast("cpu", torch.bfloat16):
        matrices = g.allocentric_to_camera(angles, location)
    assert torch.equal(matrices, g.allocentric_to_camera(angles, location))


def test_opengl_and_blender_matrices():
    facing_us, facing_left = g.angles_to_matrix(torch.tensor([[0.0, 90, 0], [90, 90, 0]]))
    # A glTF model at rest faces an OpenGL camera at rest. Blender's front view has its camera turned 90° about x.
    expected = {
        g.matrix_to_opengl: (Rotation.identity(), Rotation.from_euler("y", -90, degrees=True)),
        g.matrix_to_blender: (
            Rotation.from_euler("x", -90, degrees=True),
            Rotation.from_euler("zx", [-90, -90], degrees=True),
        ),
    }
    for convert, rotations in expected.items():
        for matrix, rotation in zip((facing_us, facing_left), rotations, strict=True):
            assert convert(matrix).numpy() == pytest.approx(rotation.as_matrix(), abs=1e-6)
