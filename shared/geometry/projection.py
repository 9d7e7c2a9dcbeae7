"""Resampling ERP panoramas to perspective views and cube faces, and back. All grids use pixel centres."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from shared.geometry.bfov import cell_centres, local_to_rays, rays_to_local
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
    return (image if dtype.is_floating_point else image.round()).to(dtype)


def sample_erp(panorama: Tensor, rays: Tensor) -> Tensor:
    """Panorama (C, H, W) and rays (N, h, w, 3) -> (N, C, h, w), interpolating across the seam and over the poles."""
    height, width = panorama.shape[-2:]
    top, bottom = (row.roll(width // 2, -1) for row in (panorama[:, :1], panorama[:, -1:]))
    padded = _widened(F.pad(torch.cat([top, panorama, bottom], 1), (1, 1), mode="circular"))
    x, y, z = rays.movedim(-1, 0).contiguous()
    column = torch.atan2(x, z) * (width / (width + 2) / torch.pi)
    row = torch.atan2(y, (x * x + z * z).clamp_min(1e-20).sqrt()) * (-2 * height / (height + 2) / torch.pi)
    views = _interpolate(padded.expand(len(rays), -1, -1, -1), torch.stack([column, row], -1))
    return _restored(views, panorama.dtype)


def perspective_views(panorama: Tensor, lon: Degrees, lat: Degrees, fov: Degrees, size: int) -> Tensor:
    """Panorama (C, H, W) and N directions in degrees -> (N, C, size, size) views in the panorama's dtype."""
    views = _square_bfovs(lon, lat, fov, panorama.device)
    return sample_erp(panorama, local_to_rays(views, cell_centres(size, views)).unflatten(1, (size, size)))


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


def erp_to_cube(panorama: Tensor, size: int) -> Tensor:
    """(C, H, W) -> (6, C, size, size) in the order of `CUBE_FACES`. Up and down adjoin the front face."""
    return perspective_views(panorama, _FACE_LON_DEG, _FACE_LAT_DEG, 90.0, size)


def cube_to_erp(faces: Tensor, height: int) -> Tensor:
    """The inverse of `erp_to_cube`: (6, C, size, size) -> (C, height, 2 × height)."""
    return views_to_erp(faces, _FACE_LON_DEG, _FACE_LAT_DEG, 90.0, height)[0]
