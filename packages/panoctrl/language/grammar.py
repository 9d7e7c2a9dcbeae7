"""Varied captions for a set of objects, with the place where each object is named."""

import random
import re
import zlib
from collections.abc import Sequence
from typing import Literal, NamedTuple

from panoctrl.language import phrasebook as book
from panoctrl.language.nouns import ADJECTIVES, NAMES, plural
from panoctrl.records import PanoObject, wrap_lon
from shared.geometry import SECTORS
from shared.records.categories import join_phrases, with_article

Wordings = Literal["all", "seen", "unseen"]

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")
# While a caption is being written, \1 indices \2 words \3 marks the name of those objects.
_MARK = re.compile("\1([\\d,]+)\2([^\3]*)\3")
_DETERMINER = re.compile(r"^(an?|the|some|one)\s+", re.IGNORECASE)
_DIRECTION_WORD = re.compile(
    r"\b(left|right|front|back|behind|ahead|rear|forward|above|below|overhead|beneath|under\w*|opposite|side|sides|"
    r"facing|faces?|shoulder|clock|oclock|degrees?|turn\w*|look\w*)\b|°",
    re.IGNORECASE,
)
_PLAIN_DIRECTIONS = {"front": "in front of me", "back": "behind me", "above": "above me", "below": "below me"}
_HOURS = ["twelve", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"]


class Caption(NamedTuple):
    text: str
    spans: list[tuple[int, int] | None]  # for each object, the characters that name it


def bare_phrase(thing: PanoObject) -> str:
    """`a red sofa` -> `red sofa`."""
    return _DETERMINER.sub("", " ".join((thing.phrase or "").split())) or thing.category


def plain_caption(objects: Sequence[PanoObject], scene: str = "") -> str:
    """One fixed wording: `a red sofa on my left and a tv behind me`."""
    clauses = [
        f"{with_article(bare_phrase(thing))} {_PLAIN_DIRECTIONS.get(thing.bfov.sector, f'on my {thing.bfov.sector}')}"
        for thing in objects
    ]
    return ", ".join(filter(None, [scene, join_phrases(clauses)]))


def names_a_direction(text: str) -> bool:
    return bool(_DIRECTION_WORD.search(text))


def scene_words(caption: str | None, objects: Sequence[PanoObject]) -> str:
    """The parts of a caption that stay true when its objects move: those that name no direction and none of them."""
    names = [name for thing in objects for name in (bare_phrase(thing), *NAMES.get(thing.category, ()))]
    parts = (part.strip() for part in re.split(r"[.,;:!]|\s(?=with\s)", caption or ""))
    kept = [part for part in parts if part and not names_a_direction(part) and not find_names(names, part)]
    return ", ".join(kept)


def find_names(names: Sequence[str], text: str) -> list[tuple[int, int]]:
    if not names:
        return []
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return [match.span() for match in re.finditer(rf"\b({choices})(e?s)?\b", text, re.IGNORECASE)]


def locate_objects(caption: str, objects: Sequence[PanoObject]) -> Caption:
    """Find each object's name in a caption that someone else wrote. A name that occurs twice is left unplaced."""
    found = [
        find_names([bare_phrase(thing)], caption) or find_names(NAMES.get(thing.category, ()), caption)
        for thing in objects
    ]
    return Caption(caption, [spans[0] if len(spans) == 1 else None for spans in found])


def _kind_and_side(sector: str) -> tuple[str, str]:
    side = sector.rpartition("-")[2]
    return (sector.replace(side, "side"), side) if side in ("left", "right") else (sector, "")


def _opposite(sector: str) -> str | None:
    index = SECTORS.index(sector)
    return SECTORS[(index + 4) % 8] if index < 8 else None


class Grammar:
    """Writes one caption.

    With `wordings` other than `all`, a fixed sixth of the constructions is set apart. `embellish` adds invented
    settings, styles, denials, looser names and rambling joints. The parser must learn those, but of a real panorama
    they could be false.
    """

    def __init__(
        self, rng: random.Random, wordings: Wordings = "all", undirected_share: float = 0.0, embellish: bool = True
    ) -> None:
        self.rng, self.wordings, self.undirected_share = rng, wordings, undirected_share
        self.embellish = embellish
        self.me, self.my = rng.choice(book.VIEWERS)

    def caption(self, objects: Sequence[PanoObject], scene: str = "") -> Caption:
        """`scene` replaces the invented setting, and must name no direction."""
        rng = self.rng
        pending = list(enumerate(objects))
        terse = self._pick(book.TERSE) if rng.random() < 0.14 else None
        clauses = []
        while pending:
            index, thing = pending.pop(0)
            if terse:
                clauses.append(self._fill(terse, **self._slots(thing, index)))
            elif pending and (pair := self._pair(index, thing, *pending[0])):
                clauses.append(pair)
                pending.pop(0)
            else:
                clauses.append(self._single(index, thing))
        if self.embellish and rng.random() < 0.13:
            clauses.insert(rng.randint(0, len(clauses)), self._absent(objects))
        if terse:
            body = rng.choice([", ", ". ", "; ", " / ", " | ", "\n", *[" "] * 3 * (terse == book.TERSE[0])]).join(
                clauses
            )
        else:
            body = "".join(
                rng.choice(book.JOINTS if self.embellish else (". ", "; ")) * bool(number) + clause
                for number, clause in enumerate(clauses)
            )
        return _unmark(self._recase(self._surround(body, scene)), len(objects))

    def _pick(self, options: Sequence[str]) -> str:
        if self.wordings != "all":
            wanted = self.wordings == "unseen"
            options = [option for option in options if (zlib.crc32(option.encode()) % 6 == 0) == wanted] or options
        return self.rng.choice(options)

    def _fill(self, template: str, **slots: str) -> str:
        count = 1
        while count:
            template, count = _CHOICE.subn(lambda match: self.rng.choice(match[1].split("|")), template)
        slots |= {"me": self.me, "my": self.my}
        return _SLOT.sub(lambda match: slots[match[1]], template)

    def _where(self, sector: str, lon_deg: float | None = None) -> str:
        kind, side = _kind_and_side(sector)
        if lon_deg is None or kind in ("above", "below") or self.rng.random() > 0.14:
            return self._fill(self._pick(book.DIRECTIONS[kind]), side=side)
        # Multiples of 15° never straddle a sector's edge, and nor does the hour nearest to one, unless it is a tie.
        bearing = round(lon_deg / 15) * 15
        if self.rng.random() < 0.6:
            centre = SECTORS.index(sector) * 45
            hour = round((bearing + wrap_lon(centre - bearing) / 15 + self.rng.uniform(-0.1, 0.1)) / 30) % 12
            return self._fill(self._pick(book.CLOCK), hour=self.rng.choice([str(hour or 12)] * 2 + [_HOURS[hour]]))
        if side and self.rng.random() < 0.65:
            return self._fill(self._pick(book.OFF_AXIS), angle=str(abs(bearing)), side=side)
        return self._fill(self._pick(book.BEARINGS), bearing=str(self.rng.choice([bearing, bearing % 360])))

    def _noun(self, thing: PanoObject) -> str:
        noun = bare_phrase(thing)
        if noun.endswith(thing.category) and self.rng.random() < 0.35:
            names = NAMES.get(thing.category, ()) if self.embellish else ()
            noun = noun.removesuffix(thing.category) + self.rng.choice(names or (thing.category,))
        return noun

    def _slots(self, thing: PanoObject, *indices: int) -> dict[str, str]:
        rng, sector = self.rng, thing.bfov.sector
        kind, side = _kind_and_side(sector)
        noun = self._noun(thing)
        article = rng.choice([with_article(noun).removesuffix(noun)] * 7 + ["the ", "the ", "my ", ""])
        mark = f"\1{','.join(map(str, indices))}\2{{}}\3" if indices else "{}"
        where = self._where(sector, thing.bfov.lon)
        if side and rng.random() < 0.04:
            where += self._fill(
                "(, | at |, at about |, roughly ){angle} degrees", angle=str(abs(round(thing.bfov.lon / 15) * 15))
            )
        return {
            "noun": mark.format(noun),
            "it": article + mark.format(noun),
            "both": mark.format(plural(noun)),
            "where": where,
            "elsewhere": self._where(rng.choice([other for other in SECTORS[:8] if other != sector])),
            "label": self._fill(book.LABELS[kind], side=side),
            "turn": self._fill(book.TURNS[kind], side=side),
        }

    def _single(self, index: int, thing: PanoObject) -> str:
        special = book.CLAUSES_BY_SECTOR.get(thing.bfov.sector)
        chance = self.rng.random()
        options = special if special and chance < 0.17 else book.CLAUSES
        options = book.UNDIRECTED if chance > 1 - self.undirected_share else options
        options = tuple(option for option in options if self.embellish or "{elsewhere}" not in option)
        return self._fill(self._pick(options), **self._slots(thing, index))

    def _pair(self, index: int, thing: PanoObject, other_index: int, other: PanoObject) -> str | None:
        sector, other_sector = thing.bfov.sector, other.bfov.sector
        twins = (thing.category, thing.phrase) == (other.category, other.phrase)
        options: Sequence[str]
        if twins and {sector, other_sector} == {"left", "right"}:
            options, chance = book.TWINS_FLANKING, 0.8
        elif twins:
            options, chance = (book.TWINS_TOGETHER if sector == other_sector else book.TWINS), 0.7
        elif sector == other_sector:
            options, chance = book.SAME_DIRECTION, 0.75
        elif other_sector == _opposite(sector) and self.rng.random() < 0.6:
            options, chance = book.OPPOSITE, 0.7
        else:
            options, chance = book.ANY_PAIR, 0.1
        if self.rng.random() > chance:
            return None
        slots = self._slots(thing, *((index, other_index) if twins else (index,)))
        second = self._slots(other, other_index)
        return self._fill(
            self._pick(options), **slots, other=second["it"], there=second["where"], other_label=second["label"]
        )

    def _absent(self, objects: Sequence[PanoObject]) -> str:
        rng = self.rng
        present = {thing.category for thing in objects}
        common = ["sofa", "chair", "table", "bed", "tv", "lamp", "plant", "door", "window", "rug", "person", "car"]
        noun = rng.choice(NAMES[rng.choice([name for name in (*common * 8, *NAMES) if name not in present])])
        noun = f"{rng.choice(ADJECTIVES)} {noun}" if rng.random() < 0.15 else noun
        free = [sector for sector in SECTORS if all(thing.bfov.sector != sector for thing in objects)] or SECTORS
        where = self._where(rng.choice(free))
        return self._fill(self._pick(book.ABSENT), noun=noun, it=with_article(noun), both=plural(noun), where=where)

    def _surround(self, body: str, scene: str) -> str:
        rng = self.rng
        if self.embellish and not scene and (not body or rng.random() < 0.3):
            place = self._fill(book.MOODS + book.PLACES + book.SETTINGS)
            lead = self._fill(
                "(||||in |inside |i'm in |you are in |we stand in |a panorama of |a 360 view of |this is )"
            )
            scene = lead + with_article(place) if rng.random() < 0.8 else place
        if scene and body and rng.random() < 0.15:
            body = body + rng.choice([", ", ". "]) + scene
        elif scene:
            body = (
                scene + rng.choice([". ", ". ", ", ", ": ", " with ", " with ", " where ", " - "]) * bool(body) + body
            )
        while self.embellish and rng.random() < 0.17:
            style, joint = self._fill(self._pick(book.STYLES)), rng.choice([", ", ", ", ". "])
            body = style + joint + body if rng.random() < 0.45 else body + joint + style
        return body and body + rng.choice(["", "", "", ".", ".", ".", "!"])

    def _recase(self, text: str) -> str:
        chance = self.rng.random()
        if chance < 0.55 or not self.embellish:
            return re.sub(r"(^|\. )\w|\bi\b", lambda match: match[0].upper(), text)
        return text.upper() if chance < 0.6 else text.title() if chance < 0.63 else text


def _unmark(marked: str, count: int) -> Caption:
    spans: list[tuple[int, int] | None] = [None] * count
    text, position = "", 0
    for match in _MARK.finditer(marked):
        text += marked[position : match.start()]
        for index in match[1].split(","):
            spans[int(index)] = (len(text), len(text) + len(match[2]))
        text, position = text + match[2], match.end()
    return Caption(text + marked[position:], spans)
