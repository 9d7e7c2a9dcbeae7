"""Real processes: several ranks, and kills."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from recipes import overrides, write_recipe
from safetensors.torch import load_file
from torch.testing import assert_close

import object_uni.cli
import panoctrl.cli

MAINS = {"object_uni": object_uni.cli.main, "panoctrl": panoctrl.cli.main}
LAST_STAGE = {"object_uni": "novel_views", "panoctrl": "joint"}
# Runs the program, and kills it in its last stage: at a step, or halfway through writing that step's checkpoint.
KILLER = """
import os, signal, sys, torch
from importlib import import_module
from shared.training.module import StageModule
package, stage, when, *arguments = sys.argv[1:]
save, training_step = torch.save, StageModule.training_step

def dying_save(checkpoint, path):
    save(checkpoint, path)
    if path.parent.name == stage and checkpoint["global_step"] == 3:
        os.truncate(path, 1000)
        os.killpg(0, signal.SIGKILL)

def dying_step(self, batch):
    if self.stage == stage and self.global_step == 1:
        os.killpg(0, signal.SIGKILL)
    return training_step(self, batch)

if when == "saving":
    torch.save = dying_save
else:
    StageModule.training_step = dying_step
import_module(package + ".cli").main(arguments)
"""


@pytest.fixture(scope="module", params=MAINS)
def reference(request, hub, tmp_path_factory):
    """A package, its arguments, and the weights of an unbroken run in one process. Most records have no objects."""
    package, folder = request.param, tmp_path_factory.mktemp("reference")
    request.getfixturevalue(f"{package}_run")
    world = next((hub / f"world-{package}").glob("world-*"))
    records = [json.loads(line) for line in (world / "train.jsonl").read_text().splitlines()]
    for record in records:
        record["image"] = str(world / record["image"])
    records += [record | {"objects": [], "caption": "nothing"} for record in records for _ in range(2)]
    (folder / "train.jsonl").write_text("\n".join(map(json.dumps, records)))
    arguments = ["train", *write_recipe(hub, package, "demo"), "--data", str(folder), *overrides(package)]
    arguments += ["--model.optimizer.learning_rate=1e-4", "--model.network.flow.steps=1"]
    MAINS[package]([*arguments, "--run", str(folder / "run")])
    return package, arguments, load_file(folder / "run/model/model.safetensors")


def python(*arguments):
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600, start_new_session=True)


def assert_same_weights(run: Path, expected):
    assert_close(load_file(run / "model/model.safetensors"), expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize("strategy", ["ddp", "fsdp"])
def test_two_ranks_reach_the_weights_of_one_process(reference, tmp_path, strategy):
    package, arguments, expected = reference
    flags = ["--strategy", strategy, "--trainer.devices=2", "--data.batch_size=2", "--run", tmp_path]
    result = python("-m", package, *arguments, *flags)
    assert result.returncode == 0, result.stderr[-4000:]
    assert_same_weights(tmp_path, expected)
    # The report's pictures come from model/, loaded in one process.
    assert 'alt="generated"' in (tmp_path / "report.html").read_text()


def test_a_run_killed_in_a_step_and_again_while_saving_resumes_exactly(reference, tmp_path):
    package, arguments, expected = reference
    arguments = [*arguments, "--data.num_workers=1", "--run", str(tmp_path)]
    for when in ("stepping", "saving"):
        result = python("-c", KILLER, package, LAST_STAGE[package], when, *arguments)
        assert result.returncode == -signal.SIGKILL, result.stderr[-4000:]
    MAINS[package](arguments)
    assert_same_weights(tmp_path, expected)


@pytest.mark.parametrize("package", MAINS)
def test_the_paper_recipe_trains_under_fsdp_in_bf16_and_generates_in_one_process(hub, tmp_path, package):
    flags = ["--strategy", "fsdp", "--trainer.devices=2", "--trainer.precision=bf16-mixed", "--run", tmp_path]
    result = python("-m", package, "train", *write_recipe(hub, package, "paper"), *overrides(package, 2), *flags)
    assert result.returncode == 0, result.stderr[-4000:]
    assert 'alt="generated"' in (tmp_path / "report.html").read_text()
