"""Exact area and intersection over union of BFoVs on the sphere."""

import torch
from torch import Tensor
from torch.nn import functional as F

from shared.geometry.arrays import taking_arrays
from shared.geometry.bfov import bfov_outline
from shared.geometry.numerics import dot

_INSIDE_TOLERANCE = 1e-10


@taking_arrays
def bfov_area_sr(bfov: Tensor) -> Tensor:
    """(..., 4) -> (...) solid angle in steradians."""
    return 4 * torch.deg2rad(bfov[..., 2:] / 2).sin().prod(-1).asin()


@taking_arrays
@torch.no_grad()
def spherical_iou(first: Tensor, second: Tensor) -> Tensor:
    """Two BFoVs (..., 4), broadcast together -> (...). Computed in float64, and not differentiable.

    The intersection is a convex spherical polygon. Its vertices are the crossings of the eight edge circles that lie
    inside all eight half-spaces. Summing a fan of triangles makes repeated vertices harmless: they add no area.
    """
    device = torch.device("cpu") if first.device.type == "mps" else first.device  # MPS has no float64
    pair = torch.stack(torch.broadcast_tensors(first, second), -2).to(device).double()
    corners = bfov_outline(pair, points_per_edge=1)
    inward = F.normalize(torch.linalg.cross(corners.roll(-1, -2), corners), dim=-1).flatten(-3, -2)
    one, other = torch.triu_indices(8, 8, 1, device=device)
    crossings = torch.linalg.cross(inward[..., one, :], inward[..., other, :])
    crossings = torch.cat([crossings, -crossings], -2)
    distinct_circles = crossings.norm(dim=-1) > 1e-12
    crossings = F.normalize(crossings, dim=-1)
    is_vertex = distinct_circles & ((crossings @ inward.mT).amin(-1) >= -_INSIDE_TOLERANCE)

    centre = F.normalize((crossings * is_vertex[..., None]).sum(-2, keepdim=True), dim=-1)
    some_vertex = crossings.take_along_dim(is_vertex.byte().argmax(-1)[..., None, None], -2)
    vertices = torch.where(is_vertex[..., None], crossings, some_vertex)
    sideways = torch.linalg.cross(centre, some_vertex)
    bearing = torch.atan2(dot(vertices, sideways), dot(vertices, torch.linalg.cross(sideways, centre)))
    vertices = vertices.take_along_dim(bearing.argsort(-1)[..., None], -2)
    following = vertices.roll(-1, -2)
    # Van Oosterom and Strackee's solid angle of a triangle.
    volume = dot(centre, torch.linalg.cross(vertices, following))
    cosines = 1 + dot(centre, vertices) + dot(centre, following) + dot(vertices, following)
    intersection = 2 * torch.atan2(volume, cosines).sum(-1).abs()
    iou = intersection / (bfov_area_sr(pair).sum(-1) - intersection).clamp_min(1e-30)
    return iou.clamp(0, 1).to(torch.promote_types(first.dtype, torch.float32)).to(first.device)
