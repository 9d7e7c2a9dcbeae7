"""A detector for the procedural rooms. It sees only pixels, and learns from true renders apart from the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional as F

from panoctrl.records import PanoObject
from shared.geometry import SECTORS, perspective_views, ray_to_lonlat, sector_index
from shared.geometry.bfov import cell_centres, local_to_rays
from shared.networks.layers import conv_stack
from shared.networks.staged import StagedNetwork, Vocabulary
from shared.records.images import to_pixels, to_signed
from shared.world.rooms import ROOM_CATEGORIES
from shared.world.things import COLOURS

_VIEW_PX, CELLS, _FOV_DEG, SIDE_LAT_DEG = 64, 8, 95.0, -15.0
VIEWS = [(45.0 * step, SIDE_LAT_DEG) for step in range(8)] + [(0.0, 90.0), (0.0, -90.0)]
VOTING_RADIUS = 2.4 / CELLS  # in local coordinates: the four or five cells around a centre
_SAME_OBJECT_COSINE = 0.978  # 12°
_MIN_VOTES = 1.5


@dataclass
class RoomJudgeConfig:
    width: int = 64


class Sighting(NamedTuple):
    category: str
    colour: str | None
    lonlat_deg: Tensor  # (2,)

    @property
    def sector(self) -> str:
        return SECTORS[int(sector_index(self.lonlat_deg))]


def colour_of(thing: PanoObject) -> str:
    return next((word for word in (thing.phrase or "").split() if word in COLOURS), "")


def view_bfovs(directions_deg: list[tuple[float, float]], device: torch.device) -> Tensor:
    return torch.tensor([[lon, lat, _FOV_DEG, _FOV_DEG] for lon, lat in directions_deg], device=device)


def cut_views(panorama: Tensor, bfovs: Tensor) -> Tensor:
    return perspective_views(panorama, bfovs[:, 0], bfovs[:, 1], _FOV_DEG, _VIEW_PX)


class RoomJudge(StagedNetwork):
    """In perspective views, the cells near an object's centre vote for its category, colour and direction."""

    kind = "panoctrl-judge"
    config_class = RoomJudgeConfig
    stages = ("judge",)
    name, published = "the procedural world's own judge", False

    def __init__(self, config: RoomJudgeConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.body = conv_stack(config.width, (2, 2, 1, 2, 1, 1, 1))
        self.head = nn.Conv2d(config.width, len(ROOM_CATEGORIES) + 1 + len(COLOURS) + 2, 1)

    def stage_parameters(self, stage: str) -> list[nn.Parameter]:
        return list(self.parameters())

    def forward(self, views: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """(V, 3, 64, 64) -> for each of 64 cells: category logits (background last), colour logits, local centre."""
        cells = self.head(self.body(views.contiguous(memory_format=torch.channels_last))).float().flatten(2).mT
        category, colour, offset = cells.split([len(ROOM_CATEGORIES) + 1, len(COLOURS), 2], -1)
        return category, colour, cell_centres(CELLS, cells) + offset * VOTING_RADIUS

    @torch.no_grad()
    def locate(self, panorama: Image.Image, categories: Sequence[str] = ()) -> list[Sighting]:
        """It is not told what to look for."""
        bfovs = view_bfovs(VIEWS, self.device)
        category, colour, centre = self(cut_views(to_signed(to_pixels(panorama)).to(self.device), bfovs))
        chances = category.softmax(-1)[..., :-1]
        voting = (chances.sum(-1) > 0.5) & (centre.abs().amax(-1) < 0.65)
        rays = F.normalize(local_to_rays(bfovs, centre), dim=-1)[voting]
        chances, colours = chances[voting], colour.softmax(-1)[voting]
        agreement = (rays @ rays.T > _SAME_OBJECT_COSINE) * chances.sum(-1)
        sightings = []
        while len(agreement) and agreement.sum(1).max() > _MIN_VOTES:
            votes = agreement[agreement.sum(1).argmax()].clone()
            agreement[:, votes > 0] = 0
            category_name = ROOM_CATEGORIES[int((votes @ chances).argmax())]
            sightings.append(
                Sighting(
                    category_name, list(COLOURS)[int((votes @ colours).argmax())], ray_to_lonlat(votes @ rays).cpu()
                )
            )
        return sightings
