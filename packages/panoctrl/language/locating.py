"""Finding known objects in a caption by their names, where no parser has said which words are theirs."""

import re
from collections.abc import Sequence
from dataclasses import replace

from panoctrl.language.directions import find_directions, names_a_direction
from panoctrl.language.mentions import Caption, Mention, Span, grouped, hull
from panoctrl.language.nouns import NAMES, NUMBERS, bare_phrase, find_names
from panoctrl.records import PanoObject

_DETERMINER = re.compile(rf"\b(?:an?|the|some|my|\d+|{'|'.join(NUMBERS)})\s+$", re.IGNORECASE)
_DETAIL = re.compile(r"\s+with\s.*?(?=\s+(?:is|are|sits?|stands?|hangs?|lies?|and an?)\b|\s*$)", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.,;!\n]|\s(?:and|while)\s|$")


def name_spans(caption: str, thing: PanoObject) -> list[Span]:
    return find_names([bare_phrase(thing)], caption) or find_names(
        NAMES.get(thing.category, (thing.category,)), caption
    )


def locate_objects(caption: str, objects: Sequence[PanoObject]) -> Caption:
    """A caption that someone else wrote, as a training sample. A name that occurs twice is left unplaced."""
    mentions = grouped(objects)
    for mention in mentions:
        spans = name_spans(caption, mention.thing)
        mention.spans = {"name": spans[0]} if len(spans) == 1 else {}
    return Caption(caption, mentions, fully_labelled=False)


def with_nearest_words(caption: str, mention: Mention) -> Mention:
    """Guess a mention's other spans from its name's, for a parser that points at names alone."""
    start, end = mention.spans["name"]
    phrases = [span for span, sector in find_directions(caption) if sector == mention.thing.bfov.sector]
    direction = min(phrases, key=lambda span: max(span[0] - end, start - span[1]), default=None)
    clause_end = next(_CLAUSE_END.finditer(caption, end)).start()
    determiner = _DETERMINER.search(caption, 0, start)
    detail = _DETAIL.match(
        caption, end, min(direction[0], clause_end) if direction and direction[0] > end else clause_end
    )
    description = determiner.start() if determiner else start, detail.end() if detail else end
    spans = mention.spans | {"description": description, "clause": description}
    if direction:
        return replace(mention, spans=spans | {"direction": direction, "clause": hull([description, direction])})
    directed = names_a_direction(caption[end:clause_end])
    return replace(
        mention, directed=directed, spans=spans | ({"clause": (description[0], clause_end)} if directed else {})
    )
