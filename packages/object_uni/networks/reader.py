"""The understanding side: one sequence format for all four tasks.

    user: [picture] caption, instruction, then [box] [anchor] for each object to estimate
    assistant: for each object, its heading, [pose], and its line of spatial text

The poses are the given ones, or those just estimated from the anchors, so the words follow from the angles.
Without anchors, each object's three angles are written as text where its anchor would stand.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import torch
from torch import Tensor, nn

from object_uni.language.spatial import heading
from object_uni.layout import Layout
from object_uni.networks.anchor import AnchorConfig, CropFeatures, PoseAnchor, PoseLogits
from object_uni.networks.language_model import LanguageConfig, LanguageModel, Past
from object_uni.networks.pose_features import (
    BOX_FEATURES,
    POSE_FEATURES,
    STEP_FEATURES,
    box_features,
    pose_features,
    step_features,
)
from object_uni.networks.tokens import Answer, Row, Slot, Tokens
from shared.networks.layers import mlp
from shared.storage.cache import Cache
from shared.storage.deferred import Pixels

INSTRUCTION = " Describe each object's pose."
# The most lines in one answer. Longer scenes are described in overlapping parts.
MAX_LINES = 4
_MAX_LINE_TOKENS = 96


@dataclass
class Prompt:
    caption: str = ""
    picture: Pixels | None = None  # (3, S, S)
    boxes: Tensor = field(default_factory=lambda: torch.zeros(0, 4))  # (N, 4) of the objects to estimate
    crops: Sequence[Pixels] = ()  # N × (3, s, s)
    layout: Layout | None = None  # the objects to describe
    lines: list[str] = field(default_factory=list)  # the answer so far
    angles_deg: Tensor | None = None  # (N, 3) of the boxes, for a model that writes them; by default the layout's


class Reading(NamedTuple):
    poses: PoseLogits | None  # for all the prompts' boxes in order, if there are anchors
    token_logits: Tensor  # (answer tokens, vocabulary)
    token_ids: Tensor  # (answer tokens,)


def _angles_as_text(prompt: Prompt, number: int) -> Answer:
    angles_deg = prompt.layout.angles_deg if prompt.angles_deg is None and prompt.layout else prompt.angles_deg
    assert angles_deg is not None
    return Answer("".join(f" {round(angle) % 360:03}" for angle in angles_deg[number].tolist()) + "\n")


class Reader(nn.Module):
    def __init__(self, language: LanguageConfig, anchor: AnchorConfig, pieces: list[str], categories: int) -> None:
        super().__init__()
        self.language = LanguageModel(language, pieces)
        width = self.language.width
        self.anchor = PoseAnchor(anchor, width, categories) if anchor.enabled else None
        self.box = mlp(BOX_FEATURES, 256, width)
        self.pose = mlp(POSE_FEATURES + STEP_FEATURES, 256, width)

    def adaptable_parameters(self) -> list[nn.Parameter]:
        own = [*self.box.parameters(), *self.pose.parameters()]
        return [
            *self.language.adaptable_parameters(),
            *(self.anchor.adaptable_parameters() if self.anchor else []),
            *own,
        ]

    @property
    def device(self) -> torch.device:
        return next(self.box.parameters()).device

    def _box_row(self, box: Tensor) -> Row:
        spelled = f" {[round(1000 * edge) for edge in box.tolist()]}"
        return [spelled, Slot.BOX] if self.language.config.boxes_as_text else [Slot.BOX]

    def _box_tokens(self, boxes: list[Tensor]) -> Tensor:
        return self.box(box_features(torch.cat(boxes).to(self.device, non_blocking=True)))

    def _row(self, prompt: Prompt) -> Row:
        family = self.language.family
        row = [*family.user, *(self.language.image_row() if prompt.picture is not None else [])]
        row += [f" {prompt.caption}"] * bool(prompt.caption) + [INSTRUCTION]
        for number, box in enumerate(prompt.boxes):
            row += [*self._box_row(box), Slot.ANCHOR if self.anchor else _angles_as_text(prompt, number)]
        if prompt.layout is not None:
            row += family.assistant
            for number, line in enumerate(prompt.lines):
                row += [heading(number, prompt.layout.categories[number]), Slot.POSE, Answer(f"{line}\n")]
        return row

    def _pose_tokens(self, layouts: Sequence[Layout | None], rows: Sequence[slice]) -> Tensor:
        features = [
            torch.cat([pose_features(layout), step_features(layout)], 1)[chosen]
            for layout, chosen in zip(layouts, rows, strict=True)
            if layout is not None
        ]
        joined = torch.cat([torch.zeros(0, POSE_FEATURES + STEP_FEATURES), *features])
        return self.pose(joined.to(self.device, non_blocking=True))

    def _run(
        self, prompts: Sequence[Prompt], cache: Cache, past: Past | None
    ) -> tuple[Tokens, Tensor, CropFeatures | None]:
        device = self.device
        tokens = self.language.tokenize([self._row(prompt) for prompt in prompts], device)
        pictures = [prompt.picture for prompt in prompts if prompt.picture is not None]
        fills = {
            Slot.BOX: self._box_tokens([prompt.boxes for prompt in prompts]),
            Slot.POSE: self._pose_tokens([p.layout for p in prompts], [slice(len(p.lines)) for p in prompts]),
        }
        crop_features = None
        if self.anchor:
            crop_features = self.anchor.encode([crop for prompt in prompts for crop in prompt.crops], cache)
            fills[Slot.ANCHOR] = self.anchor.to_language(crop_features.features)
        images = self.language.see(pictures, cache) if pictures else None
        return tokens, self.language(tokens, fills, images, past), crop_features

    def forward(self, prompts: Sequence[Prompt], cache: Cache | None = None) -> Reading:
        tokens, hidden, crop_features = self._run(prompts, cache or Cache(), None)
        answer = tokens.slots[:, 1:] == Slot.ANSWER
        poses = self.anchor(crop_features, hidden[tokens.slots == Slot.ANCHOR]) if self.anchor else None
        return Reading(poses, self.language.logits(hidden[:, :-1][answer]), tokens.ids[:, 1:][answer])

    @torch.no_grad()
    def read(self, prompts: Sequence[Prompt], cache: Cache | None = None) -> Past:
        past = self.language.new_past(len(prompts), self.device)
        self._run(prompts, cache or Cache(), past)
        return past

    def query(self, past: Past, queries: Tensor) -> Tensor:
        """Hidden states (B, Q, width) of queries (Q, width) after what has been read. Only they need gradients."""
        tokens = self.language.tokenize([[Slot.QUERY] * len(queries)] * len(past.mask), self.device)
        return self.language(tokens, {Slot.QUERY: queries.repeat(len(past.mask), 1)}, past=past)

    @torch.no_grad()
    def write(self, prompts: Sequence[Prompt], drafts: Sequence[list[str]]) -> list[list[str]]:
        """The model's own line for each object of each prompt's layout, as greedy decoding gives it.

        One pass tells whether that would be the draft, token for token. Only the other prompts are decoded.
        """
        drafted = [replace(prompt, lines=draft) for prompt, draft in zip(prompts, drafts, strict=True)]
        tokens, hidden, _ = self._run(drafted, Cache(), None)
        answer = tokens.slots[:, 1:] == Slot.ANSWER
        differs = self.language.logits(hidden[:, :-1][answer]).argmax(-1) != tokens.ids[:, 1:][answer]
        rejected = answer.nonzero()[differs, 0].unique().tolist()
        decoded = dict(zip(rejected, self.decode([prompts[row] for row in rejected]), strict=True)) if rejected else {}
        return [decoded.get(row, draft) for row, draft in enumerate(drafts)]

    @torch.no_grad()
    def decode(self, prompts: Sequence[Prompt]) -> list[list[str]]:
        """The same lines, a token at a time."""
        past = self.read(prompts)
        names = [prompt.layout.categories if prompt.layout is not None else [] for prompt in prompts]
        answers: list[list[str]] = [[] for _ in prompts]
        for number in range(max(map(len, names))):
            rows: list[Row] = [[heading(number, row[number]), Slot.POSE] if number < len(row) else [] for row in names]
            poses = self._pose_tokens([p.layout for p in prompts], [slice(number, number + 1)] * len(prompts))
            lines = self._finish_lines(self.language.tokenize(rows, self.device), {Slot.POSE: poses}, past)
            for answer, row, line in zip(answers, rows, lines, strict=True):
                answer += [line] * bool(row)
        return answers

    @torch.no_grad()
    def write_angles(self, prompts: Sequence[Prompt]) -> list[list[float] | None]:
        """Without anchors: the three angles of all the prompts' boxes in order, or None where it wrote nonsense."""
        past = self.read([Prompt(prompt.caption, prompt.picture) for prompt in prompts])
        answers = []
        for number in range(max(len(prompt.boxes) for prompt in prompts)):
            boxes = [prompt.boxes[number : number + 1] for prompt in prompts]
            tokens = self.language.tokenize([self._box_row(box[0]) if len(box) else [] for box in boxes], self.device)
            answers.append(self._finish_lines(tokens, {Slot.BOX: self._box_tokens(boxes)}, past))
        written = (lines[row] for row, prompt in enumerate(prompts) for lines in answers[: len(prompt.boxes)])
        matches = (re.fullmatch(r" (\d{3}) (0\d\d|1[0-7]\d|180) (\d{3})", line) for line in written)
        return [match and list(map(float, match.groups())) for match in matches]

    def _finish_lines(self, tokens: Tokens, fills: dict[Slot, Tensor], past: Past) -> list[str]:
        language = self.language
        lengths = (tokens.slots != Slot.PADDING).sum(1)
        hidden = language(tokens, fills, past=past)[torch.arange(len(lengths)), lengths - 1]
        writing = (lengths > 0).tolist()
        written: list[list[int]] = [[] for _ in writing]
        for _ in range(_MAX_LINE_TOKENS):
            ids = language.logits(hidden).argmax(-1)
            slots = torch.tensor(writing, device=ids.device) * Slot.TEXT.value
            hidden = language(Tokens(ids[:, None], slots[:, None]), {}, past=past)[:, 0]
            for row, token in enumerate(ids.tolist()):
                if writing[row]:
                    written[row].append(token)
                    writing[row] = "\n" not in language.tokenize.text([token])
            if not any(writing):
                break
        return [language.tokenize.text(ids).partition("\n")[0] for ids in written]

    @torch.no_grad()
    def name_features(self, names: Sequence[str]) -> Tensor:
        """(N, width) the mean embedding of each name's tokens."""
        tokens = self.language.tokenize([[f" {name}"] for name in names] or [[]], self.device)
        real = (tokens.slots != Slot.PADDING)[..., None]
        embeddings = nn.functional.layer_norm(self.language.embed(tokens.ids).float(), (self.language.width,))
        return ((embeddings * real).sum(1) / real.sum(1).clamp_min(1))[: len(names)]
