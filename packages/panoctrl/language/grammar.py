"""Varied prompts, with the words that say what. They are for the parser to learn from, and not all good English."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from panoctrl.language import chatter, scenery, spoken
from panoctrl.language import phrasebook as book
from panoctrl.language.facing import shared_facing
from panoctrl.language.foreign import unintelligible
from panoctrl.language.layouts import LayoutSampler
from panoctrl.language.markup import marked, unmarked
from panoctrl.language.mentions import Caption, Mention, Span
from panoctrl.language.nouns import NAMES, bare_phrase, plural
from panoctrl.language.phrases import Phrases
from panoctrl.language.slips import with_slips
from panoctrl.language.wording import Slot, Wording, Wordings
from shared.geometry import SECTORS
from shared.records.categories import join_phrases, with_article

_UNINTELLIGIBLE_SHARE = 0.025
# Well within the 256 tokens that a model reads, and long prompts are slow to learn from.
_MAX_CHARACTERS = 400
_ATTEMPTS = 12
# Of the things that have an orientation, the share whose words say it.
_SAID_FACING_SHARE = 0.25
_COMMON = ("sofa", "chair", "table", "bed", "tv", "lamp", "plant", "door", "window", "rug", "person", "car")


def invented_prompt(layouts: LayoutSampler, rng: random.Random, wordings: Wordings = "all") -> Caption:
    if rng.random() < _UNINTELLIGIBLE_SHARE:
        return Caption(unintelligible(rng), [], understood=False)
    while len((caption := write_prompt(layouts.sample(rng), rng, wordings, slips=True)).text) > _MAX_CHARACTERS:
        pass
    return caption


def write_prompt(
    mentions: list[Mention], rng: random.Random, wordings: Wordings = "all", slips: bool = False
) -> Caption:
    """Say what the mentions hold, in an invented setting and style."""
    mentions = [
        replace(it, facing=it.facing or shared_facing(it.things)) if rng.random() < _SAID_FACING_SHARE else it
        for it in mentions
    ]
    for attempt in range(_ATTEMPTS):
        text = _Writer(mentions, Wording(rng, wordings, brief=attempt > 1)).write()
        plain, spans = unmarked(text, len(mentions))
        if len(plain) <= _MAX_CHARACTERS and not _seems_to_share_a_direction(plain, spans):
            break
    if slips:
        text = with_slips(text, rng)
    if rng.random() < 0.7:
        text = text.replace("[", "(").replace("]", ")")
    text, spans = unmarked(re.sub("([,?])(\3*)[,.;]", r"\1\2", text), len(mentions))
    chance = rng.random()
    if chance < 0.55:
        text = re.sub(r"(^|\. )\w|\bi\b", lambda match: match[0].upper(), text)
    elif chance < 0.63:
        text = text.upper() if chance < 0.6 else text.title()
    return Caption(text, [replace(mention, spans=found) for mention, found in zip(mentions, spans, strict=True)])


def _seems_to_share_a_direction(text: str, spans: list[dict[str, Span]]) -> bool:
    """`A sofa and a lamp on my left` puts both there, so it must not be written of a sofa that has no place."""
    return any(
        one["clause"][1] == one["description"][1]
        and "direction" not in one
        and text[one["clause"][1] : two["description"][0]] in (" and ", " & ")
        and 0 < two.get("direction", (0, 0))[0] - two["description"][1] < 2
        for one, two in pairwise(spans)
    )


class _Writer(Phrases):
    def __init__(self, mentions: list[Mention], words: Wording) -> None:
        super().__init__(mentions, words)
        # With no verb, it can follow `a room with`.
        self.verbless = (not words.spoken and self.rng.random() < 0.42) or len(mentions) > 5

    def write(self) -> str:
        rng, mentions, words = self.rng, self.mentions, self.words
        if mentions and all(it.directed and not it.relation for it in mentions) and rng.random() < 0.1:
            return self._surround(self._terse())
        clauses = self._listed_first() if 0 < len(mentions) < 5 and rng.random() < 0.07 else self._in_turn()
        if rng.random() < 0.06:
            clauses.insert(rng.randint(self.verbless, max(len(clauses), 1)), self._absent())
        if not self.verbless and rng.random() < 0.1:
            clauses.insert(rng.randint(0, len(clauses)), words.say(chatter.THINGLESS))
        if self.verbless and rng.random() < 0.75:
            body = join_phrases(clauses) if rng.random() < 0.7 else rng.choice([", ", ", ", " and "]).join(clauses)
        else:
            body = "".join(rng.choice(book.JOINTS) * bool(number) + clause for number, clause in enumerate(clauses))
        body += self._facings_left()
        while mentions and rng.random() < (0.14 if mentions[0].directed else 0.3):
            body += words.fill(book.REMARK_JOINTS, remark=self._remark)
        if not (words.spoken and mentions):
            return self._surround(body)
        body = words.say(spoken.OPENERS, clause=body) if rng.random() < 0.2 else body
        body += words.say(spoken.CLOSERS) if rng.random() < 0.12 else ""
        return self._surround(body) if rng.random() < 0.1 else body + rng.choice(["", "."])

    def _terse(self) -> str:
        terse, self.verbless = self.words.pick(book.TERSE), False
        joint = self.rng.choice([", ", ". ", "; ", " / ", " | ", "\n", *[" "] * 3 * (terse == book.TERSE[0])])
        items = [
            marked(self._say([terse], index) + self.facing_phrase(index), "clause", [index])
            for index in range(len(self.mentions))
        ]
        return joint.join(items) + self._facings_left()

    def _say(self, options: Sequence[str], *indices: int, **slots: Slot) -> str:
        """The slots speak of the first mention, and `<...>` of all."""
        index, mention = indices[0], self.mentions[indices[0]]
        usual: dict[str, Slot] = {
            "it": partial(self.description, index),
            "noun": partial(self.description, index, bare=True),
            "where": partial(self.direction, None, index),
            "label": partial(self.direction, book.LABELS, index),
            "turn": partial(self.direction, book.TURNS, index),
            "bare_label": lambda: self.words.by_sector(book.BARE_LABELS, mention.thing.bfov.sector),
            "plainly": lambda: self.words.by_sector(book.DIRECTIONS, mention.thing.bfov.sector),
            "link": partial(self.link, index),
        }
        template = self.words.pick(options)
        if "<" in template:
            template = re.sub("<(.*?)>", lambda match: marked(match[1], "direction", indices), template)
        return self.words.fill(template, **usual | self.words.agreeing(mention) | slots)

    def _clause(self, options: Sequence[str], *indices: int, **slots: Slot) -> str:
        return marked(self._say(options, *indices, **slots), "clause", indices)

    def _in_turn(self) -> list[str]:
        clauses: list[str] = []
        while (index := len(self.named)) < len(self.mentions):
            pair = self._pair(index, index + 1) if index + 1 < len(self.mentions) else None
            clauses.append(pair or self._single(index))
        return clauses

    def _listed_first(self) -> list[str]:
        """`A sofa and a lamp. The sofa is on my left.`"""
        self.flanking.clear()
        listed = [marked(self.description(index), "clause", [index]) for index in range(len(self.mentions))]
        sentences = [self.words.fill(book.LIST_LEADS) * (not self.verbless) + join_phrases(listed)]
        for index, mention in enumerate(self.mentions):
            if mention.directed:
                sentences.append(self._say(book.PLACED_LATER, index, it=self.again(index)) + self.facing_phrase(index))
            if mention.landmark is not None:
                link = f"{self.link_words(index)} {self.again(mention.landmark)}"
                where = marked(link, "link", [index])
                sentences.append(self._say(book.PLACED_LATER, index, it=self.again(index), where=where))
        return [self.rng.choice([". ", ". ", "; ", ", "]).join(sentences)]

    def _facings_left(self) -> str:
        """`The sofa faces the tv.`"""
        return "".join(
            f"{self.rng.choice(['. ', '. ', ', ', '; ', ', and '])}{self.again(index)} {self.facing(index, True)}"
            for index in sorted(self.unfaced)
        )

    def _single(self, index: int) -> str:
        mention, chance, is_spoken = self.mentions[index], self.rng.random(), self.words.spoken
        linked: tuple[str, ...]
        if self.verbless or chance < (0.1 if is_spoken and not index else 0.25):
            linked, undirected, directed = book.LINKED_PHRASES, book.UNDIRECTED_PHRASES, book.PHRASES
        elif chance > 0.87:
            # The words around a second mention also introduce things, so that they alone tell nothing.
            linked, undirected, directed = book.LINKED_SENTENCES, chatter.AROUND + book.REMARKS, chatter.AROUND_DIRECTED
        elif is_spoken and chance < 0.8:
            linked, undirected, directed = spoken.LINKED, spoken.UNDIRECTED, spoken.DIRECTED
        else:
            linked, undirected, directed = book.LINKED_SENTENCES, book.UNDIRECTED_SENTENCES, book.SENTENCES
        sector = mention.thing.bfov.sector
        if sector in book.SENTENCES_BY_SECTOR and not self.verbless and self.rng.random() < 0.16:
            directed = book.SENTENCES_BY_SECTOR[sector] + book.OPENINGS_BY_SECTOR[sector] * (not index)
        if mention.relation and mention.directed:
            linked = book.DIRECTED_AND_LINKED[: 2 if self.verbless else None]
        text = self._say(linked if mention.relation else directed if mention.directed else undirected, index)
        chance = self.rng.random()
        if not self.can_face(index):
            text += self.words.aside(mention) * (not mention.relation)
        elif chance < 0.7:
            text += self.facing_phrase(index)
        elif chance < 0.88:
            text += self.words.fill("(. {they}|, {they}| and|, and {they}) ", **self.words.agreeing(mention))
            text += self.facing(index, finite=True)
        return marked(text, "clause", [index])

    def _pair(self, first: int, second: int) -> str | None:
        """A clause for two mentions or more, if they have one."""
        one, two = self.mentions[first], self.mentions[second]
        other: dict[str, Slot] = {
            "other": partial(self.description, second),
            "there": partial(self.direction, None, second),
            "other_label": partial(self.direction, book.LABELS, second),
        }
        if one.landmark == second:
            return self._introducing(first)
        if one.relation and len(fellows := self._fellows(first)) > 1 and self.rng.random() < 0.8:
            listed, link = partial(self._listed, fellows), partial(self.link, *fellows)
            return self._clause(book.LINKED_TOGETHER[: 1 if self.verbless else None], *fellows, all=listed, link=link)
        if one.relation or (two.landmark or 0) > second:
            return None
        is_accompanied = two.landmark == first and two.relation.name in book.ACCOMPANIED and not two.directed
        if is_accompanied and second not in self.flanking and self.rng.random() < 0.3:
            return self._accompanied(first, self._fellows(second))
        if two.relation:
            return None
        if one.target == second and self.rng.random() < 0.8:
            return self._facing_another(first, second)
        if not (one.directed and two.directed):
            return None
        sectors, chance = {one.thing.bfov.sector, two.thing.bfov.sector}, self.rng.random()
        if len(sectors) == 1:
            return self._together(first) if chance < 0.7 else None
        alike = one.thing.phrase == two.thing.phrase and one.thing.category == two.thing.category
        alike = alike and not (one.facing or two.facing or one.numberless)
        if alike and len(one.things) == len(two.things) == 1 and chance < 0.85:
            self.names[second] = name = self.names[first]
            shared: dict[str, Slot] = {
                "it": partial(self.description, first, second),
                "noun": partial(self.description, first, second, bare=True),
                "both": partial(self.description, first, second, name=plural(name), bare=True),
            }
            options = book.TWINS_FLANKING if sectors == {"left", "right"} and chance < 0.6 else book.TWINS
            return self._clause(options, first, second, **shared | other)
        return self._clause(book.ANY_PAIR, first, second, **other) if chance < 0.05 else None

    def _introducing(self, first: int) -> str:
        """`A vase on a table by a window on my left`, where each landmark is new."""
        last = first + 1
        while self.mentions[last].landmark == last + 1:
            last += 1

        def landmarks() -> str:
            linked = (f"{self.description(index)} {self.new_link(index)} " for index in range(first + 1, last))
            return "".join(linked) + self.description(last)

        one, link = self.mentions[first], self.new_link(first)
        table = spoken.INTRODUCING if self.words.spoken and self.rng.random() < 0.8 else book.INTRODUCING
        options = table["thing" if one.directed else "landmark" if self.mentions[last].directed else "neither"]
        if one.relation.name == "BESIDE" and options is table["neither"] and self.rng.random() < 0.15:
            verb = self._say(["({transitive_s}|{transitive_s}|{does}|{does} {of})"], first)
            options, link = ("{it} {link} {other}",), link if first in self.flanking else marked(verb, "link", [first])
        there = partial(self.direction, None, last)
        return self._clause(options, *range(first, last + 1), link=link, other=landmarks, there=there)

    def _fellows(self, first: int) -> list[int]:
        """The mentions from this one on that are placed as it is, by one landmark and nothing else."""
        one, last = self.mentions[first], first
        for index, it in enumerate(self.mentions[first:], first):
            if it.directed or (it.relation, it.landmark) != (one.relation, one.landmark) or index in self.flanking:
                break
            last = index
        return list(range(first, last + 1))

    def _listed(self, indices: Sequence[int]) -> str:
        *firsts, last = map(self.description, indices)
        joint = self.words.fill("( and| and| and| and|, and| plus| as well as| along with) ")
        return ", ".join(firsts) + joint * bool(firsts) + last

    def _accompanied(self, landmark: int, indices: list[int]) -> str:
        """`A desk with a laptop on it.`"""
        joint, after = map(self.words.fill, self.rng.choice(book.ACCOMPANIED[self.mentions[indices[0]].relation.name]))
        there = self.direction(None, landmark) if self.mentions[landmark].directed else ""
        return self._clause(
            book.ACCOMPANYING if self.verbless or self.rng.random() < 0.3 else book.ACCOMPANYING_SENTENCES,
            *indices,
            landmark,
            it=partial(self._listed, indices),
            landmark=partial(self.description, landmark),
            link=joint if after else marked(joint, "link", indices),
            after=after and " " + marked(after.strip(), "link", indices),
            there=there and f" {there}",
            there_first=there and f"{there} ",
        )

    def _facing_another(self, index: int, target: int) -> str:
        """`A sofa on my left facing a tv.`"""

        def placed(number: int) -> str:
            there = f" {self.direction(None, number)}" if self.mentions[number].directed else ""
            return self.description(number) + there

        finite = not self.verbless and self.rng.random() < 0.5
        start = placed(index) + self.rng.choice([" ", " ", " " if finite else ", "]) + self.facing(index, finite)
        return marked(f"{start} {placed(target)}", "clause", [index, target])

    def _together(self, first: int) -> str:
        """`A bed, a desk and a lamp on my left.`"""
        indices, sector = [first], self.mentions[first].thing.bfov.sector
        for mention in self.mentions[first + 1 : first + 4]:
            if not mention.directed or mention.relation or mention.thing.bfov.sector != sector:
                break
            indices.append(indices[-1] + 1)
        where, turn = (partial(self.direction, table, *indices) for table in (None, book.TURNS))
        options = spoken.TOGETHER if self.words.spoken else book.TOGETHER
        return self._clause(options, *indices, all=partial(self._listed, indices), where=where, turn=turn)

    def _remark(self) -> str:
        index, *others = self.rng.sample(range(len(self.mentions)), min(len(self.mentions), 2))
        if others and self.rng.random() < 0.3:
            return self._say(book.REMARKS_ON_TWO, index, it=self.again(index), other=self.again(others[0]))
        tables = book.REMARKS, chatter.AROUND, book.UNDIRECTED_SENTENCES, spoken.UNDIRECTED, book.RESTATEMENTS
        (options,) = self.rng.choices(tables, (8, 10, 2, 1 + 6 * self.words.spoken, 1))
        noun = self.names[index].split()[-1]
        return self._say(options, index, it=self.again(index, loosely=True), noun=noun)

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
            style = words.say(scenery.STYLES if rng.random() < 0.88 else chatter.THINGLESS)
            joint, share = rng.choice([", ", ", ", ". "]) * bool(body), 0.33
            body = style + joint + body if rng.random() < 0.25 else body + joint + style
        return body and body + rng.choice(["", "", "", "", ".", ".", ".", "!"])
