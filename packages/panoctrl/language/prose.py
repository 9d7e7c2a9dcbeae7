"""Captions in good English, which say nothing but what is known."""

import random
import re
from collections.abc import Sequence

from panoctrl.language.directions import VIEWERS, Viewer, names_a_direction, where
from panoctrl.language.mentions import grouped
from panoctrl.language.nouns import NAMES, bare_phrase, counted, find_names, is_plural
from panoctrl.records import PanoObject
from shared.records.categories import join_phrases

_SENTENCES = (
    "{things} {are} {where}",
    "{things} can be seen {where}",
    "there {first_is} {things} {where}",
    "{where} {are} {things}",
    "{where}, there {first_is} {things}",
    "{where}, {subject} can see {things}",
    "{subject} see {things} {where}",
)
# Datasets' names that nobody would say.
_SPOKEN = {
    "airconditioner": "air conditioner",
    "bedside": "bedside table",
    "paper extraction": "tissue box",
    "tv": "TV",
}


def spoken_name(thing: PanoObject) -> str:
    return bare_phrase(thing) if thing.phrase else _SPOKEN.get(thing.category, thing.category)


def plain_caption(objects: Sequence[PanoObject], scene: str = "", viewer: Viewer = Viewer()) -> str:  # noqa: B008
    """One fixed wording: `a red sofa on my left and two chairs behind me`."""
    clauses = [
        f"{counted(spoken_name(it.thing), len(it.things))} {where(it.thing.bfov.sector, viewer)}"
        for it in grouped(objects)
    ]
    return ", ".join(filter(None, [scene, join_phrases(clauses)]))


def varied_caption(objects: Sequence[PanoObject], scene: str, rng: random.Random) -> str:
    """The scene, then a sentence for each direction."""
    viewer = rng.choice(VIEWERS)
    by_sector: dict[str, list[tuple[str, int]]] = {}
    for mention in grouped(objects):
        by_sector.setdefault(mention.thing.bfov.sector, []).append((spoken_name(mention.thing), len(mention.things)))
    sentences = [scene] if scene else []
    for sector, named in by_sector.items():
        first_is = "are" if named[0][1] > 1 or is_plural(named[0][0]) else "is"
        slots = {"are": "are" if len(named) > 1 else first_is, "first_is": first_is, "subject": viewer.subject}
        things = join_phrases([counted(*it) for it in named])
        sentences.append(rng.choice(_SENTENCES).format(things=things, where=where(sector, viewer), **slots))
    return " ".join(map(_sentence, sentences))


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def followed_by(caption: str, words: str) -> str:
    """The caption as it stands, and then more."""
    if not (caption.strip() and words):
        return words or caption
    caption = caption.rstrip(" \n,;")
    return f"{caption} {_sentence(words)}" if caption[-1:] in ".!?" else f"{caption}, {words}"


def scene_words(caption: str | None, objects: Sequence[PanoObject]) -> str:
    """The parts of a caption that stay true when its objects move: those that name no direction and none of them."""
    names = [name for thing in objects for name in (bare_phrase(thing), *NAMES.get(thing.category, ()))]
    parts = (part.strip() for part in re.split(r"[.,;:!]|\s(?=(?:with|where)\s)", caption or ""))
    kept = [part for part in parts if part and not names_a_direction(part) and not find_names(names, part)]
    return re.sub(r", (?=(?:with|where)\s)", " ", ", ".join(kept))
