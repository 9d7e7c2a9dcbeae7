"""The words for one thing, direction or place."""

import random
import zlib
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Literal

from panoctrl.language import phrasebook as book
from panoctrl.language import scenery
from panoctrl.language import vocabulary as words
from panoctrl.language.markup import fill
from panoctrl.language.mentions import Mention
from panoctrl.language.nouns import HABITS, NAMES, NUMBERS, bare_phrase, is_plural, plural
from panoctrl.records import wrap_lon
from shared.geometry import SECTORS
from shared.records.categories import with_article

Wordings = Literal["all", "seen", "unseen"]
Slot = str | Callable[[], str]

_ADJECTIVES = (*words.QUALITIES, *words.COLOURS, *words.MATERIALS)
_NOUNS = (*HABITS, *words.OTHER_NOUNS)
_NAMED = {*words.OTHER_NOUNS, *(name for names in NAMES.values() for name in names)}
_ONLY_PLACES = tuple(place for place in scenery.PLACES if place not in _NAMED)
_LISTS = {
    "adjective": _ADJECTIVES,
    "colour": words.COLOURS,
    "material": words.MATERIALS,
    "parts": words.PARTS,
    "stuff": words.STUFF,
    "mood": scenery.MOODS,
    "place": scenery.PLACES,
}
_OTHER_COUNTS = {2: "(a pair of|a couple of|both|twin)", 3: "a trio of", 12: "a dozen", 20: "(thirty|50|a hundred|25)"}


@cache
def conjugated(verbs: str, ending: str) -> tuple[str, ...]:
    def form(entry: str) -> str:
        verb, _, doubled = entry.partition("/")
        if ending in ("", "s"):
            return verb + "es" if ending and verb.endswith("s") else plural(verb) if ending else verb
        if ending == "ed" and verb.endswith("y"):
            return verb[:-1] + "ied"
        return {"lieing": "lying", "holded": "held", "hideed": "hidden", "keeped": "kept"}.get(
            verb + ending, verb.removesuffix("e") + doubled + ending
        )

    return tuple(map(form, verbs.split()))


