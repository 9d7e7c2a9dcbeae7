"""Handing our LoRA out in diffusers' format."""

from pathlib import Path

from shared.errors import InputError
from shared.storage.model_folder import ModelFolder, save_weights


def export_lora(model: str | Path, output: Path) -> None:
    """Write what a stock pipeline's `load_lora_weights` takes. It carries the look, but no control over the objects."""
    weights = {
        name.removeprefix("denoiser.").replace(".default.", "."): weight
        for name, weight in ModelFolder.open(model, "panoctrl").weights().items()
        if ".lora_" in name
    }
    if not weights:
        raise InputError(f"{model} has no LoRA: its transformer trained whole, or not at all")
    save_weights(weights, output)
