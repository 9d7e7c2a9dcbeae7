"""Remembering what frozen encoders gave, so that each input is encoded once."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from shared.networks.compact import CompactLinear
from shared.records.files import replacing
from shared.storage.deferred import Deferred, Pixels
from shared.storage.sources import code_digest


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, Tensor):
            digest.update(f"{part.dtype}{part.shape}".encode())
            digest.update(part.detach().cpu().contiguous().flatten().view(torch.uint8).numpy().data)
        else:
            digest.update(repr(part).encode())
    return digest.hexdigest()[:32]


def _facts(part: Any) -> Iterator[Any]:
    """All that decides what a module computes: its settings, and its frozen weights."""
    if not isinstance(part, nn.Module):
        yield part
        return
    for layer in part.modules():
        config = getattr(layer, "config", {})
        settings = config if isinstance(config, Mapping) else vars(config)
        yield type(layer), layer.extra_repr()
        yield sorted((name, repr(value)) for name, value in settings.items() if name[0] != "_")
        if isinstance(layer, CompactLinear):
            yield layer.weight
    yield from (tensor for tensor in (*part.parameters(), *part.buffers()) if not tensor.requires_grad)


class Cache:
    """A file for each output, named after the encoder's weights, settings and code, and after the input's content.

    So it is never stale, and any number of ranks and runs can share a folder. Without a folder it remembers nothing.
    """

    def __init__(self, folder: str | None = None, budget_gib: float = 0.0) -> None:
        self.folder = Path(folder) if folder and budget_gib > 0 else None
        self._budget_bytes = budget_gib * 2**30
        self._encoders: dict[tuple[str, bool], str] = {}

    @cached_property
    def _free_bytes(self) -> float:
        """This rank's share of what is left of the budget."""
        assert self.folder is not None
        used = sum(path.stat().st_size for path in self.folder.glob("*/*/[!.]*"))
        return (self._budget_bytes - used) / (
            torch.distributed.get_world_size() if torch.distributed.is_initialized() else 1
        )

    def holds(self, key: str) -> bool:
        """Whether some encoder's output for this input is kept."""
        return self.folder is not None and any((encoder / key[:2] / key).exists() for encoder in self.folder.glob("*"))

    @torch.no_grad()
    def __call__(
        self,
        encode: Callable[[Any], Any],
        inputs: Tensor | Sequence[Pixels] | Sequence[str],
        device: torch.device,
        *depends_on: Any,
    ) -> list[Tensor]:
        """One output for each row or item. The method `encode` maps a batch to them, using only `depends_on`."""
        if self.folder is None:
            return list(encode(inputs))
        name = encode.__qualname__, torch.is_autocast_enabled(device.type)
        if name not in self._encoders:
            code = code_digest(encode.__module__)
            self._encoders[name] = _digest(name, code, *(fact for part in depends_on for fact in _facts(part)))
        keys = [item.key if isinstance(item, Deferred) else _digest(item) for item in inputs]
        paths = [self.folder / self._encoders[name] / key[:2] / key for key in keys]
        outputs = {}
        for path in paths:
            with suppress(FileNotFoundError, SafetensorError):
                outputs[path] = load(path.read_bytes())["output"].to(device)
        if missing := {path: row for row, path in enumerate(paths) if path not in outputs}:
            rows = list(missing.values())
            fresh = encode(inputs[rows] if isinstance(inputs, Tensor) else [inputs[row] for row in rows])
            for path, output in zip(missing, fresh, strict=True):
                outputs[path] = output.contiguous()
                self._keep(outputs[path], path)
        return [outputs[path] for path in paths]

    def _keep(self, output: Tensor, path: Path) -> None:
        if output.nbytes <= self._free_bytes:
            self._free_bytes -= output.nbytes
            with replacing(path) as scratch:
                scratch.write_bytes(save({"output": output.cpu()}))
