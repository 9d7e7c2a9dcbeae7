"""Signals, faults, damage and SLURM."""

import signal

import pytest
from launching import Job, mishap, on_two
from recipes import STEPS
from runs import steps

from shared.training.checkpoint_files import peek

FURTHER = f"--trainer.max_steps={STEPS + 1}"
RARELY_SAVED = "--trainer.max_steps=1000"


def autoencoder(run):
    return [*run.arguments("autoencoder"), "--run", run.root / "new"], run.root / "new/autoencoder/last.ckpt"


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_a_signal_to_every_process_saves_and_exits_non_zero(one_run, tmp_path, name):
    arguments, checkpoint = autoencoder(one_run)
    job = Job("panoctrl", [*arguments, RARELY_SAVED, "--data.num_workers=1", mishap(name, 2)], tmp_path)
    assert job.wait() == [128 + getattr(signal, name)] and not job.errors
    assert peek(checkpoint)["global_step"] == 3
    assert not checkpoint.with_name("model").exists()


@pytest.mark.parametrize("strategy", ["ddp", "fsdp"])
def test_sigterm_during_a_save_stops_both_ranks(one_run, tmp_path, strategy):
    arguments, checkpoint = autoencoder(one_run)
    job = Job("panoctrl", [*arguments, *on_two(strategy), mishap("SIGTERM", 1, when="saving")], tmp_path, ranks=2)
    assert job.wait() == [143, 143] and not job.errors
    assert peek(checkpoint)["global_step"] == 2


@pytest.mark.parametrize("faulty", [0, 1])
def test_a_fault_on_one_rank_ends_another_that_would_wait_for_ever(one_run, tmp_path, faulty):
    # gloo notices a closed connection and NCCL does not, so the other rank sleeps in place of a collective.
    mishaps = [mishap("fault", 1, faulty), mishap("wait", 1, 1 - faulty)]
    job = Job("panoctrl", [*autoencoder(one_run)[0], *on_two("ddp"), *mishaps], tmp_path, ranks=2)
    assert job.wait(seconds=120) == [1, 1]
    assert job.errors == [f"error on rank {faulty}: a picture has gone"]


@pytest.mark.parametrize("strategy", [None, "fsdp"])
def test_a_full_disk_gives_one_line_and_keeps_the_last_checkpoint(one_run, tmp_path, strategy):
    arguments, checkpoint = autoencoder(one_run)
    flags = [*on_two(strategy), mishap("full", 2, rank=1)] if strategy else [mishap("full", 2)]
    job = Job("panoctrl", [*arguments, *flags], tmp_path, ranks=2 if strategy else 1)
    assert set(job.wait()) == {1}
    (line,) = job.errors
    assert f"cannot write {checkpoint}: File too large" in line
    one_run.main(*arguments)
    assert steps(checkpoint.parent) == STEPS and not list(checkpoint.parent.glob(".*.ckpt"))


def test_a_full_disk_that_the_logger_meets_first_gives_one_line_too(one_run, tmp_path):
    flags = ["--trainer.logger=true", "--trainer.log_every_n_steps=1", mishap("no room for logs", 1)]
    job = Job("panoctrl", [*autoencoder(one_run)[0], *flags], tmp_path)
    assert job.wait() == [1]
    (line,) = job.errors
    assert "No space left on device" in line


def test_a_stage_whose_time_is_up_is_saved_and_not_finished(one_run):
    arguments, checkpoint = autoencoder(one_run)
    with pytest.raises(SystemExit, match="max_time is up, and step 1 is saved"):
        one_run.main(*arguments, '--trainer.max_time={"milliseconds": 1}')
    one_run.main(*arguments)
    assert steps(checkpoint.parent) == STEPS


DAMAGE = {
    "cut short": lambda first, second: first,
    "empty": lambda first, second: b"",
    "overwritten": lambda first, second: first + bytes(1000) + second[1000:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkpoint_gives_one_line(one_run, damage):
    checkpoint = one_run.folder / "autoencoder/last.ckpt"
    content = checkpoint.read_bytes()
    checkpoint.write_bytes(DAMAGE[damage](content[: len(content) // 2], content[len(content) // 2 :]))
    assert f"{checkpoint} is damaged" in one_run.refusal(one_run.train, FURTHER)


def in_slurm(tasks=1):
    job = {"SLURM_JOB_ID": "4711", "SLURM_JOB_NAME": "train", "SLURM_NTASKS": str(tasks), "SLURM_NNODES": "1"}
    return job | {"SLURM_PROCID": "0", "SLURM_LOCALID": "0", "SLURM_NODEID": "0"}


@pytest.mark.parametrize("strategy", ["ddp", "fsdp"])
def test_a_slurm_job_with_one_task_for_two_devices_is_refused(one_run, monkeypatch, strategy):
    for name, value in in_slurm().items():
        monkeypatch.setenv(name, value)
    assert "--ntasks-per-node=2" in one_run.refusal(one_run.main, *autoencoder(one_run)[0], *on_two(strategy))


def test_slurm_s_notice_saves_and_requeues_and_the_job_then_resumes(one_run, tmp_path, capsys):
    (tmp_path / "scontrol").write_text(f'#!/bin/sh\necho "$@" > {tmp_path / "asked"}\n')
    (tmp_path / "scontrol").chmod(0o755)
    arguments, checkpoint = autoencoder(one_run)
    environment = in_slurm() | {"PATH": tmp_path}
    job = Job("panoctrl", [*arguments, RARELY_SAVED, mishap("SIGUSR1", 1)], tmp_path, environment=environment)
    assert job.wait() == [128 + signal.SIGUSR1]
    assert (tmp_path / "asked").read_text() == "requeue 4711\n"
    checkpoint.rename(checkpoint.with_name("hpc_ckpt_1.ckpt"))  # as Lightning itself names one
    one_run.main(*arguments)
    assert f"Going on from step 2 to {STEPS}" in capsys.readouterr().err
