"""Eq. 16 and 17: what can be seen when looking towards an object's sector."""

from collections.abc import Sequence

import torch
from PIL import Image
from torch import Tensor

from shared.geometry import SECTORS, perspective_views
from shared.geometry.sphere import sector_centre
from shared.judges.chat import ChatModel
from shared.records.categories import with_article
from shared.records.images import to_image, to_pixels, to_signed

# An object centred at the edge of its 45° sector still lies well inside the view.
VIEW_FOV_DEG = 90.0
_VIEW_PX = 448


def sector_views(panorama: Image.Image, sectors: Sequence[str]) -> list[Image.Image]:
    # Views sample without filtering, so a much larger panorama would alias.
    pixels = to_signed(to_pixels(panorama.reduce(max(1, panorama.width // (4 * _VIEW_PX)))))
    lon_deg, lat_deg = sector_centre(torch.tensor([SECTORS.index(sector) for sector in sectors])).T
    return list(map(to_image, perspective_views(pixels, lon_deg, lat_deg, VIEW_FOV_DEG, _VIEW_PX)))


def chances_present(vlm: ChatModel, views: Sequence[Image.Image], categories: Sequence[str]) -> Tensor:
    """(N,) above 0.5 where the model would say that the view shows the category."""
    questions = (f"Is there {with_article(category)} in this picture? Answer Yes or No." for category in categories)
    return torch.tensor([vlm.chance_of_yes(*pair) for pair in zip(questions, views, strict=True)])
