"""Bounding fields of view: rectangles on the plane tangent to the sphere.

A BFoV is (..., 4): longitude, latitude, width and height in degrees. Width and height are full angles below 180.
Inside one, a point has local coordinates (u, v) in [-1, 1], with u to the right and v downwards.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from shared.geometry.arrays import taking_arrays
from shared.geometry.numerics import atan2_deg, sin_cos, without_autocast, wrap_deg
from shared.geometry.sphere import erp_rays, pixel_to_lonlat, ray_to_lonlat, tangent_frame

MAX_SPAN_DEG = 179.0


def _half_extents(bfov: Tensor) -> Tensor:
    """(..., 1, 2) tangent-plane offset of local (1, 1). Its second entry is negative because v points down."""
    half_width, half_height = torch.deg2rad(bfov[..., None, 2:] / 2).tan().unbind(-1)
    return torch.stack([half_width, -half_height], -1)


@without_autocast
def local_to_rays(bfov: Tensor, local: Tensor) -> Tensor:
    """BFoV (..., 4) and local points (..., P, 2) -> (..., P, 3) rays, not of unit length."""
    return F.pad(local * _half_extents(bfov), (0, 1), value=1) @ tangent_frame(bfov[..., :2])


@without_autocast
def rays_to_local(bfov: Tensor, rays: Tensor) -> Tensor:
    """BFoV (..., 4) and unit rays (..., P, 3) -> (..., P, 2). Rays of the far hemisphere land far outside [-1, 1]."""
    in_frame = rays.to(bfov.dtype) @ tangent_frame(bfov[..., :2]).mT
    depth = in_frame[..., 2:]
    local = in_frame[..., :2] / depth.clamp_min(1e-4) / _half_extents(bfov)
    return local.masked_fill(depth <= 1e-4, 1e4)


def cell_centres(cells: int, like: Tensor) -> Tensor:
    """(cells², 2) local coordinates of a square grid's cells, row by row."""
    steps = (torch.arange(cells, device=like.device, dtype=like.dtype) + 0.5) * (2 / cells) - 1
    return torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1).flatten(0, 1)


@taking_arrays
def bfov_mask(bfov: Tensor, height: int, width: int) -> Tensor:
    """(..., 4) -> (..., height, width), true at the ERP pixels whose centres lie inside."""
    local = rays_to_local(bfov, erp_rays(height, width, bfov.device).flatten(0, 1))
    return (local.abs() <= 1).all(-1).unflatten(-1, (height, width))


@taking_arrays
def bfov_outline(bfov: Tensor, points_per_edge: int = 32) -> Tensor:
    """(..., 4) -> (..., 4 × points_per_edge, 3) unit rays around the border, clockwise from the top left corner."""
    along = torch.arange(points_per_edge, device=bfov.device, dtype=bfov.dtype) * (2 / points_per_edge) - 1
    edge = torch.ones_like(along)
    local = torch.stack([torch.cat([along, edge, -along, -edge]), torch.cat([-edge, along, edge, -along])], -1)
    return F.normalize(local_to_rays(bfov, local), dim=-1)


@taking_arrays
@without_autocast
def enclosing_bfov(rays: Tensor, centre_lonlat_deg: Tensor, iterations: int = 6) -> Tensor:
    """Rays (..., P, 3) -> (..., 4) BFoV around them all, found by recentring from a first guess (..., 2)."""
    for remaining in range(iterations, -1, -1):
        frame = tangent_frame(centre_lonlat_deg)
        in_frame = rays @ frame.mT
        angles_rad = torch.atan2(in_frame[..., :2], in_frame[..., 2:].clamp_min(1e-6))
        if remaining:
            middle_rad = (angles_rad.amax(-2, keepdim=True) + angles_rad.amin(-2, keepdim=True)) / 2
            centre_lonlat_deg = ray_to_lonlat((F.pad(middle_rad.tan(), (0, 1), value=1) @ frame)[..., 0, :])
    spans_deg = (2 * torch.rad2deg(angles_rad.abs().amax(-2))).clamp_max(MAX_SPAN_DEG)
    return torch.cat([centre_lonlat_deg, spans_deg], -1)


@taking_arrays
def pixel_box_to_bfov(box: Tensor, height: int, width: int) -> Tensor:
    """ERP boxes (..., 4) x1, y1, x2, y2 -> (..., 4) BFoVs.

    The BFoV runs through the middles of the box's four sides, so it neither swells nor shrinks with latitude. A box
    across the seam has x2 < x1 or x2 > width. One that goes most of the way round shows a polar cap, and gives the
    BFoV around that cap.
    """
    left_deg, top_deg = pixel_to_lonlat(box[..., :2], height, width).unbind(-1)
    right_deg, bottom_deg = pixel_to_lonlat(box[..., 2:], height, width).unbind(-1)
    lon_span_deg = torch.where(right_deg < left_deg, right_deg + 360, right_deg) - left_deg
    lon_deg, lat_deg = wrap_deg(left_deg + lon_span_deg / 2), (top_deg + bottom_deg) / 2
    (sin_lat, cos_lat), (sin_half, cos_half) = sin_cos(lat_deg), sin_cos(lon_span_deg / 2)
    width_deg = 2 * atan2_deg(cos_lat * sin_half, sin_lat**2 + cos_lat**2 * cos_half)
    upright = torch.stack([lon_deg, lat_deg, width_deg, top_deg - bottom_deg], -1)

    pole_deg = 90 * lat_deg.sign()
    cap_deg = 2 * torch.maximum((pole_deg - top_deg).abs(), (pole_deg - bottom_deg).abs())
    is_cap = (lon_span_deg > 270) & (top_deg * bottom_deg > 0)
    bfov = torch.where(is_cap[..., None], torch.stack([lon_deg, pole_deg, cap_deg, cap_deg], -1), upright)
    return torch.cat([bfov[..., :2], bfov[..., 2:].clamp_max(MAX_SPAN_DEG)], -1)
