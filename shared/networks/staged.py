"""A network that trains in stages."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from pydantic import TypeAdapter
from torch import Tensor, nn

from shared.errors import InputError
from shared.records.categories import UNKNOWN_CATEGORY
from shared.records.files import faults_at
from shared.storage.model_folder import ModelFolder

Vocabulary = dict[str, list[str]]


class StagedNetwork(nn.Module):
    """Stores only what its stages have trained. Frozen pretrained weights stay on the hub."""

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

    def diffusion_blocks(self) -> list[nn.Module]:
        return []

    def blocks(self) -> list[nn.Module]:
        """The large repeated layers. Every rank runs them equally often, so they can be sharded."""
        return self.diffusion_blocks()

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
        """Trained weights, and the buffers named `fitted_*`. A tied weight appears once."""
        trained = {id(weight) for stage in self.trained_stages for weight in self.stage_parameters(stage)}
        state: dict[str, Tensor] = {name: weight for name, weight in self.named_parameters() if id(weight) in trained}
        state |= {name: buffer for name, buffer in self.named_buffers() if ".fitted_" in name}
        return {name: tensor.detach() for name, tensor in state.items()}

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
        ModelFolder(folder, self.kind, self.trained_stages, asdict(self.config), self.vocabulary).write(state)

    @classmethod
    def load(cls, model: str | Path, config: Any = None) -> Self:
        """Read a model folder or hub id, into the stored architecture or into `config`."""
        stored = ModelFolder.open(model, cls.kind)
        with faults_at(stored.path / "config.json"):
            config = config or TypeAdapter(cls.config_class).validate_python(stored.network)
        network, state = cls(config, stored.vocabulary), stored.weights()
        network.trained_stages = stored.trained_stages
        network.check_shapes({name: tensor.shape for name, tensor in state.items()}, model)
        network.load_state_dict(state, strict=False)
        return network.eval()

    def autocast(self) -> torch.autocast:
        """Mixed precision for inference, where bf16 backbones meet float32 parts."""
        mixed = any(weight.dtype == torch.bfloat16 for weight in self.parameters())
        return torch.autocast(self.device.type, torch.bfloat16, enabled=mixed)


def parameters_of(modules: Iterable[nn.Module]) -> list[nn.Parameter]:
    return [weight for module in modules for weight in module.parameters()]
