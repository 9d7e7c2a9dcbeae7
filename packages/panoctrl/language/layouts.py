"""Invented layouts, from which the grammar writes unlimited text for the parser."""

import random
from collections import defaultdict
from collections.abc import Iterable

from panoctrl.language.nouns import ADJECTIVES, HABITS, OTHER_NOUNS, Habit
from panoctrl.records import BFoV, PanoObject
from shared.geometry.sphere import POLAR_SECTOR_LAT_DEG
from shared.records.categories import UNKNOWN_CATEGORY

# How often a prompt names 0, 1, 2, ... objects. A few name more than there are queries, so that this can be noticed.
_COUNT_WEIGHTS = (5, 27, 36, 16, 10, 2, 1, 1, 1, 0.4, 0.3, 0.3)
_UNKNOWN_HABIT = Habit(-10, 30, 35)


class LayoutSampler:
    """Boxes come from the data for the categories that it has, and from `HABITS` for the rest."""

    def __init__(self, objects: Iterable[PanoObject]) -> None:
        self.examples: dict[str, list[PanoObject]] = defaultdict(list)
        for thing in objects:
            self.examples[thing.category].append(thing)
        self.seen = sorted(self.examples)
        self.unseen = sorted(HABITS.keys() - self.examples.keys())

    def sample(self, rng: random.Random) -> list[PanoObject]:
        objects: list[PanoObject] = []
        for _ in range(rng.choices(range(len(_COUNT_WEIGHTS)), _COUNT_WEIGHTS)[0]):
            # People name the four main directions most, and often place a thing by the one before it.
            centre_deg = 45 * rng.choices(range(8), (2, 1) * 4)[0]
            thing = self._object(rng)
            if objects:
                before_deg = 45 * round(objects[-1].bfov.lon / 45)
                centre_deg = rng.choices([centre_deg, before_deg, before_deg + 180], [72, 10, 18])[0]
                thing = objects[-1] if rng.random() < 0.14 else thing
            objects.append(thing.at_lon(centre_deg + rng.uniform(-22.4, 22.4)))
        return objects

    def _object(self, rng: random.Random) -> PanoObject:
        chance = rng.random()
        if self.seen and (chance < 0.6 or not self.unseen):
            thing = rng.choice(self.examples[rng.choice(self.seen)])
            category, noun, bfov = thing.category, thing.category, thing.bfov
            if thing.phrase and rng.random() < 0.25:
                return thing
        else:
            category = rng.choice(self.unseen) if chance < 0.93 else UNKNOWN_CATEGORY
            noun = rng.choice(OTHER_NOUNS) if category == UNKNOWN_CATEGORY else category
            lat, width, height = HABITS.get(category, _UNKNOWN_HABIT)
            scale = rng.uniform(0.8, 1.25)
            bfov = BFoV(lon=0, lat=lat + rng.uniform(-8, 8), width=width * scale, height=height * scale)
        # The words decide, not the habit: a lamp may be overhead, and a rug on the left.
        if abs(bfov.lat) > POLAR_SECTOR_LAT_DEG and rng.random() < 0.2:
            bfov = bfov.model_copy(update={"lat": bfov.lat / 2, "height": bfov.height / 2})
        elif rng.random() < 0.04:
            bfov = bfov.model_copy(update={"lat": rng.choice([-1, 1]) * rng.uniform(62, 88)})
        adjectives = rng.sample(ADJECTIVES, rng.choices([0, 1, 2], [66, 29, 5])[0])
        return PanoObject(category=category, phrase=" ".join([*adjectives, noun]), bfov=bfov)
