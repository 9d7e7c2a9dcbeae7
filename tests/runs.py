"""Short runs of one or two stages, to copy and to meddle with."""

import json
import shutil
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pytest
from recipes import only
from safetensors.torch import load_file

SECOND_STAGE = {"panoctrl": "parser", "object_uni": "understanding"}


def weights(folder):
    return load_file(folder / "model/model.safetensors")


def steps(folder):
    return json.loads((folder / "result.json").read_text())["metrics"]["steps"]


def edit_records(manifest, change):
    records = [json.loads(line) for line in manifest.read_text().splitlines()]
    change(records)
    manifest.write_text("\n".join(map(json.dumps, records)))


@dataclass
class Run:
    """The autoencoder and the stage after it, on manifests of their own."""

    package: str
    hub: Path
    root: Path

    @property
    def folder(self):
        return self.root / "run"

    @property
    def data(self):
        return self.root / "data"

    @property
    def stage(self):
        return SECOND_STAGE[self.package]

    @property
    def last(self):
        return self.folder / self.stage

    def main(self, *arguments):
        import_module(f"{self.package}.cli").main(list(map(str, arguments)))

    def arguments(self, *stages, **changes):
        recipe = only(self.hub, self.package, *(stages or ("autoencoder", self.stage)), **changes)
        return [*recipe, "--data", self.data, "--run", self.folder]

    def train(self, *flags):
        self.main(*self.arguments(), *flags)

    def command(self, name, *flags):
        self.main(name, "--config", self.last / "config.yaml", *flags)

    def copy(self, root):
        shutil.copytree(self.root, root)
        return Run(self.package, self.hub, root)

    def refusal(self, action, *arguments):
        """Its message, which is one line and does not end in deleting the run. Nothing trained has changed."""
        kept = [path for path in self.folder.rglob("*") if path.suffix in (".ckpt", ".safetensors", ".yaml")]
        before = [path.read_bytes() for path in kept]
        with pytest.raises(SystemExit) as stop:
            action(*arguments)
        (line,) = stop.value.code.splitlines()
        assert "delete" not in line and [path.read_bytes() for path in kept] == before
        return line
