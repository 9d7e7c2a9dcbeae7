"""Directions around the viewer: x right, y up, z forward.

Longitude is 0 at the centre of an equirectangular (ERP) image and grows to the right; latitude grows upwards.
"""

import torch
from torch import Tensor

from shared.geometry.arrays import taking_arrays
from shared.geometry.numerics import atan2_deg, dot, sin_cos, wrap_deg

SECTORS = ("front", "front-right", "right", "back-right", "back", "back-left", "left", "front-left", "above", "below")
SECTOR_WIDTH_DEG = 45.0
POLAR_SECTOR_LAT_DEG = 60.0


def tangent_frame(lonlat_deg: Tensor) -> Tensor:
    """(..., 2) -> (..., 3, 3) whose rows are right, up and forward for a viewer who looks that way."""
    sines, cosines = sin_cos(lonlat_deg)
    (sin_lon, sin_lat), (cos_lon, cos_lat) = sines.unbind(-1), cosines.unbind(-1)
    right = torch.stack([cos_lon, torch.zeros_like(cos_lon), -sin_lon], -1)
    up = torch.stack([-sin_lat * sin_lon, cos_lat, -sin_lat * cos_lon], -1)
    return torch.stack([right, up, lonlat_to_ray(lonlat_deg)], -2)


@taking_arrays
def lonlat_to_ray(lonlat_deg: Tensor) -> Tensor:
    """(..., 2) -> (..., 3) unit vector."""
    sines, cosines = sin_cos(lonlat_deg)
    return torch.stack([cosines[..., 1] * sines[..., 0], sines[..., 1], cosines[..., 1] * cosines[..., 0]], -1)


@taking_arrays
def ray_to_lonlat(ray: Tensor) -> Tensor:
    """(..., 3) of any length -> (..., 2). Longitude is 0 at the poles."""
    x, y, z = ray.unbind(-1)
    return torch.stack([atan2_deg(x, z), atan2_deg(y, ray[..., ::2].norm(dim=-1))], -1)


@taking_arrays
def spherical_distance_deg(first_lonlat_deg: Tensor, second_lonlat_deg: Tensor) -> Tensor:
    """Two (..., 2) -> (...) great-circle angle. Unlike arccos, this is accurate and differentiable near 0 and 180."""
    first, second = torch.broadcast_tensors(lonlat_to_ray(first_lonlat_deg), lonlat_to_ray(second_lonlat_deg))
    return atan2_deg(torch.linalg.cross(first, second).norm(dim=-1), dot(first, second))


@taking_arrays
def pixel_to_lonlat(pixels: Tensor, height: int, width: int) -> Tensor:
    """(..., 2) continuous x, y in an ERP image, with pixel centres at +0.5 -> (..., 2)."""
    return torch.stack([pixels[..., 0] * (360 / width) - 180, 90 - pixels[..., 1] * (180 / height)], -1)


@taking_arrays
def lonlat_to_pixel(lonlat_deg: Tensor, height: int, width: int) -> Tensor:
    """The inverse of `pixel_to_lonlat`."""
    return torch.stack([(lonlat_deg[..., 0] + 180) * (width / 360), (90 - lonlat_deg[..., 1]) * (height / 180)], -1)


def erp_rays(height: int, width: int, device: torch.device | None = None) -> Tensor:
    """(height, width, 3) unit rays through the pixel centres of an ERP image."""
    rows, columns = (torch.arange(count, device=device) + 0.5 for count in (height, width))
    return lonlat_to_ray(pixel_to_lonlat(torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1), height, width))


@taking_arrays
def sector_index(lonlat_deg: Tensor) -> Tensor:
    """(..., 2) -> (...) index into `SECTORS`."""
    lon_deg, lat_deg = lonlat_deg.unbind(-1)
    index = (wrap_deg(lon_deg + SECTOR_WIDTH_DEG / 2, 0) // SECTOR_WIDTH_DEG).long()
    index = index.masked_fill(lat_deg > POLAR_SECTOR_LAT_DEG, SECTORS.index("above"))
    return index.masked_fill(lat_deg < -POLAR_SECTOR_LAT_DEG, SECTORS.index("below"))


@taking_arrays
def sector_centre(index: Tensor) -> Tensor:
    """(...) index into `SECTORS` -> (..., 2)."""
    lat_deg = 90.0 * (index == SECTORS.index("above")) - 90.0 * (index == SECTORS.index("below"))
    return torch.stack([wrap_deg(index * SECTOR_WIDTH_DEG).masked_fill(lat_deg != 0, 0), lat_deg], -1)
