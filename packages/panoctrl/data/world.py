"""Rooms of the procedural world as records."""

import random

from torch import Tensor

from panoctrl.language.grammar import Grammar, plain_caption
from panoctrl.records import BFoV, PanoObject, PanoRecord
from shared.records.categories import with_article
from shared.world.rooms import Room


def draw_room(rng: random.Random, name: str, height: int) -> list[tuple[Tensor, PanoRecord]]:
    # Fuller rooms teach more in a step. Held-out rooms have one to four objects, as prompts do.
    room = Room.sample(rng, max_objects=8 if name.startswith("train") else 4)
    objects = [
        PanoObject(
            category=thing.category,
            phrase=with_article(f"{thing.colour} {thing.category}"),
            bfov=BFoV.from_tensor(bfov),
        )
        for thing, bfov in zip(room.things, room.bfovs, strict=True)
    ]
    # Training writes its own captions. Test rooms keep one as people might type it.
    caption = Grammar(rng).caption(objects).text if name.startswith("test") else plain_caption(objects)
    return [(room.render(height), PanoRecord(caption=caption, objects=objects))]
