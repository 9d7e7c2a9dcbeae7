"""Invented layouts, from which the grammar writes unlimited text for the parser."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from panoctrl.language import things
from panoctrl.language import vocabulary as words
from panoctrl.language.mentions import Facing, Mention, Relation
from panoctrl.language.nouns import HABITS, Habit, bare_phrase, is_plural, plural
from panoctrl.language.scenery import PLACES
from panoctrl.records import BFoV, PanoObject
from shared.geometry.sphere import POLAR_SECTOR_LAT_DEG
from shared.records.categories import UNKNOWN_CATEGORY

# How often a prompt has 0, 1, 2, ... mentions. A few have more than there are queries, so that this can be noticed.
_MENTION_WEIGHTS = (7, 24, 35, 21, 8, 2, 0.7, 0.5, 0.6, 0.6, 0.4, 0.2)
# How often a mention counts 1, 2, 3, ... things.
_COUNT_WEIGHTS = (190, 16, 12, 9, 7, 6, 4, 4, 1.5, 1.5, 0.7, 1.5, *[0.4] * 8)
# In the order of `Relation`, from BESIDE.
_RELATION_WEIGHTS = (29, 4, 4, 10, 17, 15, 11, 6, 5)
# In the order of `Facing`, from VIEWER.
_FACING_WEIGHTS = (20, 2.5, 11, 2, 15, 2, 11, 2.5, 1.5, 1.5, 1.5, 1.5, 26, 4, 12)
_FACING_SHARE = 0.12
# With a direction, these are things too.
_BACKDROPS = (*PLACES, *["wall"] * 40, "area", "section", "ceiling", "floor")
_UNKNOWN_HABIT = Habit(-10, 30, 35)
_PROPER_HABIT = Habit(10, 40, 35)
_OTHER_NOUNS = tuple(things.OTHER_NOUNS)
_HIGH_NOUNS = tuple(noun for noun, habit in (HABITS | things.OTHER_NOUNS).items() if habit.lat > 30)


def _relation(rng: random.Random) -> Relation:
    return Relation(rng.choices(range(1, len(Relation)), _RELATION_WEIGHTS)[0])


def _turn(mention: Mention, others: list[int], index: int, rng: random.Random) -> None:
    facing = Facing(rng.choices(range(1, len(Facing)), _FACING_WEIGHTS)[0])
    if facing.has_target and others:
        mention.facing = facing
        mention.target = rng.choices(others, [4 if abs(other - index) == 1 else 1 for other in others])[0]
    elif not facing.has_target and (facing != Facing.EACH_OTHER or len(mention.things) > 1):
        mention.facing = facing


def _make_alike(mention: Mention, other: Mention, rng: random.Random) -> None:
    """`A red chair and a blue chair`: a noun that comes again is not always a second mention."""
    noun = bare_phrase(other.thing).split()[-1]
    if not (mention.numberless or other.numberless or is_plural(noun) or " of " in bare_phrase(other.thing)):
        phrase = f"{rng.choice(rng.choice([words.COLOURS, words.QUALITIES]))} {noun}"
        alike = mention.thing.model_copy(update={"category": other.thing.category, "phrase": phrase})
        mention.things = [alike] * len(mention.things)


class LayoutSampler:
    """Boxes come from the data for the categories that it has, and from their habits for the rest."""

    def __init__(self, objects: Iterable[PanoObject]) -> None:
        self.examples: dict[str, list[PanoObject]] = defaultdict(list)
        for thing in objects:
            self.examples[thing.category].append(thing)
        self.seen = sorted(self.examples)
        self.categories = sorted(HABITS.keys() | self.examples.keys())

    def sample(self, rng: random.Random) -> list[Mention]:
        """What a prompt is to say. Of a thing with no direction, the longitude means nothing."""
        directed_share = rng.choices([1.0, 0.65, 0.0], [42, 26, 32])[0]
        mentions: list[Mention] = []
        for index in range(rng.choices(range(len(_MENTION_WEIGHTS)), _MENTION_WEIGHTS)[0]):
            directed = rng.random() < directed_share
            if index and rng.random() < (0.08 if directed else 0.45 if directed_share else 0.2):
                before = mentions[-1]
                is_fellow = before.landmark is not None and rng.random() < 0.4  # `on it, a cup and a book`
                relation = before.relation if is_fellow else _relation(rng)
                small = relation == Relation.ON and rng.random() < 0.6
                mention = self._mention(rng, rng.choice(things.SMALL_NOUNS) if small else None)
                mention.directed, mention.relation = False, relation
                landmark = index - 1 if rng.random() < 0.75 else rng.randrange(index)
                mention.landmark = before.landmark if is_fellow else landmark
            elif directed:
                mention = self._directed(rng, mentions[-1] if index and mentions[-1].directed else None)
                if index and rng.random() < 0.05:  # `a desk on my left, by the door`
                    mention.relation, mention.landmark = _relation(rng), rng.randrange(index)
            else:
                mention = replace(self._mention(rng), directed=False)
            mentions.append(mention)
        # Some are placed by a thing that is named after them: `a clock ahead, above a desk`.
        for index, (mention, after) in enumerate(pairwise(mentions)):
            alone = mention.landmark is None and after.landmark is None and not (mention.directed and after.directed)
            if not (index and mentions[index - 1].landmark == index):
                start = mention
            elif mention.directed or (start.directed and after.directed):
                continue
            if alone and rng.random() < (0.6 if start.directed or after.directed else 0.22):
                mention.relation = _relation(rng)
                mention.landmark = index + 1
        for index, mention in enumerate(mentions):
            if mention.relation == Relation.BESIDE and not mention.numberless and rng.random() < 0.1:
                mention.things = [mention.thing] * 2
            if rng.random() < _FACING_SHARE:
                _turn(mention, [other for other in range(len(mentions)) if other != index], index, rng)
            if index and rng.random() < 0.04:
                _make_alike(mention, mentions[rng.randrange(index)], rng)
        return mentions

    def _directed(self, rng: random.Random, before: Mention | None) -> Mention:
        # People name the four main directions most.
        centre_deg = 45 * rng.choices(range(8), (5, 2) * 4)[0]
        chance = rng.random()
        mention = self._mention(
            rng, rng.choice(_HIGH_NOUNS if chance < 0.05 else _BACKDROPS) if chance < 0.08 else None
        )
        if before:
            before_deg = 45 * round(before.thing.bfov.lon / 45)
            centre_deg = rng.choices([centre_deg, before_deg, -before_deg], [73, 18, 9])[0]
            if rng.random() < 0.12:
                if rng.random() < 0.4:  # as in `a lamp on either side`
                    centre_deg = rng.choice([-90, 90])
                    before.things = [before.thing.at_lon(rng.uniform(-22, 22) - centre_deg)]
                mention = Mention([before.thing], numberless=before.numberless)
        # The words decide, not the habit: a lamp may be overhead, and a rug on the left.
        bfov = mention.thing.bfov
        if abs(bfov.lat) > POLAR_SECTOR_LAT_DEG and rng.random() < 0.25:
            bfov = bfov.model_copy(update={"lat": bfov.lat / 2, "height": bfov.height / 2})
        elif chance < 0.04 or rng.random() < 0.05:
            sign = 1 if bfov.lat > 30 or rng.random() < 0.35 else -1
            bfov = bfov.model_copy(update={"lat": sign * rng.uniform(62, 88)})
        thing = mention.thing.model_copy(update={"bfov": bfov}).at_lon(centre_deg + rng.uniform(-22.4, 22.4))
        return replace(mention, things=[thing] * len(mention.things))

    def _mention(self, rng: random.Random, noun: str | None = None) -> Mention:
        noun = noun or self._noun(rng)
        category = noun if noun in HABITS or noun in self.examples else UNKNOWN_CATEGORY
        category = "person" if noun in things.PEOPLE else category
        if noun in things.PROPER_NOUNS:
            thing = PanoObject(category=category, phrase=noun, bfov=BFoV(lon=0, **_PROPER_HABIT._asdict()))
            return Mention([thing], numberless=is_plural(noun))
        if category in self.examples:
            example = rng.choice(self.examples[category])
            if example.phrase and noun == category and rng.random() < 0.25:
                return Mention([example])
            bfov = example.bfov
        else:
            lat, width, height = HABITS.get(category) or things.OTHER_NOUNS.get(noun, _UNKNOWN_HABIT)
            scale = rng.uniform(0.8, 1.25)
            bfov = BFoV(lon=0, lat=lat + rng.uniform(-8, 8), width=width * scale, height=height * scale)
        count = rng.choices(range(1, len(_COUNT_WEIGHTS) + 1), _COUNT_WEIGHTS)[0]
        numberless, chance = noun in things.MASS_NOUNS or is_plural(noun), rng.random()
        if not numberless and chance < 0.12:
            numberless, noun, count = chance < 0.09, plural(noun), 1
            noun = noun if numberless else f"{rng.choice(things.COLLECTIVES)} of {noun}"
        kinds = (words.QUALITIES, 0.3), (words.QUALITIES, 0.05), (words.COLOURS, 0.17), (words.MATERIALS, 0.12)
        modifiers = [rng.choice(kind) for kind, share in (*kinds, (things.PURPOSES, 0.07)) if rng.random() < share]
        thing = PanoObject(category=category, phrase=" ".join([*modifiers, noun]), bfov=bfov)
        return Mention([thing] * (1 if numberless else count), numberless=numberless)

    def _noun(self, rng: random.Random) -> str:
        chance = rng.random()
        if chance < 0.42:
            return rng.choice(self.seen if self.seen and chance < 0.14 else self.categories)
        if chance < 0.5:
            return rng.choice(things.PEOPLE) if chance < 0.47 else "person"
        if chance < 0.52:
            return rng.choice(things.PROPER_NOUNS)
        if chance < 0.87:
            return rng.choice(_OTHER_NOUNS)
        if chance < 0.95:
            return f"{rng.choice(things.PURPOSES if chance < 0.925 else _OTHER_NOUNS)} {rng.choice(things.HEADS)}"
        if chance < 0.97:
            return rng.choice(things.MASS_NOUNS)
        # A word that the text encoder has never seen, as many real names are.
        first, second = (rng.choice(_OTHER_NOUNS).split()[-1] for _ in range(2))
        return first[: rng.randint(3, 5)] + second[-rng.randint(3, 5) :]
