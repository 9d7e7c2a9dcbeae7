"""LoRAs in diffusers' format: starting from a published one, and handing ours out."""

from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from safetensors.torch import save_file

from shared.errors import InputError
from shared.records.files import expecting, replacing
from shared.storage.hub import explaining_failure_to_load, load_weights_file, looks_like_hub_id
from shared.storage.model_folder import ModelFolder


def _lora_file(source: str) -> Path:
    path = Path(source)
    if looks_like_hub_id(source):
        with explaining_failure_to_load(source):
            path = Path(snapshot_download(source, allow_patterns="*.safetensors"))
    files = sorted(path.rglob("*.safetensors")) if path.is_dir() else [path] * path.is_file()
    if len(files) != 1:
        raise InputError(f"start_lora: {source} holds {len(files)} .safetensors files; name one")
    return files[0]


def merge_lora(transformer: Any, source: str) -> None:
    """Add a LoRA of any rank to the weights themselves, so that ours starts from zero on top."""
    from diffusers import FluxPipeline  # seconds to import, and it knows the other trainers' formats

    file = _lora_file(source)
    with expecting(file, "a LoRA for this transformer"):
        weights, alphas = FluxPipeline.lora_state_dict(load_weights_file(str(file)), return_alphas=True)
        FluxPipeline.load_lora_into_transformer(weights, alphas, transformer)
    merged = sum(".lora_A." in name for name, _ in transformer.named_parameters())
    if not merged or merged != sum(".lora_A." in name for name in weights):
        raise InputError(f"{file} is not a LoRA for this transformer alone: only {merged} of its layers fit")
    transformer.fuse_lora()
    transformer.unload_lora()


def export_lora(model: str | Path, output: Path) -> None:
    """Write what `FluxPipeline.load_lora_weights` takes. It carries the look, but no control over the objects."""
    weights = {
        name.removeprefix("denoiser.").replace(".default.", "."): weight
        for name, weight in ModelFolder.open(model, "panoctrl").weights().items()
        if ".lora_" in name
    }
    if not weights:
        raise InputError(f"{model} has no LoRA: its transformer trained whole, or not at all")
    with replacing(output) as scratch:
        save_file(weights, scratch)
