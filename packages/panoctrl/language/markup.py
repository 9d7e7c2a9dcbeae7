"""Filling in wordings, and keeping track of which words say what while a caption is put together."""

import random
import re
from collections.abc import Callable, Iterable

from panoctrl.language.mentions import PARTS, Span

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")
_MARK = re.compile("\1([\\d,]+)\2|\3")


def fill(template: str, rng: random.Random, slot: Callable[[str], str]) -> str:
    """Make each `(a|b)` choice, then ask for each `{slot}` that is left."""
    count = 1
    while count:
        template, count = _CHOICE.subn(lambda match: rng.choice(match[1].split("|")), template)
    return _SLOT.sub(lambda match: slot(match[1]), template)


def marked(text: str, part: str, mentions: Iterable[int]) -> str:
    """The words as one of `PARTS` of some mentions. Marks nest, and have no letters."""
    return f"\1{','.join(map(str, [PARTS.index(part), *mentions]))}\2{text}\3"


def unmarked(text: str, mentions: int) -> tuple[str, list[dict[str, Span]]]:
    """The plain text, and each mention's spans in it."""
    spans: list[dict[str, Span]] = [{} for _ in range(mentions)]
    plain, position, opened = "", 0, []
    for match in _MARK.finditer(text):
        plain, position = plain + text[position : match.start()], match.end()
        if match[1]:
            opened.append((len(plain), *map(int, match[1].split(","))))
        else:
            start, part, *indices = opened.pop()
            for index in indices:
                spans[index][PARTS[part]] = start, len(plain)
    return plain + text[position:], spans
