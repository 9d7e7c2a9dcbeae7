"""Varied prompts, with the words that say what. They are for the parser to learn from, and not all good English."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from panoctrl.language import phrasebook as book
from panoctrl.language import scenery
from panoctrl.language.foreign import unintelligible
from panoctrl.language.layouts import LayoutSampler
from panoctrl.language.markup import marked, unmarked
from panoctrl.language.mentions import Caption, Mention, Relation
from panoctrl.language.nouns import NAMES, bare_phrase, is_plural, plural
from panoctrl.language.wording import Slot, Wording, Wordings
from shared.geometry import SECTORS
from shared.records.categories import join_phrases, with_article

_UNINTELLIGIBLE_SHARE = 0.025
# Well within the 256 tokens that a model reads, and long prompts are slow to learn from.
_MAX_CHARACTERS = 400
_ATTEMPTS = 50
_COMMON = ("sofa", "chair", "table", "bed", "tv", "lamp", "plant", "door", "window", "rug", "person", "car")


def invented_prompt(layouts: LayoutSampler, rng: random.Random, wordings: Wordings = "all") -> Caption:
    if rng.random() < _UNINTELLIGIBLE_SHARE:
        return Caption(unintelligible(rng), [], understood=False)
    return write_prompt(layouts.sample(rng), rng, wordings, typos=rng.random() < 0.08)


def write_prompt(
    mentions: list[Mention], rng: random.Random, wordings: Wordings = "all", typos: bool = False
) -> Caption:
    """Say what the mentions hold, in an invented setting and style."""
    for _ in range(_ATTEMPTS):
        text = _Writer(mentions, Wording(rng, wordings)).write()
        if len(unmarked(text, len(mentions))[0]) <= _MAX_CHARACTERS:
            break
    if typos:
        text = re.sub("[a-z]{4,}", lambda word: _mistyped(word[0], rng) if rng.random() < 0.15 else word[0], text)
    text, spans = unmarked(text, len(mentions))
    chance = rng.random()
    if chance < 0.55:
        text = re.sub(r"(^|\. )\w|\bi\b", lambda match: match[0].upper(), text)
    elif chance < 0.63:
        text = text.upper() if chance < 0.6 else text.title()
    return Caption(text, [replace(mention, spans=found) for mention, found in zip(mentions, spans, strict=True)])


def _mistyped(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    start, letter, after, end = word[:at], word[at], word[at + 1], word[at + 2 :]
    return start + rng.choice([after, after + letter, letter + letter + after, rng.choice("aeiourst") + after]) + end


class _Writer:
    def __init__(self, mentions: list[Mention], words: Wording) -> None:
        self.mentions, self.words, self.rng = mentions, words, words.rng
        self.names = list(map(words.name, mentions))
        self.bare = self.rng.random() < 0.08  # no articles, as in a list of tags
        self.verbless = self.rng.random() < 0.42 or len(mentions) > 5  # so that it can follow `a room with`

    def write(self) -> str:
        rng, mentions = self.rng, self.mentions
        if mentions and all(it.directed and not it.relation for it in mentions) and rng.random() < 0.13:
            terse, self.verbless = self.words.pick(book.TERSE), False
            joint = rng.choice([", ", ". ", "; ", " / ", " | ", "\n", *[" "] * 3 * (terse == book.TERSE[0])])
            return self._surround(joint.join(self._clause([terse], index) for index in range(len(mentions))))
        clauses = self._listed_first() if 0 < len(mentions) < 5 and rng.random() < 0.07 else self._in_turn()
        if rng.random() < 0.07:
            clauses.insert(rng.randint(self.verbless, max(len(clauses), 1)), self._absent())
        if self.verbless and rng.random() < 0.75:
            body = join_phrases(clauses) if rng.random() < 0.7 else rng.choice([", ", ", ", " and "]).join(clauses)
        else:
            body = "".join(rng.choice(book.JOINTS) * bool(number) + clause for number, clause in enumerate(clauses))
        while mentions and rng.random() < 0.15:
            body += rng.choice([". ", ". ", ", ", "; ", ", and ", ", where ", " and ", ", but "]) + self._remark()
        return self._surround(body)

    def _description(self, *indices: int, name: str | None = None, bare: bool = False) -> str:
        mention, name = self.mentions[indices[0]], name or self.names[indices[0]]
        determiner = self.words.determiner(mention, name, bare or self.bare)
        return marked(determiner + marked(name, "name", indices) + self.words.detail(mention), "description", indices)

    def _again(self, index: int) -> str:
        """A second mention, which is mostly shorter than the first."""
        name, category, chance = self.names[index], self.mentions[index].thing.category, self.rng.random()
        if chance < 0.12 and category in NAMES and not is_plural(name):
            name = self.rng.choice(NAMES[category][:3])
        elif chance < 0.8:
            name = name.split()[-1]
        return self.words.fill("(the|the|the|the|the|the|the|that|this|the same) ") + name

    def _link(self, index: int) -> str:
        """Its relation to a landmark that was named before."""
        mention, chance = self.mentions[index], self.rng.random()
        assert mention.landmark is not None
        kind, recent = mention.relation.name, mention.landmark == index - 1
        if recent and chance < 0.15 and kind in book.BARE_LINKS:
            return marked(self.words.fill(book.BARE_LINKS[kind]), "link", [index])
        landmark = self._again(mention.landmark)
        if recent and chance < 0.45:
            landmark = "them" if is_plural(self.names[mention.landmark]) else self.words.fill("(it|it|it|it|that)")
        elif kind == "BESIDE" and index > 1 and chance > 0.8:
            other = self._again(self.rng.choice([it for it in range(index) if it != mention.landmark]))
            return marked(f"between {landmark} and {other}", "link", [index])
        return marked(f"{self.words.fill(book.LINKS[kind])} {landmark}", "link", [index])

    def _direction(self, table: dict[str, str] | None, *indices: int) -> str:
        mention = self.mentions[indices[0]]
        text = self.words.by_sector(table, mention.thing.bfov.sector) if table else self.words.where(mention)
        return marked(text, "direction", indices)

    def _say(self, options: Sequence[str], *indices: int, **slots: Slot) -> str:
        """The slots speak of the first mention, and `<...>` of all."""
        index, mention = indices[0], self.mentions[indices[0]]
        usual: dict[str, Slot] = {
            "it": partial(self._description, index),
            "noun": partial(self._description, index, bare=True),
            "where": partial(self._direction, None, index),
            "label": partial(self._direction, book.LABELS, index),
            "turn": partial(self._direction, book.TURNS, index),
            "bare_label": lambda: self.words.by_sector(book.BARE_LABELS, mention.thing.bfov.sector),
            "link": partial(self._link, index),
        }
        template = re.sub("<(.*)>", lambda match: marked(match[1], "direction", indices), self.words.pick(options))
        return self.words.fill(template, **usual | self.words.agreeing(mention) | slots)

    def _clause(self, options: Sequence[str], *indices: int, **slots: Slot) -> str:
        return marked(self._say(options, *indices, **slots), "clause", indices)

    def _in_turn(self) -> list[str]:
        clauses, index = [], 0
        while index < len(self.mentions):
            pair = self._pair(index, index + 1) if index + 1 < len(self.mentions) else None
            clauses.append(pair or self._single(index))
            index += 2 if pair else 1
        return clauses

    def _listed_first(self) -> list[str]:
        """`A sofa and a lamp. The sofa is on my left.`"""
        listed = [marked(self._description(index), "clause", [index]) for index in range(len(self.mentions))]
        sentences = [self.words.fill(book.LIST_LEADS) * (not self.verbless) + join_phrases(listed)]
        for index, mention in enumerate(self.mentions):
            if mention.directed:
                sentences.append(self._say(book.PLACED_LATER, index, it=self._again(index)))
            if mention.landmark is not None:
                link = f"{self.words.fill(book.LINKS[mention.relation.name])} {self._again(mention.landmark)}"
                where = marked(link, "link", [index])
                sentences.append(self._say(book.PLACED_LATER, index, it=self._again(index), where=where))
        return [self.rng.choice([". ", ". ", "; ", ", "]).join(sentences)]

    def _single(self, index: int) -> str:
        mention, chance = self.mentions[index], self.rng.random()
        verbless = self.verbless or chance < 0.25
        if mention.relation:
            options = book.LINKED_PHRASES if verbless else book.LINKED_SENTENCES
        elif not mention.directed:
            options = book.UNDIRECTED_PHRASES if verbless else book.UNDIRECTED_SENTENCES
        elif verbless:
            options = book.PHRASES
        else:
            special = book.SENTENCES_BY_SECTOR.get(mention.thing.bfov.sector)
            options = special if special and chance > 0.85 else book.SENTENCES
        return self._clause(options, index)

    def _pair(self, first: int, second: int) -> str | None:
        one, two = self.mentions[first], self.mentions[second]
        other: dict[str, Slot] = {
            "other": partial(self._description, second),
            "there": partial(self._direction, None, second),
            "other_label": partial(self._direction, book.LABELS, second),
        }
        if one.landmark == second:
            link = marked(self.words.fill(book.LINKS[one.relation.name]), "link", [first])
            options = book.INTRODUCING["thing" if one.directed else "landmark" if two.directed else "neither"]
            return self._clause(options, first, second, link=link, **other)
        if one.relation or (two.landmark or 0) > second:
            return None
        if two.landmark == first and two.relation in (Relation.BESIDE, Relation.ON) and self.rng.random() < 0.25:
            holding = "(with|with|holding|topped with)" if two.relation == Relation.ON else "(with|flanked by)"
            link = marked(self.words.fill(holding), "link", [second])
            there = " " + self._direction(None, first) if one.directed else ""
            return self._clause(
                book.ACCOMPANYING, second, first, link=link, other=self._description(first), there=there
            )
        if two.relation or not (one.directed and two.directed):
            return None
        sectors, chance = {one.thing.bfov.sector, two.thing.bfov.sector}, self.rng.random()
        alike = one.thing.phrase == two.thing.phrase and one.thing.category == two.thing.category
        if len(sectors) == 1:
            where = partial(self._direction, None, first, second)
            return self._clause(book.SAME_DIRECTION, first, second, where=where, **other) if chance < 0.7 else None
        if alike and len(one.things) == len(two.things) == 1 and not one.numberless and chance < 0.8:
            self.names[second] = name = self.names[first]
            shared: dict[str, Slot] = {
                "it": partial(self._description, first, second),
                "noun": partial(self._description, first, second, bare=True),
                "both": partial(self._description, first, second, name=plural(name), bare=True),
            }
            options = book.TWINS_FLANKING if sectors == {"left", "right"} and chance < 0.5 else book.TWINS
            return self._clause(options, first, second, **shared | other)
        return self._clause(book.ANY_PAIR, first, second, **other) if chance < 0.04 else None

    def _remark(self) -> str:
        index, *others = self.rng.sample(range(len(self.mentions)), min(len(self.mentions), 2))
        if others and self.rng.random() < 0.4:
            return self._say(book.REMARKS_ON_TWO, index, it=self._again(index), other=self._again(others[0]))
        return self._say(book.REMARKS, index, it=self._again(index))

    def _absent(self) -> str:
        rng, things = self.rng, [mention.thing for mention in self.mentions]
        present = {thing.category for thing in things}
        noun = rng.choice(NAMES[rng.choice([name for name in (*_COMMON * 8, *NAMES) if name not in present])])
        free = [sector for sector in SECTORS if all(thing.bfov.sector != sector for thing in things)] or SECTORS
        where = self.words.by_sector(book.DIRECTIONS, rng.choice(free))
        return self.words.say(book.ABSENT, noun=noun, it=with_article(noun), both=plural(noun), where=where)

    def _surround(self, body: str) -> str:
        rng, words = self.rng, self.words
        first = self.mentions[0] if self.mentions else None
        # With no place before it, `a beach with a boat` would be read as the place.
        like_a_place = first and not first.directed and bare_phrase(first.thing).split()[-1] in scenery.PLACES
        if not first:
            body = ", ".join(filter(None, [words.setting() * (rng.random() < 0.92), body]))
        elif like_a_place or rng.random() < (0.45 if first.directed else 0.7):
            if self.verbless and rng.random() < 0.7:
                joint = f"{rng.choice(['', '', '', ','])} {words.say(scenery.HOLDS)} "
            else:
                style = words.say(scenery.STYLES)
                joint = words.fill("(. |. |. |, |, |: | where | - |; |, {style}, |. {style}. )", style=style)
            body = words.setting() + joint + body
        elif rng.random() < 0.3:
            within = words.fill("( in| in| inside|, in|, all in|, set in) ") + with_article(
                words.fill("(|{mood} ){place}")
            )
            body += within if rng.random() < 0.75 else f". {words.setting()}"
        share = 0.27
        while rng.random() < share:
            style, joint, share = words.say(scenery.STYLES), rng.choice([", ", ", ", ". "]) * bool(body), 0.33
            body = style + joint + body if rng.random() < 0.25 else body + joint + style
        return body and body + rng.choice(["", "", "", "", ".", ".", ".", "!"])
