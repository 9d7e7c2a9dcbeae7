"""One name for each kind of object, whatever a dataset calls it."""

import re
from unicodedata import normalize

UNKNOWN_CATEGORY = "object"

SYNONYMS = {
    "aeroplane": ("airplane",),
    "bicycle": ("bike",),
    "bookshelf": ("bookcase", "shelf"),
    "fan": ("ceiling fan",),
    "lamp": ("light", "floor lamp"),
    "motorbike": ("motorcycle",),
    "person": ("pedestrian", "person sitting"),
    "picture": ("painting",),
    "plant": ("potted plant", "pottedplant", "houseplant"),
    "rug": ("carpet",),
    "sofa": ("couch",),
    "table": ("dining table", "diningtable"),
    "tv": ("television", "tvmonitor", "tv monitor"),
}
_CANONICAL = {synonym: name for name, synonyms in SYNONYMS.items() for synonym in synonyms}
_VOWEL_SOUND = re.compile(
    r"(?!uni[cfqtv]|u[fkst][eiou]|uri|eu|ewe|one\b)[aeiou]|hour|heir|hono|8|1[18]\b", re.IGNORECASE
)


def canonical_category(name: str) -> str:
    """`Potted_Plant` -> `plant`. A name with no synonym is only tidied."""
    tidy = " ".join(normalize("NFKC", name).replace("_", " ").casefold().split()).rstrip(".,; ")
    if not tidy:
        raise ValueError("a category needs a name")
    return _CANONICAL.get(tidy, tidy)


def with_article(phrase: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(phrase) else 'a'} {phrase}"


def join_phrases(phrases: list[str]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
