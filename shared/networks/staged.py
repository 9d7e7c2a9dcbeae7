"""A network that trains in stages."""

import sys
from collections.abc import Collection, Iterable, Mapping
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
# In a model folder, the names of layers that a stage's class holds beside the network begin with this.
TRAINING_ONLY = "training_only."


class StagedNetwork(nn.Module):
    """Stores only what its stages have trained. Frozen pretrained weights stay on the hub."""

    kind: ClassVar[str]
    config_class: ClassVar[Any]
    stages: ClassVar[tuple[str, ...]]
    # The attributes that hold its weights. Any others are a subclass's, and train in every stage that builds them.
    parts: ClassVar[tuple[str, ...]] = ()
    # For each part that can be built alone, the config's fields that it depends on.
    part_settings: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    # The layers that have a row for each category, and how many other rows follow those.
    category_layers: ClassVar[Mapping[str, int]] = {}

    def __init__(self, config: Any, vocabulary: Vocabulary, only: Collection[str] | None = None) -> None:
        """`only` names the parts to build, for a stage that does not run them all."""
        super().__init__()
        self.unbuilt = set() if only is None else set(self.parts) - set(only)
        if self.unbuilt and (joined := set(only or ()) - set(self.part_settings)):
            raise InputError(
                f"{joined.pop()} cannot be built alone: choose from {', '.join(self.part_settings)}, or all"
            )
        self.config = config
        self.vocabulary = vocabulary
        self.categories = vocabulary["categories"]
        self.trained_stages: list[str] = []

    def stage_parameters(self, stage: str) -> list[nn.Parameter]:
        """The weights that a stage trains, of the parts that are built."""
        raise NotImplementedError

    def parameters_of_built(self, part: str) -> list[nn.Parameter]:
        return [] if part in self.unbuilt else list(self.get_submodule(part).parameters())

    def _is_added(self, name: str) -> bool:
        return bool(self.parts) and name.partition(".")[0] not in self.parts

    def trained_in(self, stage: str) -> list[nn.Parameter]:
        added = [weight for name, weight in self.named_parameters() if self._is_added(name)]
        return self.stage_parameters(stage) + added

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
        trained = {id(weight) for stage in self.trained_stages for weight in self.trained_in(stage)}
        state: dict[str, Tensor] = {name: weight for name, weight in self.named_parameters() if id(weight) in trained}
        state |= {name: buffer for name, buffer in self.named_buffers() if ".fitted_" in name}
        state |= {name: it for name, it in self.state_dict().items() if self._is_added(name)}
        return {name: tensor.detach() for name, tensor in state.items()}

    def keep_frozen_matrices_in_bf16(self) -> None:
        """Under bf16 autocast this changes no result, and saves converting them at every step."""
        spared = {id(weight) for stage in self.stages for weight in self.trained_in(stage)}
        spared |= {id(weight) for weight in self.parameters() if weight.requires_grad}
        spared |= {id(layer.weight) for layer in self.modules() if isinstance(layer, nn.Embedding)}
        for layer in self.modules():
            if isinstance(layer, nn.Linear) and id(layer.weight) not in spared:
                layer.weight.data = layer.weight.data.bfloat16()

    @torch.no_grad()
    def take(self, weights: Mapping[str, Tensor], source: str | Path, to_train: str | None = None) -> list[str]:
        """Load what `trained_stages` have trained, and return the names of the weights that it has no place for.

        The stage `to_train` may have weights that are new, such as a branch that has been switched on. For it, weights
        stay mapped from their file where they can, and are read only when they are used.
        """
        places = self.state_dict(keep_vars=True)
        new = set(map(id, self.trained_in(to_train) if to_train else ()))
        needed = {name for name in self.stored_state() if ".fitted_" not in name and id(places[name]) not in new}
        placed = {name: weight for name, weight in weights.items() if name in places}
        refuse_misfits({name: places[name] for name in needed | placed.keys()}, placed, source)
        for name, weight in placed.items():
            if to_train and places[name].dtype == weight.dtype and weight.ndim < 4:  # convolutions keep their layout
                places[name].data = weight
            else:
                places[name].copy_(weight)
        return [name for name in weights if name not in placed]

    @classmethod
    def class_path(cls) -> str | None:
        """Of a user's subclass."""
        return None if "kind" in vars(cls) else f"{cls.__module__}.{cls.__qualname__}"

    @classmethod
    def is_a(cls, class_path: str) -> bool:
        return any(issubclass(base, StagedNetwork) and base.class_path() == class_path for base in cls.__mro__)

    def save(self, folder: Path, state: Mapping[str, Tensor], class_path: str | None = None) -> None:
        """`state` is whole: `stored_state()`, gathered, and the weights of any parts that are not built."""
        described = self.kind, self.trained_stages, asdict(self.config), self.vocabulary
        ModelFolder(folder, *described, class_path or self.class_path()).write(state)

    @classmethod
    def load(cls, model: str | Path, config: Any = None) -> Self:
        """Read a model folder or hub id, into the stored architecture or into `config`."""
        stored = ModelFolder.open(model, cls.kind)
        with faults_at(stored.path / "config.json"):
            config = config or TypeAdapter(cls.config_class).validate_python(stored.network)
        network = cls._class_of(stored)(config, stored.vocabulary)
        network.trained_stages = stored.trained_stages
        weights = stored.weights()
        unplaced = [name for name in network.take(weights, model) if not name.startswith(TRAINING_ONLY)]
        refuse_misfits({}, {name: weights[name] for name in unplaced}, model)
        return network.eval()

    @classmethod
    def _class_of(cls, stored: ModelFolder) -> type[Self]:
        """A folder may come from anyone, so nothing is imported on its word."""
        if not stored.class_path or cls.is_a(stored.class_path):
            return cls
        module, _, name = stored.class_path.rpartition(".")
        found = vars(sys.modules[module]).get(name) if module in sys.modules else None
        if not (isinstance(found, type) and issubclass(found, cls)):
            raise InputError(f"{stored.path} is a {stored.class_path}: import {module} first, if you trust it")
        return found

    def autocast(self) -> torch.autocast:
        """Mixed precision for inference, where bf16 backbones meet float32 parts."""
        mixed = any(weight.dtype == torch.bfloat16 for weight in self.parameters())
        return torch.autocast(self.device.type, torch.bfloat16, enabled=mixed)


def refuse_misfits(expected: Mapping[str, Tensor], given: Mapping[str, Tensor], source: Any) -> None:
    faults = [f"missing {name}" for name in expected.keys() - given.keys()]
    faults += [f"unexpected {name}" for name in given.keys() - expected.keys()]
    faults += [
        f"{name} has another shape" for name in given.keys() & expected if given[name].shape != expected[name].shape
    ]
    if faults:
        raise InputError(f"{source} does not fit this network ({len(faults)} weights): {'; '.join(sorted(faults)[:3])}")


def parameters_of(modules: Iterable[nn.Module]) -> list[nn.Parameter]:
    return [weight for module in modules for weight in module.parameters()]
