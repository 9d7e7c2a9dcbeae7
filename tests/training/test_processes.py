"""Real processes: several ranks, and kills."""

import json
import shutil
import signal
import subprocess
import sys

import pytest
from launching import Job, mishap, on_two
from recipes import STEPS
from runs import Run, edit_records, weights
from torch.testing import assert_close

from shared.errors import InputError
from shared.training import checkpoint_files

# These have every kind of loss: over pixels with shared statistics, and over tokens, objects and pictures.
STAGES = {"object_uni": ("understanding", "novel_views"), "panoctrl": ("autoencoder", "joint")}


@pytest.fixture(scope="module", params=STAGES)
def reference(request, hub, worlds, tmp_path_factory):
    """An unbroken run in one process, and its arguments. Most of its records have no objects."""
    run = Run(request.param, hub, tmp_path_factory.mktemp("reference"))
    shutil.copytree(worlds[run.package], run.data)
    empty = {"objects": [], "caption": "nothing"}
    edit_records(run.data / "train.jsonl", lambda records: records.extend([record | empty for record in records] * 2))
    flags = ["--model.optimizer.learning_rate=1e-4", "--model.network.flow.steps=1"]
    arguments = [*run.arguments(*STAGES[run.package]), *flags]
    run.main(*arguments)
    return run, arguments, STAGES[run.package][-1]


def assert_same_weights(folder, run):
    assert_close(weights(folder), weights(run.folder), atol=1e-5, rtol=0)


@pytest.mark.parametrize("strategy", ["ddp", "fsdp"])
def test_two_ranks_stopped_and_resumed_reach_the_weights_of_one_process(reference, tmp_path, strategy):
    run, arguments, last = reference
    arguments = [*arguments, *on_two(strategy), "--run", tmp_path]
    stopped = Job(run.package, [*arguments, mishap("SIGTERM", 1, rank=1, stage=last)], tmp_path, ranks=2)
    assert stopped.wait() == [143, 143], stopped.output[-4000:]
    assert (tmp_path / last / "last.ckpt").is_dir() == (strategy == "fsdp")
    assert f"Going on from step 2 to {STEPS}" in Job(run.package, arguments, tmp_path, ranks=2).succeeds().output
    assert_same_weights(tmp_path, run)
    # The report's pictures come from model/, loaded in one process.
    assert ('alt="generated"' if last == "joint" else 'alt="turned"') in (tmp_path / "report.html").read_text()


def test_a_run_killed_in_a_step_and_again_while_saving_resumes_exactly(reference, tmp_path):
    run, arguments, last = reference
    first = STAGES[run.package][0]
    shutil.copytree(run.folder / first, tmp_path / first)
    arguments = [*arguments, "--data.num_workers=1", "--run", tmp_path]
    for step, when in ((1, "stepping"), (3, "saving")):
        job = Job(run.package, [*arguments, mishap("SIGKILL", step, when=when)], tmp_path)
        assert job.wait() == [-signal.SIGKILL], job.output[-4000:]
    assert list((tmp_path / last).glob(".*.last.ckpt"))
    run.main(*arguments)
    assert_close(weights(tmp_path), weights(run.folder), atol=0, rtol=0)
    assert not list((tmp_path / last).glob(".*.last.ckpt"))


def test_one_process_and_sharded_ranks_take_over_from_each_other(one_run, tmp_path):
    stage = one_run.folder / "autoencoder"
    fit = ["fit", "--config", stage / "config.yaml", "--model.optimizer.cooldown=0", "--model.optimizer.warmup=0"]
    unsharded = [f"--trainer.default_root_dir={tmp_path / 'unsharded'}", f"--ckpt_path={stage / 'last.ckpt'}"]
    one_run.main(*fit, *unsharded, f"--trainer.max_steps={STEPS + 2}")
    # As the first release's configs name the strategy.
    strategy = {"class_path": "ModelParallelStrategy", "init_args": {"save_distributed_checkpoint": False}}
    sharded = [f"--trainer.strategy={json.dumps(strategy)}", "--trainer.devices=2", "--data.batch_size=2"]
    Job("panoctrl", [*fit, *sharded, f"--trainer.max_steps={STEPS + 1}"], tmp_path, ranks=2).succeeds()

    sizes = [path.stat().st_size for path in (stage / "last.ckpt").glob("*.distcp")]
    assert len(sizes) == 2 and max(sizes) < 0.6 * sum(sizes)
    torn = shutil.copytree(stage / "last.ckpt", tmp_path / "torn.ckpt")
    with (torn / "__1_0.distcp").open("r+b") as shard:
        shard.seek(sizes[1] // 2)
        shard.write(bytes(2000))
    with pytest.raises(InputError, match=r"torn\.ckpt is damaged"):
        checkpoint_files.read(torn)

    alone = ["--trainer.strategy=auto", "--trainer.devices=1", "--data.batch_size=4"]
    one_run.main(*fit, *alone, f"--trainer.max_steps={STEPS + 2}")
    assert_close(weights(stage), weights(tmp_path / "unsharded"), atol=1e-4, rtol=0)


def test_lightning_starts_the_ranks_itself_where_no_launcher_has(one_run):
    arguments = [*one_run.arguments(), *on_two("ddp"), "--run", one_run.root / "new"]
    command = [sys.executable, "-m", "panoctrl", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert result.returncode == 0, result.stderr[-4000:]
    assert json.loads((one_run.root / "new/metrics.json").read_text())["parser"]["steps"] == STEPS
