"""Rays from the origin against oriented boxes, and the CNOCS map that follows from them."""

from typing import NamedTuple

import torch
from torch import Tensor

from shared.geometry.cuboid import pixel_rays
from shared.geometry.numerics import without_autocast
from shared.geometry.orientation import allocentric_to_camera


class Hits(NamedTuple):
    """The nearest surface along each of P rays."""

    box: Tensor  # (..., P) which box; -1 for a miss
    distance: Tensor  # (..., P) in lengths of the ray; infinite for a miss
    point: Tensor  # (..., 3, P) in that box's frame, each axis scaled to [-1, 1]; 0 for a miss


@without_autocast
def box_crossings(rays: Tensor, centre: Tensor, size: Tensor, matrix: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Rays (..., P, 3) in the frames of N boxes, each scaled to [-1, 1]. The boxes are as for `cast_rays`.

    Returns their origin (..., N, 3, 1) and direction (..., N, 3, P), and the distances (..., N, P) at which they enter
    and leave. A ray that misses leaves before it enters.
    """
    to_unit_cube = matrix.mT * (2 / size.clamp_min(1e-9))[..., None]
    origin = -(to_unit_cube @ centre[..., None])
    direction = to_unit_cube @ rays.mT.unsqueeze(-3)
    inverse = direction.masked_fill(direction == 0, 1e-12).reciprocal()
    middle, half_span = -origin * inverse, inverse.abs()
    return origin, direction, (middle - half_span).amax(-2), (middle + half_span).amin(-2)


@without_autocast
def cast_rays(rays: Tensor, centre: Tensor, size: Tensor, matrix: Tensor, present: Tensor | None = None) -> Hits:
    """Intersect rays (..., P, 3) with N boxes: centre and full size (..., N, 3), box-to-world matrix (..., N, 3, 3).

    `present` (..., N) switches padding off. From inside a box, a ray hits its far wall.
    """
    if centre.shape[-2] == 0:
        nothing = torch.zeros_like(rays[..., 0])
        return Hits(nothing.long() - 1, nothing + torch.inf, torch.zeros_like(rays.mT))
    origin, direction, entering, leaving = box_crossings(rays, centre, size, matrix)
    hit = (entering <= leaving) & (leaving > 0)
    if present is not None:
        hit = hit & present[..., None]
    distance, index = torch.where(entering > 0, entering, leaving).masked_fill(~hit, torch.inf).min(-2)

    missed = distance.isinf()
    nearest = index[..., None, None, :]
    along = direction.take_along_dim(nearest, -3) * distance.masked_fill(missed, 0)[..., None, None, :]
    point = (origin.expand_as(direction).take_along_dim(nearest, -3) + along).squeeze(-3)
    return Hits(index.masked_fill(missed, -1), distance, point.clamp(-1, 1).masked_fill(missed[..., None, :], 0))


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

    The channels are front, left and up. The background is 0 in the map and -1 in the index.
    """
    rays = pixel_rays(intrinsics, height, width).flatten(-3, -2)
    matrix = allocentric_to_camera(angles_deg, location)
    # Bands of rays bound the memory of a large map and keep the work in cache.
    bands = [cast_rays(band, location, size, matrix, present) for band in rays.split(1 << 15, -2)]
    cnocs, index = torch.cat([band.point for band in bands], -1), torch.cat([band.box for band in bands], -1)
    return cnocs.unflatten(-1, (height, width)), index.unflatten(-1, (height, width))
