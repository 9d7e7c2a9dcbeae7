"""The README of a model folder, which the hub shows as its model card."""

import json
import re

from huggingface_hub import ModelCardData

# What each kind of model is for, and a command that uses it.
_USES = {
    "object-uni": (
        "Estimates and describes how objects face, draws them in given poses, and turns them.",
        "object-uni app --model MODEL",
    ),
    "panoctrl": (
        "Makes a 360° panorama from text, with each object in the direction that the prompt names.",
        'panoctrl generate --model MODEL "a red sofa on my left" --output room.jpg',
    ),
    "panoctrl-faed": ("The autoencoder that FAED is measured with.", "panoctrl evaluate --faed MODEL ..."),
}
_JUDGE = "A judge for pictures of the procedural world, and for no others.", "... evaluate --judge MODEL"


def model_card(kind: str, stages: list[str], backbones: list[str], vocabulary: dict[str, list[str]]) -> str:
    purpose, command = _USES.get(kind, _JUDGE)
    on_the_hub = [name for name in backbones if re.fullmatch(r"\w[\w.-]*/[\w.-]+", name)]
    metadata = ModelCardData(library_name="objectspace", tags=[kind], base_model=on_the_hub or None)
    # In an indented block, names from the user's data stay text.
    facts = {"trained stages": stages, "backbones": backbones, "categories": vocabulary["categories"]}
    listed = "\n".join(f"    {name}: {json.dumps(values, ensure_ascii=False)}" for name, values in facts.items())
    return f"""---
{metadata.to_yaml()}
---

# {kind}

{purpose} Trained with objectspace. `MODEL` is this folder, or its hub id:

    {command}

## Contents

{listed}

`model.safetensors` holds only the trained weights, and `config.json` the architecture. Backbones are loaded by name.

## Limits and licence

It knows only what its training data showed, and a score on one dataset does not carry over to another. The run's
`metrics.json` names that data and holds the scores. The data's and the backbones' licences apply to these weights.
"""
