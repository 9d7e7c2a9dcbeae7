"""Whether a reworded caption still says what it must. In doubt it does not, and the original stays."""

import re
from collections import Counter
from collections.abc import Sequence

from panoctrl.language.nouns import NAMES, find_names
from panoctrl.records import PanoObject

_CLAUSE_END = re.compile(r"[.;!]|,|\b(?:and|while|with|whereas)\b")
_NEGATION = re.compile(r"\b(no|not|without|never)\b|n't")
# "Behind the sofa" places one object by another, and says nothing of the viewer.
_RELATIVE = re.compile(r"\b(of|behind|above|below|beneath|under|beside) (an?|the|it)\b(?! (camera|viewer|room))")
_DIRECTIONS = {
    "front": "front|ahead|forward",
    "back": "back|behind|rear",
    "left": "left",
    "right": "right",
    "above": "above|overhead",
    "below": "below|beneath|underfoot",
}


def says_the_same(caption: str, objects: Sequence[PanoObject]) -> bool:
    """Each clause that names an object or a direction must pair one with the other, and the pairs must be these."""
    text = caption.casefold()
    if _NEGATION.search(text) or _RELATIVE.search(text):
        return False
    categories = {thing.category for thing in objects}
    said: Counter[tuple[str, str]] = Counter()
    for clause in _CLAUSE_END.split(text):
        named = [category for category in categories if find_names(NAMES.get(category, (category,)), clause)]
        sector = "-".join(name for name, words in _DIRECTIONS.items() if re.search(rf"\b({words})\b", clause))
        if len(named) != bool(sector):
            return False
        said.update((category, sector) for category in named)
    return said == Counter((thing.category, thing.bfov.sector) for thing in objects)
