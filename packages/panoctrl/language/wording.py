"""The words for one thing, direction or place."""

import random
import zlib
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Literal

from panoctrl.language import chatter, details, scenery, spoken, things
from panoctrl.language import phrasebook as book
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
_NOUNS = (*HABITS, *things.OTHER_NOUNS)
_NAMED = {*things.OTHER_NOUNS, *(name for names in NAMES.values() for name in names)}
_ONLY_PLACES = tuple(place for place in scenery.PLACES if place not in _NAMED)
_LISTS = {
    "adjective": _ADJECTIVES,
    "colour": words.COLOURS,
    "material": words.MATERIALS,
    "parts": words.PARTS,
    "part": words.PART,
    "stuff": words.STUFF,
    "clothes": words.CLOTHES,
    "mood": scenery.MOODS,
    "place": scenery.PLACES,
    "notion": chatter.NOTIONS,
    "filler": chatter.FILLERS,
    "collective": things.COLLECTIVES,
    **dict(zip(("do", "does", "did", "doing"), zip(*chatter.VERB_FORMS, strict=True), strict=True)),
}
_CHOICES = {
    "manner": details.MANNER,
    "terrain": details.TERRAIN,
    "inscription": details.INSCRIPTION,
    "posed": book.POSED,
    "moving_on": spoken.MOVING_ON,
    "of_a_spot": spoken.OF_A_SPOT,
    **chatter.PIECES,
}
_CONSTRUCTIONS = {"nowhere": book.NOWHERE, "move": spoken.MOVE, "seek": spoken.SEEK}
_IRREGULAR_VERBS = {"lieing": "lying", "hideed": "hidden", "keeped": "kept", "meeted": "met", "chooseed": "chosen"}
# Subject, possessive and object.
_IT, _THEY, _HE, _SHE = ("it", "its", "it"), ("they", "their", "them"), ("he", "his", "him"), ("she", "her", "her")
_ANIMALS = {"dog", "cat", "horse", "cow", "bird"}


def is_many(mention: Mention) -> bool:
    return len(mention.things) > 1 or is_plural(bare_phrase(mention.thing))


@cache
def conjugated(verbs: str, ending: str) -> tuple[str, ...]:
    def form(entry: str) -> str:
        verb, _, doubled = entry.partition("/")
        if ending in ("", "s"):
            return verb + "es" if ending and verb.endswith("s") else plural(verb) if ending else verb
        if ending == "ed" and verb.endswith("y"):
            return verb[:-1] + "ied"
        return _IRREGULAR_VERBS.get(verb + ending, verb.removesuffix("e") + doubled + ending)

    return tuple(map(form, verbs.split()))


