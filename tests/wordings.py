"""Captions with their mentions, as a parser that makes no mistake would read them."""

from panoctrl.language.mentions import Caption, Mention
from panoctrl.placement import arranged
from panoctrl.records import PanoObject


def thing(category, lon=0, lat=0, phrase=None):
    return PanoObject(category=category, phrase=phrase, bfov={"lon": lon, "lat": lat, "width": 30, "height": 30})


def read(text, *said):
    """Each of `said` has a category, the words of its parts, and `lon`, `count`, `relation` and `landmark` if any."""
    mentions = []
    for entry in map(dict, said):
        category, lon, count = entry.pop("category"), entry.pop("lon", None), entry.pop("count", 1)
        links = {key: entry.pop(key) for key in ("relation", "landmark") if key in entry}
        entry.setdefault("clause", entry["description"])
        spans = {part: (text.index(words), text.index(words) + len(words)) for part, words in entry.items()}
        phrase = f"a {entry['name'].removesuffix('s')}"
        mentions.append(
            Mention([thing(category, lon or 0, -10, phrase)] * count, lon is not None, spans=spans, **links)
        )
    return Caption(text, arranged(mentions))
