"""A network that trains in stages, and the model folder that stores it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from pydantic import TypeAdapter
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from shared.errors import InputError
from shared.records.categories import UNKNOWN_CATEGORY
from shared.records.files import faults_at, read_json, replacing, write_text

FORMAT_VERSION = 1

Vocabulary = dict[str, list[str]]


class StagedNetwork(nn.Module):
    """Stores only what some stage can train. Frozen pretrained weights stay on the hub."""

    kind: ClassVar[str]
    config_class: ClassVar[Any]
    stages: ClassVar[tuple[str, ...]]

    def __init__(self, config: Any, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config = config
        self.vocabulary = vocabulary
        self.categories = vocabulary["categories"]
        self.trained_stages: list[str] = []

    def stage_parameters(self, stage: str) -> list[nn.Parameter]:
        """The weights that a stage trains."""
        raise NotImplementedError

    def blocks(self) -> list[nn.Module]:
        """The large repeated layers. Every rank runs them equally often, so they can be sharded."""
        return []

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def category_index(self, category: str) -> int:
        return self.categories.index(category if category in self.categories else UNKNOWN_CATEGORY)

    def require(self, stage: str, purpose: str) -> None:
        if stage not in self.trained_stages:
            trained = ", ".join(self.trained_stages) or "none"
            raise InputError(f"{purpose} needs the {stage} stage, which this model has not had (it has had: {trained})")

    def stored_state(self) -> dict[str, Tensor]:
        """Trainable weights, and the buffers named `fitted_*`. A tied weight appears once."""
        trainable = {id(weight) for stage in self.stages for weight in self.stage_parameters(stage)}
        state: dict[str, Tensor] = {name: weight for name, weight in self.named_parameters() if id(weight) in trainable}
        state |= {name: buffer for name, buffer in self.named_buffers() if ".fitted_" in name}
        return {name: tensor.detach() for name, tensor in state.items()}

    def keep_trainable_in_float32(self) -> None:
        for stage in self.stages:
            for weight in self.stage_parameters(stage):
                weight.data = weight.data.float()

    def keep_frozen_matrices_in_bf16(self) -> None:
        """Under bf16 autocast this changes no result, and saves converting them at every step."""
        spared = {id(weight) for stage in self.stages for weight in self.stage_parameters(stage)}
        spared |= {id(layer.weight) for layer in self.modules() if isinstance(layer, nn.Embedding)}
        for layer in self.modules():
            if isinstance(layer, nn.Linear) and id(layer.weight) not in spared:
                layer.weight.data = layer.weight.data.bfloat16()

    def check_shapes(self, state: Mapping[str, Sequence[int]], source: str | Path) -> None:
        expected = self.stored_state()
        faults = [f"missing {name}" for name in expected.keys() - state.keys()]
        faults += [f"unexpected {name}" for name in state.keys() - expected.keys()]
        faults += [
            f"{name} has another shape"
            for name in state.keys() & expected
            if tuple(state[name]) != expected[name].shape
        ]
        if faults:
            raise InputError(
                f"{source} does not fit this network ({len(faults)} weights): {'; '.join(sorted(faults)[:3])}"
            )

    def save(self, folder: Path, state: Mapping[str, Tensor]) -> None:
        """`state` is `stored_state()`, gathered."""
        with replacing(folder / "model.safetensors") as scratch:
            save_file({name: tensor.contiguous() for name, tensor in state.items()}, scratch)
        description = {
            "kind": self.kind,
            "format_version": FORMAT_VERSION,
            "trained_stages": self.trained_stages,
            "network": asdict(self.config),
            "vocabulary": self.vocabulary,
        }
        write_text(folder / "config.json", json.dumps(description, indent=2))

    @classmethod
    def load(cls, model: str | Path, config: Any = None) -> Self:
        """Read a model folder or hub id, into the stored architecture or into `config`."""
        folder = _model_folder(model)
        description = read_json(folder / "config.json")
        if description.get("kind") != cls.kind:
            raise InputError(f"{model} holds a model of kind {description.get('kind', 'unknown')}, not {cls.kind}")
        if description["format_version"] > FORMAT_VERSION:
            raise InputError(f"{model} has format version {description['format_version']}; upgrade objectspace")
        with faults_at(folder / "config.json"):
            config = config or TypeAdapter(cls.config_class).validate_python(description["network"])
        network = cls(config, description["vocabulary"])
        try:
            state = load_file(folder / "model.safetensors")
        except SafetensorError as error:
            raise InputError(f"{folder / 'model.safetensors'} is damaged: {error}") from error
        network.check_shapes({name: tensor.shape for name, tensor in state.items()}, model)
        network.load_state_dict(state, strict=False)
        network.trained_stages = description["trained_stages"]
        return network.eval()

    def autocast(self) -> torch.autocast:
        """Mixed precision for inference, where bf16 backbones meet float32 parts."""
        mixed = any(weight.dtype == torch.bfloat16 for weight in self.parameters())
        return torch.autocast(self.device.type, torch.bfloat16, enabled=mixed)


def parameters_of(modules: Iterable[nn.Module]) -> list[nn.Parameter]:
    return [weight for module in modules for weight in module.parameters()]


def _model_folder(model: str | Path) -> Path:
    path = Path(model)
    if (path / "config.json").is_file():
        return path
    if (path / "model" / "config.json").is_file():
        return path / "model"
    # A mistyped local path must not be sent to the hub.
    if not path.is_absolute() and len(path.parts) == 2 and not Path(path.parts[0]).exists():
        try:
            return Path(snapshot_download(str(model), allow_patterns=["config.json", "model.safetensors"]))
        except (OSError, HFValidationError) as error:
            raise InputError(f"{model} is neither a model folder nor a hub model that can be reached") from error
    raise InputError(f"{model} is not a model folder: it has no config.json")
