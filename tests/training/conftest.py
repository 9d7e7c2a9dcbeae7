import shutil
from importlib import import_module

import pytest
from PIL import Image
from runs import SECOND_STAGE, Run

from shared.report.page import Findings
from shared.training.data import StageData
from shared.world.dataset import WorldConfig, write_world


@pytest.fixture(scope="session")
def worlds(hub):
    """Each package's folder of manifests."""

    def draw(package):
        data: StageData = import_module(f"{package}.project").PROJECT.data
        return write_world(WorldConfig(str(hub / f"world-{package}"), 32, 12, 4, 6), data.draw_world)

    return {package: draw(package) for package in SECOND_STAGE}


def _skip_the_report_s_pictures(monkeypatch):
    monkeypatch.setattr("object_uni.stages.base.ObjectUniStage.examine", staticmethod(lambda *_: Findings()))
    monkeypatch.setattr("shared.training.run.loss_curves", lambda *_: Image.new("RGB", (1, 1)))


@pytest.fixture(scope="session")
def finished(hub, worlds, tmp_path_factory):
    runs = {}
    with pytest.MonkeyPatch.context() as monkeypatch:
        _skip_the_report_s_pictures(monkeypatch)
        for package, world in worlds.items():
            runs[package] = Run(package, hub, tmp_path_factory.mktemp("finished"))
            shutil.copytree(world, runs[package].data)
            runs[package].train()
    return runs


@pytest.fixture
def copy_of(finished, tmp_path, monkeypatch):
    """A finished run with its data, in another folder than it trained in."""
    _skip_the_report_s_pictures(monkeypatch)
    return lambda package: finished[package].copy(tmp_path / "copy")


@pytest.fixture(params=SECOND_STAGE)
def run(request, copy_of):
    return copy_of(request.param)


@pytest.fixture
def one_run(copy_of):
    """For what the code that both models share decides alone."""
    return copy_of("panoctrl")
