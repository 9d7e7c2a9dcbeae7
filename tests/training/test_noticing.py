"""A run that is not what it was never passes for it, and nothing that was trained is written over."""

import json
import os
import shutil
import time

import pytest
import torch
from launching import Job, mishap
from PIL import Image
from recipes import STEPS
from runs import edit_records, steps, weights

from shared.errors import InputError
from shared.storage import folders
from shared.training.recipe import stage_configs

FURTHER = f"--trainer.max_steps={STEPS + 1}"


def test_an_edited_manifest_is_neither_finished_nor_resumed(run):
    edit_records(run.data / "train.jsonl", lambda records: records.pop())
    assert "the training records have changed" in run.refusal(run.train)
    assert "the training records have changed" in run.refusal(
        run.command, "fit", FURTHER, f"--data.manifests=[{run.data}]"
    )


def test_a_replaced_picture_is_noticed_even_with_its_old_size_and_date(run):
    picture = run.data / json.loads((run.data / "train.jsonl").read_text().splitlines()[0])["image"]
    Image.open(picture).save(picture, format="BMP")
    run.main(*run.arguments("autoencoder"), "--run", run.root / "bitmap", "--trainer.max_steps=1")
    status = picture.stat()
    Image.open(picture).transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(picture, format="BMP")
    os.utime(picture, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert picture.stat().st_size == status.st_size
    again = [*run.arguments("autoencoder"), "--run", run.root / "bitmap", "--trainer.max_steps=1"]
    assert "the training pictures have changed" in run.refusal(run.main, *again)


def test_edited_test_records_are_scored_again_with_the_same_weights(one_run, capsys):
    before = json.loads((one_run.folder / "metrics.json").read_text())["autoencoder"]
    edit_records(one_run.data / "test.jsonl", lambda records: records.pop())
    one_run.train()
    after = json.loads((one_run.folder / "metrics.json").read_text())["autoencoder"]
    assert "Already finished" not in capsys.readouterr().err
    assert after["test/loss"] != before["test/loss"] and after["val/loss"] == before["val/loss"]


def test_the_stage_after_a_redone_one_is_neither_finished_nor_resumed(run, capsys):
    shutil.rmtree(run.folder / "autoencoder")
    redone = run.arguments(autoencoder={"model": {"optimizer": {"learning_rate": 1e-3}}})
    run.main(*redone)
    assert "Already finished" not in capsys.readouterr().err
    assert steps(run.last) == steps(run.last / "superseded-1") == STEPS
    old = [f"--ckpt_path={run.last / 'superseded-1/last.ckpt'}", f"--trainer.default_root_dir={run.root / 'other'}"]
    assert "started from another model" in run.refusal(run.command, "fit", FURTHER, *old)
    assert "started from another model" in run.refusal(run.command, "test", *old)


def test_other_settings_are_refused_by_name_where_a_stage_has_used_them(one_run, capsys):
    line = one_run.refusal(one_run.train, "--model.network.parser.dropout=0.5")
    assert "model.network.parser.dropout was 0.0 and is 0.5" in line and "choose another RUN" in line
    one_run.train("--model.network.control.alpha=0.5")
    assert capsys.readouterr().err.count("Already finished") == 2


def test_a_second_process_in_a_busy_run_is_refused_until_the_first_has_died(one_run, tmp_path):
    first = Job("panoctrl", [*one_run.arguments(), FURTHER, "--data.num_workers=1", mishap("wait", STEPS)], tmp_path)
    try:
        while not (one_run.folder / "autoencoder/waiting").exists():
            assert first.processes[0].is_alive(), first.output
            time.sleep(0.05)
        assert "in use by another process" in one_run.refusal(one_run.train)
        assert "in use by another process" in one_run.refusal(one_run.command, "fit", FURTHER)
        first.processes[0].kill()  # its loader's worker lives on for some seconds
        first.processes[0].join()
        one_run.command("fit")
    finally:
        first.wait(0)


@pytest.mark.parametrize(
    "stages", ["stages:\n  joint:\n", "stages:\n  joint:  # later\n  judge: {}", "stages: {joint: }"]
)
def test_a_stage_left_empty_is_an_error(tmp_path, stages):
    (tmp_path / "mine.yaml").write_text(f"extends: demo\n{stages}")
    with pytest.raises(InputError, match=r"mine.yaml:\d: the joint stage is empty"):
        stage_configs("panoctrl", str(tmp_path / "mine.yaml"))
    (tmp_path / "mine.yaml").write_text("extends: demo\nstages:\n  judge: null\n  parser: ~\n  joint: {}")
    assert list(stage_configs("panoctrl", str(tmp_path / "mine.yaml"))) == ["autoencoder", "joint"]


def test_a_stage_s_empty_group_is_an_error(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: demo\nstages:\n  joint:\n    trainer:\n")
    with pytest.raises(InputError, match="in the joint stage, `trainer` must hold keys"):
        stage_configs("panoctrl", str(tmp_path / "mine.yaml"))


def test_validate_and_test_score_the_stage_s_trained_weights_and_leave_its_config(run, capsys):
    config, metrics = (run.last / "config.yaml").read_bytes(), json.loads((run.folder / "metrics.json").read_text())
    run.command("validate", "--trainer.logger=false", "--data.num_workers=1")
    (run.last / "result.json").unlink()  # so the checkpoint is the newest
    run.command("test", "--trainer.logger=false")
    validated, tested = map(json.loads, capsys.readouterr().out.splitlines())
    assert validated["val/loss"] == pytest.approx(metrics[run.stage]["val/loss"])
    assert tested["test/loss"] == pytest.approx(metrics[run.stage]["test/loss"])
    assert (run.last / "config.yaml").read_bytes() == config


def test_a_stage_with_no_trained_weights_is_not_scored(one_run, tmp_path):
    line = one_run.refusal(one_run.command, "test", f"--trainer.default_root_dir={tmp_path / 'new'}")
    assert "no trained weights of the parser stage" in line


def test_a_model_is_never_replaced_by_another_run_s(one_run, finished):
    foreign = finished["panoctrl"].last / "last.ckpt"
    assert "would be replaced" in one_run.refusal(one_run.command, "fit", FURTHER, f"--ckpt_path={foreign}")
    assert "would be replaced" in one_run.refusal(
        one_run.command, "fit", f"--trainer.default_root_dir={one_run.folder}"
    )
    assert "would be replaced" in one_run.refusal(one_run.main, *one_run.arguments("autoencoder"))
    other_seed = torch.load(foreign, weights_only=True)
    other_seed["provenance"]["settings"]["seed_everything"] = 1
    torch.save(other_seed, one_run.last / "last.ckpt")
    assert "seed_everything was 1" in one_run.refusal(one_run.command, "fit", FURTHER)


def test_a_model_is_as_readable_as_its_neighbours(finished):
    folder = finished["panoctrl"].folder
    assert (
        len({path.stat().st_mode for path in folder.rglob("[!.]*") if path.is_file() and path.suffix != ".lock"}) == 1
    )
    assert len({path.stat().st_mode for path in folder.rglob("*") if path.is_dir()}) == 1


def test_a_model_that_cannot_be_written_whole_leaves_the_old_one(one_run, monkeypatch):
    before = {path.name: path.read_bytes() for path in (one_run.last / "model").iterdir()}
    write_text = type(one_run.last).write_text
    failing = lambda path, *a, **k: os.write(-1, b"") if path.name == "README.md" else write_text(path, *a, **k)  # noqa: E731
    monkeypatch.setattr("pathlib.Path.write_text", failing)
    with pytest.raises(SystemExit, match="Bad file descriptor"):
        one_run.command("fit", FURTHER, "--model.optimizer.cooldown=0")
    assert {path.name: path.read_bytes() for path in (one_run.last / "model").iterdir()} == before
    monkeypatch.setattr("pathlib.Path.write_text", write_text)
    (one_run.last / "model/notes.txt").write_text("mine")
    one_run.command("fit")
    assert (one_run.last / "model/model.safetensors").read_bytes() != before["model.safetensors"]
    assert (one_run.last / "model/notes.txt").read_text() == "mine" and weights(one_run.last)


def test_a_folder_is_swapped_in_one_step_or_can_be_recovered(tmp_path, monkeypatch):
    def replace(text):
        with folders.replacing_folder(tmp_path / "model") as scratch:
            (scratch / "file").write_text(text)

    rename = type(tmp_path).rename

    def killed_after_one(path, target):
        rename(path, target)
        raise KeyboardInterrupt

    replace("old")
    monkeypatch.setattr("pathlib.Path.rename", killed_after_one)
    replace("new")
    monkeypatch.setattr(folders, "_exchange", lambda *_: False)  # as on a network disk
    with pytest.raises(KeyboardInterrupt):
        replace("lost")
    monkeypatch.undo()
    folders.recover(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"] and (tmp_path / "model/file").read_text() == "new"
