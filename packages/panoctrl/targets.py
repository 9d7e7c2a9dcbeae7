"""Captions as the tensors that the parser's loss compares with."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from panoctrl.language.mentions import PARTS, Caption, Mention, Span
from panoctrl.networks.mentions import MAX_COUNT
from panoctrl.records import bfov_tensor
from shared.networks.layers import padded

UNKNOWN = -1


class Targets(NamedTuple):
    """N mentions of K objects in each of B prompts. A label that a caption does not give is `UNKNOWN`."""

    category: Tensor  # (B, N)
    anchor: Tensor  # (B, N) a token that stands for this mention alone
    landmark: Tensor  # (B, N) the last token of its name
    number: Tensor  # (B, N) the count
    relation: Tensor  # (B, N)
    directed: Tensor  # (B, N)
    spans: Tensor  # (B, N, parts, 2) first and last token of each of `PARTS`
    bfov: Tensor  # (B, N, 4) of its first object
    present: Tensor  # (B, N)
    understood: Tensor  # (B,)
    boxes: Tensor  # (B, K, 4) of every object
    owner: Tensor  # (B, K) each object's mention
    has_box: Tensor  # (B, K)


def targets_of(
    captions: Sequence[Caption],
    offsets: Sequence[Sequence[Span]],
    category_index: Callable[[str], int],
    counting: bool,
    device: torch.device,
) -> Targets:
    """`offsets` are each token's characters. A parser that is not `counting` has a target for each object."""
    labels, bfovs, owners = [], [], []
    for caption, tokens in zip(captions, offsets, strict=True):
        mentions = caption.mentions
        if not counting:
            mentions = [replace(it, things=[thing], landmark=None) for it in mentions for thing in it.things]
        rows = _labels(mentions, tokens, category_index, caption.fully_labelled)
        labels.append(torch.tensor(rows, dtype=torch.long).reshape(-1, 6 + 2 * len(PARTS)))
        bfovs.append(bfov_tensor([mention.thing for mention in mentions]))
        owners.append(torch.tensor([row for row, it in enumerate(mentions) for _ in it.things], dtype=torch.long))
    label, present = padded(labels)
    boxes, has_box = padded([bfov_tensor(caption.objects) for caption in captions])
    understood = torch.tensor([float(caption.understood) for caption in captions])
    columns = *label[..., :6].unbind(-1), label[..., 6:].unflatten(-1, (-1, 2)), padded(bfovs)[0], present
    parts = *columns, understood, boxes, padded(owners)[0], has_box
    return Targets(*(part.to(device, non_blocking=True) for part in parts))


def _labels(
    mentions: list[Mention], tokens: Sequence[Span], category_index: Callable[[str], int], fully_labelled: bool
) -> list[list[int]]:
    missing = len(tokens) - 1 if fully_labelled else UNKNOWN

    def token_span(characters: Span | None) -> Span:
        start, end = characters or (0, 0)
        inside = [token for token, (first, last) in enumerate(tokens) if first < end and last > start]
        return (inside[0], inside[-1]) if inside else (missing, missing)

    spans = [{part: token_span(mention.spans.get(part)) for part in PARTS} for mention in mentions]
    rows, taken = [], {missing}
    for mention, span in zip(mentions, spans, strict=True):
        # In `chairs to the left and right`, two mentions have one name.
        anchor = next((token for token in (span["name"][1], span["direction"][1]) if token not in taken), UNKNOWN)
        taken.add(anchor)
        landmark = UNKNOWN if mention.landmark is None else spans[mention.landmark]["name"][1]
        number = 0 if mention.numberless else min(len(mention.things), MAX_COUNT)
        said = (number, mention.relation, mention.directed) if fully_labelled else (number, UNKNOWN, UNKNOWN)
        ends = (token for part in PARTS for token in span[part])
        rows.append([category_index(mention.thing.category), anchor, landmark, *map(int, said), *ends])
    return rows