class Wording:
    """With `wordings` other than `all`, a fixed sixth of the constructions is set apart."""

    def __init__(self, rng: random.Random, wordings: Wordings = "all") -> None:
        self.rng, self.wordings = rng, wordings
        me, my = rng.choice(book.VIEWERS)
        self._slots: dict[str, Slot] = {name: partial(rng.choice, options) for name, options in _LISTS.items()}
        self._slots |= {
            "me": me,
            "my": my,
            "manner": lambda: self.fill(book.MANNER),
            "nowhere": lambda: self.say(book.NOWHERE),
            "a_noun": lambda: with_article(rng.choice(_NOUNS)),
            "a_part": lambda: with_article(f"{rng.choice(_ADJECTIVES)} {rng.choice(words.PART)}"),
            "a_place": lambda: with_article(self.fill("(|{mood} )") + rng.choice(_ONLY_PLACES)),
            "verbing": lambda: rng.choice(conjugated(book.INTRANSITIVE, "ing")),
        }
        for ending in ("s", "ing", "ed"):
            self._slots[f"transitive_{ending}"] = partial(rng.choice, conjugated(book.TRANSITIVE, ending))

    def pick(self, options: Sequence[str]) -> str:
        if self.wordings != "all":
            wanted = self.wordings == "unseen"
            options = [option for option in options if (zlib.crc32(option.encode()) % 6 == 0) == wanted] or options
        return self.rng.choice(options)

    def fill(self, template: str, **slots: Slot) -> str:
        def slot(name: str) -> str:
            value = slots[name] if name in slots else self._slots[name]
            return value() if callable(value) else value

        return fill(template, self.rng, slot)

    def say(self, options: Sequence[str], **slots: Slot) -> str:
        return self.fill(self.pick(options), **slots)

    def agreeing(self, mention: Mention) -> dict[str, Slot]:
        """The verbs whose subject it is."""
        many = len(mention.things) > 1 or is_plural(bare_phrase(mention.thing))
        ending = "" if many else "s"
        return {
            "is": "are" if many else "is",
            "verbs": partial(self.rng.choice, conjugated(book.INTRANSITIVE, ending)),
            "transitive_s": partial(self.rng.choice, conjugated(book.TRANSITIVE, ending)),
        }

    def by_sector(self, table: dict[str, str] | dict[str, tuple[str, ...]], sector: str) -> str:
        side = sector.rpartition("-")[2]
        options = table[sector.replace(side, "side") if side in ("left", "right") else sector]
        template = options if isinstance(options, str) else self.pick(options)
        return self.fill(template, side=side, compass="west" if side == "left" else "east")

    def where(self, mention: Mention) -> str:
        rng, sector, chance = self.rng, mention.thing.bfov.sector, self.rng.random()
        if sector in SECTORS[:8] and chance < 0.09:
            return self._by_angle(sector, mention.thing.bfov.lon)
        where = self.by_sector(book.DIRECTIONS, sector)
        if chance > 0.97:
            elsewhere = self.by_sector(book.DIRECTIONS, rng.choice([other for other in SECTORS[:8] if other != sector]))
            template = "(not {b}(,|) but {a}|{a}(, not| and not| rather than| instead of) {b})"
            return self.fill(template, a=where, b=elsewhere)
        if chance > 0.95 and sector.endswith(("left", "right")):
            angle = str(abs(round(mention.thing.bfov.lon / 15) * 15))
            return where + self.fill("(, | at |, at about |, roughly ){angle} degrees", angle=angle)
        return where

    def _by_angle(self, sector: str, lon_deg: float) -> str:
        # Multiples of 15° never straddle a sector's edge, and nor does the hour nearest to one, unless it is a tie.
        rng, bearing, side = self.rng, round(lon_deg / 15) * 15, sector.rpartition("-")[2]
        if rng.random() < 0.6:
            centre = SECTORS.index(sector) * 45
            hour = round((bearing + wrap_lon(centre - bearing) / 15 + rng.uniform(-0.1, 0.1)) / 30) % 12 or 12
            return self.say(book.CLOCK, hour=rng.choice([str(hour)] * 2 + [NUMBERS[hour]]))
        if side in ("left", "right") and rng.random() < 0.65:
            return self.say(book.OFF_AXIS, angle=str(abs(bearing)), side=side)
        return self.say(book.BEARINGS, bearing=str(rng.choice([bearing, bearing % 360])))

    def name(self, mention: Mention) -> str:
        """Its phrase, at times with another of its category's names."""
        name, category = bare_phrase(mention.thing), mention.thing.category
        if name.endswith(category) and self.rng.random() < 0.4:
            name = name.removesuffix(category) + self.rng.choice(NAMES.get(category, (category,)))
        return plural(name) if len(mention.things) > 1 else name

    def determiner(self, mention: Mention, name: str, bare: bool = False) -> str:
        """With its space, if any."""
        count = len(mention.things)
        if count > 1:
            number = self.rng.choice([NUMBERS[count]] * 3 + [str(count)]) if count < len(NUMBERS) else str(count)
            if count in _OTHER_COUNTS and self.rng.random() < 0.25:
                return self.fill(_OTHER_COUNTS[count]) + " "
            return self.fill(
                "(||||||||||the |exactly |a row of |a set of |a group of |about ){n} (||||||||||identical )", n=number
            )
        if bare:
            return ""
        if name in words.PROPER_NOUNS:
            return "the "
        if mention.numberless:
            many = "|several |a few |many |dozens of " * is_plural(name)
            return self.fill(f"(||||||some |some |the |the |lots of {many})")
        article = with_article(name).removesuffix(name)
        return self.rng.choice([article] * 24 + ["the "] * 7 + ["my ", "", "one ", "a single ", "this "])

    def detail(self, mention: Mention) -> str:
        if mention.thing.category in ("picture", "statue") and self.rng.random() < 0.4:
            return " " + self.fill(book.DEPICTIONS)
        return " " + self.say(book.DETAILS) if self.rng.random() < 0.12 else ""

    def setting(self) -> str:
        rng = self.rng
        place = self.fill("(||{mood} |{mood} |{mood} |{mood}(,|) {mood} ){place}(|||||||||| interior| scene)")
        if rng.random() < 0.12:
            place = f"{self.fill('(|{mood} )')}{rng.choice(rng.choice([words.PURPOSES, _NOUNS]))} {place.split()[-1]}"
        chance = rng.random()
        place = (
            place if chance < 0.2 else f"{rng.choice(['the', 'my'])} {place}" if chance < 0.27 else with_article(place)
        )
        if chance > 0.66:
            place = f"{self.say(scenery.FRAMES)} {place}"
        return f"{place} {self.say(scenery.CIRCUMSTANCES)}" if rng.random() < 0.35 else place
