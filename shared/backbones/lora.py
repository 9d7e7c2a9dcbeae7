"""Starting from a published LoRA."""

from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download

from shared.backbones.family import Family
from shared.errors import InputError
from shared.records.files import expecting
from shared.storage.hub import explaining_failure_to_load, load_weights_file, looks_like_hub_id


def _lora_file(source: str) -> Path:
    path = Path(source)
    if looks_like_hub_id(source):
        with explaining_failure_to_load(source):
            path = Path(snapshot_download(source, allow_patterns="*.safetensors"))
    files = sorted(path.rglob("*.safetensors")) if path.is_dir() else [path] * path.is_file()
    if len(files) != 1:
        raise InputError(f"start_lora: {source} holds {len(files)} .safetensors files; name one")
    return files[0]


def merge_lora(transformer: Any, family: Family, source: str) -> None:
    """Add a LoRA of any rank to the weights themselves, so that ours starts from zero on top."""
    file = _lora_file(source)
    with expecting(file, "a LoRA for this transformer"):
        weights, alphas = family.read_lora(load_weights_file(str(file)))
        transformer.load_lora_adapter(weights, network_alphas=alphas)
    merged = sum(".lora_A." in name for name, _ in transformer.named_parameters())
    if not merged or merged != sum(".lora_A." in name for name in weights):
        raise InputError(f"{file} is not a LoRA for this transformer alone: only {merged} of its layers fit")
    transformer.fuse_lora()
    transformer.unload_lora()
