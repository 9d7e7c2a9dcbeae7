"""Rays from the origin against oriented boxes, and the CNOCS map that follows from them."""

from typing import NamedTuple

import torch
from torch import Tensor

from shared.geometry.arrays import taking_arrays
from shared.geometry.cuboid import corners_of, project_points
from shared.geometry.numerics import without_autocast
from shared.geometry.orientation import allocentric_to_camera

_FAR = 1e30


class Hits(NamedTuple):
    """The nearest surface along each of P rays."""

    box: Tensor  # (..., P) which box; -1 for a miss
    distance: Tensor  # (..., P) in lengths of the ray; infinite for a miss
    point: Tensor  # (..., 3, P) in that box's frame, each axis scaled to [-1, 1]; 0 for a miss


def _unit_frames(centre: Tensor, size: Tensor, matrix: Tensor) -> tuple[Tensor, Tensor]:
    """The origin (..., 3, 1) in each box's frame, scaled to [-1, 1], and the map (..., 3, 3) of directions to it."""
    to_unit_cube = matrix.mT * (2 / size.clamp_min(1e-9))[..., None]
    return -(to_unit_cube @ centre[..., None]), to_unit_cube


def _slab_distances(origin: Tensor, direction: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """Where rays enter and leave the cube [-1, 1]³. The three coordinates lie along `axis`."""
    inverse = (direction + 1e-20).reciprocal()
    low, high = (-1 - origin) * inverse, (1 - origin) * inverse
    return low.minimum(high).amax(axis), low.maximum(high).amin(axis)


def _first_surface(entering: Tensor, leaving: Tensor) -> Tensor:
    """Infinite for a miss. From inside a box, a ray hits its far wall."""
    return torch.where(entering > 0, entering, leaving).masked_fill(entering.clamp_min(1e-20) > leaving, torch.inf)


@taking_arrays
@without_autocast
def box_crossings(rays: Tensor, centre: Tensor, size: Tensor, matrix: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Rays (..., P, 3) in the frames of N boxes, each scaled to [-1, 1]. The boxes are as for `cast_rays`.

    Returns their origin (..., N, 3, 1) and direction (..., N, 3, P), and the distances (..., N, P) at which they enter
    and leave. A ray that misses leaves before it enters.
    """
    origin, to_unit_cube = _unit_frames(centre, size, matrix)
    direction = to_unit_cube @ rays.mT.unsqueeze(-3)
    return origin, direction, *_slab_distances(origin, direction, -2)


@taking_arrays
@without_autocast
def cast_rays(rays: Tensor, centre: Tensor, size: Tensor, matrix: Tensor) -> Hits:
    """Intersect rays (..., P, 3) with N boxes: centre and full size (..., N, 3), box-to-world matrix (..., N, 3, 3)."""
    if centre.shape[-2] == 0:
        nothing = torch.zeros_like(rays[..., 0])
        return Hits(nothing.long() - 1, nothing + torch.inf, torch.zeros_like(rays.mT))
    origin, direction, entering, leaving = box_crossings(rays, centre, size, matrix)
    distance, index = _first_surface(entering, leaving).min(-2)

    missed = distance.isinf()
    nearest = index[..., None, None, :]
    along = direction.take_along_dim(nearest, -3) * distance.masked_fill(missed, 0)[..., None, None, :]
    point = (origin.expand_as(direction).take_along_dim(nearest, -3) + along).squeeze(-3)
    return Hits(index.masked_fill(missed, -1), distance, point.clamp(-1, 1).masked_fill(missed[..., None, :], 0))


@taking_arrays
@torch.no_grad()
@without_autocast
def render_cnocs(
    location: Tensor,
    size: Tensor,
    angles_deg: Tensor,
    intrinsics: Tensor,
    height: int,
    width: int,
    present: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """Cuboids (..., N, 3) and intrinsics (..., 4) -> CNOCS map (..., 3, H, W) and object index (..., H, W).

    The channels are front, left and up. The background is 0 in the map and -1 in the index. `present`
    (..., N) switches padding off.
    """
    batch, count = torch.broadcast_shapes(location.shape[:-2], intrinsics.shape[:-1]), location.shape[-2]
    location, size, angles_deg = (
        part.expand(*batch, count, 3).reshape(batch.numel(), count, 3) for part in (location, size, angles_deg)
    )
    intrinsics = intrinsics.expand(*batch, 4).reshape(-1, 1, 4)
    matrix = allocentric_to_camera(angles_deg, location)
    origin, to_unit_cube = _unit_frames(location, size, matrix)
    # A ray's direction is a part that depends on its column plus one that depends on its row.
    x, y = (
        (torch.arange(side, device=location.device) + 0.5 - intrinsics[..., axis + 2, None])
        / intrinsics[..., axis, None]
        for axis, side in enumerate((width, height))
    )
    by_column = (to_unit_cube[..., :1] * x[:, None])[..., None, :]
    by_row = (to_unit_cube[..., 1:2] * y[:, None] + to_unit_cube[..., 2:])[..., None]

    # Each cuboid meets only the rays inside its own box in the picture.
    corners = corners_of(location, size, matrix)
    pixels = project_points(corners, intrinsics[:, None])
    limits = location.new_tensor([width, height] * 2)
    windows = torch.cat([pixels.amin(2), pixels.amax(2) + 1], -1).clamp(0 * limits, limits)
    windows = torch.where(
        (corners[..., 2] > 1e-3).all(-1, keepdim=True), windows, limits * location.new_tensor([0, 0, 1, 1])
    )
    windows = (
        windows if present is None else windows * present.expand(*batch, count).reshape(windows.shape[:2])[..., None]
    )

    cnocs = location.new_zeros(len(location), 3, height, width)
    nearest, index = torch.full_like(cnocs[:, 0], _FAR), torch.full_like(cnocs[:, 0], -1)
    inside = (origin.abs() < 1).flatten(2).all(-1).tolist()
    for picture, boxes in enumerate(windows.long().tolist()):
        for number, (x1, y1, x2, y2) in enumerate(boxes):
            if x1 < x2 and y1 < y2:
                start, window = origin[picture, number, ..., None], (picture, ..., slice(y1, y2), slice(x1, x2))
                direction = by_column[picture, number, ..., x1:x2] + by_row[picture, number, :, y1:y2]
                entering, leaving = _slab_distances(start, direction, 0)
                distance, so_far = leaving if inside[picture][number] else entering.clamp_min_(1e-20), nearest[window]
                # 1 where this surface is the nearest yet. On CPU, blending by it is far faster than a boolean mask.
                closer = leaving.minimum(so_far).ge_(distance)
                cnocs[window].lerp_(direction.mul_(distance).add_(start).clamp_(-1, 1), closer)
                so_far.lerp_(distance.clamp_max_(_FAR), closer)
                index[window].clamp_(min=closer * (number + 1) - 1)
    return cnocs.view(*batch, 3, height, width), index.int().view(*batch, height, width)
