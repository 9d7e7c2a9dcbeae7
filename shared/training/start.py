"""The model that a stage starts from."""

import hashlib
from collections.abc import Mapping

import torch
from torch import Tensor

from shared.networks.staged import Vocabulary
from shared.records.categories import UNKNOWN_CATEGORY
from shared.storage.model_folder import ModelFolder

_SAMPLED_VALUES = 1 << 18


def start_digest(model: ModelFolder | None) -> str:
    """Of how each weight begins, which any training changes. That takes a second, however large the model."""
    if model is None:
        return "nothing"
    digest = hashlib.sha256(repr(model.vocabulary).encode())
    for name, weight in sorted(model.weights().items()):
        digest.update(name.encode() + weight.flatten()[:_SAMPLED_VALUES].view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()[:32]


def extended(known: Vocabulary, found: Vocabulary) -> Vocabulary:
    """New categories follow the known ones, which keep their places. A tokenizer's pieces stay as they are."""
    return known | {"categories": list(dict.fromkeys([*known["categories"], *found["categories"]]))}


def with_new_categories(model: ModelFolder, count: int, rows_after: Mapping[str, int]) -> dict[str, Tensor]:
    """Its weights, grown to `count` categories. Each new one starts as the unknown category, which it was till now."""
    weights, known = model.weights(), model.vocabulary["categories"]
    for name, weight in weights.items():
        if count > len(known) and (layer := name.rpartition(".")[0]) in rows_after:
            end = len(weight) - rows_after[layer]
            unknown = weight[end - len(known) + known.index(UNKNOWN_CATEGORY)]
            weights[name] = torch.cat([weight[:end], unknown.expand(count - len(known), *unknown.shape), weight[end:]])
    return weights