class Wording:
    """With `wordings` other than `all`, a fixed sixth of the constructions is set apart."""

    def __init__(self, rng: random.Random, wordings: Wordings = "all", brief: bool = False) -> None:
        self.rng, self.wordings = rng, wordings
        self.spoken = not brief and rng.random() < 0.26  # as one who guides another around the view
        self.plain = brief or (not self.spoken and rng.random() < 0.35)  # only a thing's name and place are said
        self.me, self.my = ("you", "your") if self.spoken and rng.random() < 0.9 else rng.choice(book.VIEWERS)

    def pick(self, options: Sequence[str]) -> str:
        if self.wordings != "all":
            wanted = self.wordings == "unseen"
            options = [option for option in options if (zlib.crc32(option.encode()) % 6 == 0) == wanted] or options
        return self.rng.choice(options)

    def fill(self, template: str, **slots: Slot) -> str:
        def slot(name: str) -> str:
            if name not in slots:
                return self._common_slot(name)
            value = slots[name]
            return value() if callable(value) else value

        return fill(template, self.rng, slot)

    def _common_slot(self, name: str) -> str:
        choice = self.rng.choice
        if name in _LISTS:
            return choice(_LISTS[name])
        if name in _CHOICES:
            return self.fill(_CHOICES[name])
        if name in _CONSTRUCTIONS:
            return self.say(_CONSTRUCTIONS[name])
        match name.split("_"):
            case ["me"]:
                return self.me
            case ["my"]:
                return self.my
            case ["verbs"]:
                return choice(conjugated(words.INTRANSITIVE, "s"))
            case ["verbing"]:
                return choice(conjugated(words.INTRANSITIVE, "ing"))
            case ["transitive", ending]:
                return choice(conjugated(words.TRANSITIVE, ending))
            case ["outfit"] if self.rng.random() < 0.3:
                return self.fill("(|{colour} )") + choice(words.PAIRED_CLOTHES)
            case ["outfit"]:
                return with_article(self.fill("(|{colour} |{colour} |{adjective} ){clothes}"))
            case ["held"]:
                held = self.fill("(||{colour} |{adjective} )") + choice(choice([words.HELD] * 3 + [things.SMALL_NOUNS]))
                return with_article(held) if self.rng.random() < 0.85 else self.fill("(|some |two )") + plural(held)
            case ["a", "noun"]:
                return with_article(choice(_NOUNS))
            case ["a", "person"]:
                return with_article(choice(things.PEOPLE))
            case ["a", "part"]:
                return with_article(self.fill("({adjective} |{adjective} |){part}"))
            case ["a", "place"]:
                return with_article(self.fill("(|{mood} )") + choice(_ONLY_PLACES))
        raise KeyError(name)

    def say(self, options: Sequence[str], **slots: Slot) -> str:
        return self.fill(self.pick(options), **slots)

    def agreeing(self, mention: Mention) -> dict[str, Slot]:
        """The verbs whose subject it is, and its pronouns."""
        many = is_many(mention)
        ending, is_person = "" if many else "s", mention.thing.category == "person"
        pronouns = _THEY if many else (_HE, _SHE)[len(bare_phrase(mention.thing)) % 2] if is_person else _IT
        verb = "are" if many else "is"
        return {
            "is": verb,
            "has": "have" if many else "has",
            "verbs": partial(self.rng.choice, conjugated(words.INTRANSITIVE, ending)),
            "transitive_s": partial(self.rng.choice, conjugated(words.TRANSITIVE, ending)),
            "see": lambda: self.say(spoken.SEE, **{"is": verb}),
            **dict(zip(("they", "their", "them"), pronouns, strict=True)),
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

    def determined(self, mention: Mention, name: str, shown: str, bare: bool = False, is_new: bool = False) -> str:
        """`shown`, which is the name with its marks, and its article or count. `is_new` rules out `the`."""
        rng, count = self.rng, len(mention.things)
        if count > 1:
            if count in book.OTHER_COUNTS and rng.random() < 0.2:
                return f"{self.fill(book.OTHER_COUNTS[count])} {shown}"
            number = rng.choice([NUMBERS[count]] * 3 + [str(count)]) if count < len(NUMBERS) else str(count)
            less = str(count - 1) if number.isdigit() else NUMBERS[count - 1]
            return self.say(book.COUNTS, n=number, less=less, digits=str(count), name=shown)
        if bare:
            return shown
        if name in things.PROPER_NOUNS:
            return f"the {shown}"
        article = with_article(name).removesuffix(name)
        if is_new and not mention.numberless:
            return rng.choice([article] * 4 + ["another ", "a second "]) + shown
        if rng.random() < (0.45 if self.spoken else 0.14):
            return self.fill(book.DEFINITE_MANY if is_plural(name) else book.DEFINITE) + shown
        if mention.numberless:
            return self.fill(book.SOME_MANY if is_plural(name) else "(||some )") + shown
        return (article if rng.random() < 0.86 else self.fill(book.OTHER_ARTICLES)) + shown

    def detail(self, mention: Mention, share: float = 0.12) -> str:
        """With its space, if any."""
        category, chance = mention.thing.category, self.rng.random()
        if self.plain:
            return ""
        if category in ("picture", "statue") and chance < 0.4:
            return " " + self.fill(details.DEPICTIONS)
        if category == "person":
            options, share = details.OF_PEOPLE, 4 * share
        elif category in _ANIMALS or bare_phrase(mention.thing).split()[-1] in things.CREATURES:
            options, share = details.OF_CREATURES, 1.5 * share
        else:
            options, share = details.OF_THINGS, share * (1 + self.spoken)
        return " " + self.say(options, **self.agreeing(mention)) if chance < share else ""

    def aside(self, mention: Mention) -> str:
        """More about a thing, after its clause."""
        is_person = mention.thing.category == "person"
        if not self.plain and self.rng.random() < (0.3 if is_person else 0.04) * (1 + self.spoken):
            options = details.AFTER_PEOPLE if is_person else details.AFTER_THINGS
            return self.say(options, **self.agreeing(mention))
        detail = self.detail(mention, 0.04)
        return detail and self.rng.choice(["", ","]) + detail

    def setting(self) -> str:
        rng = self.rng
        place = self.fill("(||{mood} |{mood} |{mood} |{mood}(,|) {mood} ){place}(|||||||||| interior| scene)")
        if rng.random() < 0.12:
            place = f"{self.fill('(|{mood} )')}{rng.choice(rng.choice([things.PURPOSES, _NOUNS]))} {place.split()[-1]}"
        chance = rng.random()
        place = (
            place if chance < 0.2 else f"{rng.choice(['the', 'my'])} {place}" if chance < 0.27 else with_article(place)
        )
        if chance > 0.66:
            place = f"{self.say(scenery.FRAMES)} {place}"
        return f"{place} {self.say(scenery.CIRCUMSTANCES)}" if rng.random() < 0.37 else place
