"""Resampling ERP panoramas to perspective views and cube faces, and back. All grids use pixel centres."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from shared.geometry.arrays import taking_arrays
from shared.geometry.bfov import rays_to_local
from shared.geometry.numerics import sin_cos
from shared.geometry.sphere import erp_rays

Degrees = Tensor | Sequence[float] | float

CUBE_FACES = ("front", "right", "back", "left", "up", "down")
_FACE_LON_DEG = (0.0, 90.0, 180.0, -90.0, 0.0, 0.0)
_FACE_LAT_DEG = (0.0, 0.0, 0.0, 0.0, 90.0, -90.0)


def _square_bfovs(lon: Degrees, lat: Degrees, fov: Degrees, device: torch.device) -> Tensor:
    columns = [torch.as_tensor(angle, dtype=torch.float32, device=device).reshape(-1) for angle in (lon, lat, fov, fov)]
    if not ((columns[2] > 0) & (columns[2] < 180)).all():
        raise ValueError(f"a perspective view needs a field of view between 0 and 180 degrees, not {fov}")
    return torch.stack(torch.broadcast_tensors(*columns), -1)


def _interpolate(images: Tensor, grid: Tensor) -> Tensor:
    return F.grid_sample(images, grid.to(images.dtype), padding_mode="border", align_corners=False)


def _widened(image: Tensor) -> Tensor:
    """bf16 cannot address pixels, and grid_sample takes no integers."""
    return image.to(torch.promote_types(image.dtype, torch.float32))


def _restored(image: Tensor, dtype: torch.dtype) -> Tensor:
    return (image if dtype.is_floating_point else image.round_()).to(dtype)


class _Lookup(NamedTuple):
    """Where N views sample a panorama. K of their pixels fall between its edges, which grid_sample cannot join."""

    grid: Tensor  # (N, size, size, 2)
    at_edge: tuple[Tensor, ...]  # the view, row and column of each of the K
    rows: Tensor  # (K, 2, 1) their four neighbours in the panorama
    columns: Tensor  # (K, 2, 2)
    weights: Tensor  # (K, 2, 2)


def _lookup(views: Tensor, size: int, height: int, width: int) -> _Lookup:
    """In a view with no roll, a ray's sideways part depends only on its column, and the rest only on its row."""
    lon_deg, lat_deg, fov_deg, _ = views[..., None, None].unbind(1)
    right = ((2 * torch.arange(size, device=views.device) + 1) / size - 1) * torch.deg2rad(fov_deg / 2).tan()
    sin, cos = sin_cos(lat_deg)
    up, forward = sin - right.mT * cos, cos + right.mT * sin
    turns = torch.atan2(right, forward) / (2 * torch.pi) + lon_deg / 360
    x = 2 * (turns - turns.round())
    y = torch.atan2(up, (right.square() + (forward.square() + 1e-20)).sqrt()) * (-2 / torch.pi)

    at_edge = ((x.abs() > 1 - 1 / width) | (y.abs() > 1 - 1 / height)).nonzero(as_tuple=True)
    column, row = ((part[at_edge][:, None, None] + 1) * (side / 2) - 0.5 for part, side in ((x, width), (y, height)))
    steps = torch.arange(2, device=views.device)
    columns, rows = column.floor().long() + steps, row.floor().long() + steps[:, None]
    weights = (1 - (columns - column).abs()) * (1 - (rows - row).abs())
    over_pole = (rows < 0) | (rows >= height)
    grid = torch.view_as_real(torch.complex(x, y))  # several times faster than stack
    return _Lookup(grid, at_edge, rows.clamp(0, height - 1), (columns + over_pole * (width // 2)) % width, weights)


@lru_cache(maxsize=4)
@torch.inference_mode(False)
def _remembered_lookup(views: tuple[float, ...], device: torch.device, *sizes: int) -> _Lookup:
    return _lookup(torch.tensor(views, device=device).view(-1, 4), *sizes)


@taking_arrays
def perspective_views(panorama: Tensor, lon: Degrees, lat: Degrees, fov: Degrees, size: int) -> Tensor:
    """Panorama (C, H, W) and N directions in degrees -> (N, C, size, size) views in the panorama's dtype.

    It interpolates across the seam and over the poles.
    """
    views, sizes = _square_bfovs(lon, lat, fov, panorama.device), (size, *panorama.shape[-2:])
    if views.requires_grad:
        lookup = _lookup(views, *sizes)
    else:
        lookup = _remembered_lookup(tuple(views.flatten().tolist()), panorama.device, *sizes)
    source = _widened(panorama)
    pixels = _interpolate(source.expand(len(views), -1, -1, -1), lookup.grid)
    pixels.movedim(1, -1)[lookup.at_edge] = (source[:, lookup.rows, lookup.columns] * lookup.weights).sum((2, 3)).T
    return _restored(pixels, panorama.dtype)


@taking_arrays
def views_to_erp(views: Tensor, lon: Degrees, lat: Degrees, fov: Degrees, height: int) -> tuple[Tensor, Tensor]:
    """Views (N, C, size, size) -> panorama (C, height, 2 × height) and the mask (height, 2 × height) that they cover.

    Where views overlap, a pixel comes from the one that has it nearest its middle.
    """
    bfovs = _square_bfovs(lon, lat, fov, views.device).expand(len(views), 4)
    local = rays_to_local(bfovs, erp_rays(height, 2 * height, views.device).flatten(0, 1)).unflatten(1, (height, -1))
    off_centre, nearest = local.abs().amax(-1).min(0)
    covered = off_centre <= 1 + 1e-5
    panorama = _interpolate(_widened(views), local).take_along_dim(nearest[None, None], 0)[0]
    return _restored(panorama * covered, views.dtype), covered


@taking_arrays
def erp_to_cube(panorama: Tensor, size: int) -> Tensor:
    """(C, H, W) -> (6, C, size, size) in the order of `CUBE_FACES`. Up and down adjoin the front face."""
    return perspective_views(panorama, _FACE_LON_DEG, _FACE_LAT_DEG, 90.0, size)


@taking_arrays
def cube_to_erp(faces: Tensor, height: int) -> Tensor:
    """The inverse of `erp_to_cube`: (6, C, size, size) -> (C, height, 2 × height)."""
    return views_to_erp(faces, _FACE_LON_DEG, _FACE_LAT_DEG, 90.0, height)[0]
