"""Subclasses and plain Lightning, by the manual's own examples."""

import json
import re
import sys
from importlib import import_module
from pathlib import Path

import pytest
import torch
from lightning import Trainer
from recipes import STEPS, build_stage, only
from runs import weights
from torch.testing import assert_close

from panoctrl import PanoCtrlPipeline
from panoctrl.cli import main
from panoctrl.stages import FaedStage
from shared.errors import InputError
from shared.training.checkpoints import StageCheckpoint

MANUAL = Path(__file__).parents[2] / "docs/extending.md"
MORE = """
class Few(PanoCtrlData):
    def __init__(self, keep: int = 1, **kwargs):
        super().__init__(**kwargs)
        self.keep = keep

    def read(self, manifest):
        return super().read(manifest)[: self.keep]
"""


@pytest.fixture
def my_package(tmp_path, monkeypatch):
    (tmp_path / "my_package.py").write_text(
        "\n".join([*re.findall(r"(?s)```python(.*?)```", MANUAL.read_text()), MORE])
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield import_module("my_package")
    sys.modules.pop("my_package", None)


def test_a_new_loss_s_layer_is_optimised_saved_resumed_and_passed_on(my_package, copy_of, tmp_path):
    run, stage = copy_of("object_uni"), tmp_path / "new/autoencoder"
    run.train("--run", stage.parent, "--model=my_package.ColourProbe", "--model.colour_weight=0.5")
    assert json.loads((stage / "result.json").read_text())["metrics"]["val/colour_loss"] > 0
    first = weights(stage.parent)["training_only.probe.weight"]
    loaded = my_package.ColourProbe.load_from_checkpoint(stage / "last.ckpt")
    assert loaded.colour_weight == 0.5 and torch.equal(loaded.probe.weight, first)

    fit = ["fit", "--config", stage / "config.yaml", "--model.optimizer.weight_decay=0"]
    run.main(*fit, f"--trainer.max_steps={STEPS + 1}")
    second = weights(stage)["training_only.probe.weight"]
    assert 0 < (second - first).abs().max() < 0.02
    tuned = [f"--model.init_from={stage}", f"--trainer.default_root_dir={tmp_path / 'tuned'}", "--trainer.max_steps=1"]
    run.main(*fit, *tuned, "--model.optimizer.learning_rate=0", "--seed_everything=1")
    assert torch.equal(weights(tmp_path / "tuned")["training_only.probe.weight"], second)


def test_a_new_branch_trains_and_generates(my_package, one_run, hub, tmp_path):
    recipe = only(hub, "panoctrl", "joint", joint={"model": {"class_path": "my_package.TintedStage"}})
    one_run.main(*recipe, "--run", tmp_path / "new")
    pipeline = PanoCtrlPipeline.from_pretrained(tmp_path / "new")
    with_branch = pipeline.generate("a sofa on my left", seed=1)
    pipeline.network.tint.bias.data *= 100
    assert pipeline.generate("a sofa on my left", seed=1) != with_branch

    flags = [f"--model.init_from={tmp_path / 'new'}"]
    with pytest.raises(InputError, match="network_class must be one"):
        build_stage(hub, "panoctrl", "demo", "joint", tmp_path, *flags)
    del sys.modules["my_package"]
    with pytest.raises(InputError, match="import my_package first"):
        PanoCtrlPipeline.from_pretrained(tmp_path / "new")
    assert "my_package" not in sys.modules


def test_data_chooses_a_subclass_in_train_and_in_fit(my_package, one_run, tmp_path, capsys):
    one_run.main(*one_run.arguments("autoencoder"), "--run", tmp_path / "new", "--data=my_package.Few", "--data.keep=3")
    assert "on 3 training samples" in capsys.readouterr().err
    chosen = ["--data", '{"class_path": "my_package.Few", "init_args": {"keep": 2}}', "--data.init_args.keep=5"]
    one_run.command("fit", *chosen, f"--trainer.default_root_dir={tmp_path / 'fit'}", "--trainer.max_steps=1")
    assert "keep: 5" in (tmp_path / "fit/config.yaml").read_text()


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--model=my_package.Nothing", "cannot import my_package.Nothing"),
        ("--model=my_package.Few", "is not a subclass"),
        ("--model=my_package.TintedStage", "is for the joint stage"),
        ("--model=my_package.ColourProbe", "is a stage of another model"),
        ("--model.colour_weight=1", "unrecognized arguments"),
    ],
)
def test_a_class_that_does_not_fit_gives_one_line(my_package, one_run, flag, cause):
    assert cause in one_run.refusal(one_run.train, flag)


def test_load_from_checkpoint_gives_the_whole_trained_stage_after_a_move(run, finished, tmp_path):
    original = finished[run.package].folder / "autoencoder"
    stage_class = import_module(f"{run.package}.project").PROJECT.stage(run.stage)
    original.rename(original.with_name("hidden"))
    try:
        module = stage_class.load_from_checkpoint(run.last / "last.ckpt")
    finally:
        original.with_name("hidden").rename(original)
    module.save_model(tmp_path / "model")
    assert_close(weights(tmp_path), weights(run.last), atol=0, rtol=0)


def test_faed_s_checkpoint_keeps_its_batch_statistics(worlds, tmp_path):
    flags = ["--model.network.height=32", f"--data.manifests=[{worlds['panoctrl']}]", "--data.height=32"]
    flags += ["--data.batch_size=2", "--trainer.limit_val_batches=0", "--trainer.limit_test_batches=0"]
    main(["fit", "--model.stage=faed", *flags, "--trainer.max_steps=1", f"--trainer.default_root_dir={tmp_path}"])
    loaded = FaedStage.load_from_checkpoint(tmp_path / "last.ckpt").network.state_dict()
    assert_close(loaded, weights(tmp_path), atol=0, rtol=0)
    assert loaded["encoder.3.running_mean"].any()


def test_help_and_print_config_are_those_of_the_chosen_class(my_package, capsys):
    for flags in (["--help"], ["--model=my_package.TintedStage", "--print_config"]):
        with pytest.raises(SystemExit) as stop:
            main(["fit", *flags])
        assert not stop.value.code and "true_box_probability" in (printed := capsys.readouterr().out)
    assert "class_path: my_package.TintedStage" in printed


def test_the_manual_s_own_trainer_trains_by_epochs(my_package, one_run, tmp_path):
    network = PanoCtrlPipeline.from_pretrained(one_run.folder).network.config
    loaded = my_package.train_parser(network, [str(one_run.data)], str(tmp_path))
    assert [step for step, _ in loaded.history["val/loss"]] == [3, 6]
    assert_close(
        loaded.network.stored_state(), {name: weights(tmp_path)[name] for name in loaded.network.stored_state()}
    )


def test_a_plain_trainer_reaches_the_weights_of_fit(copy_of, hub, tmp_path):
    run = copy_of("object_uni")
    flags = [f"--model.init_from={run.folder / 'autoencoder'}", f"--data.manifests=[{run.data}]"]
    cli = build_stage(hub, "object_uni", "demo", "understanding", tmp_path, *flags)
    trainer = Trainer(max_steps=STEPS, gradient_clip_val=1.0, default_root_dir=tmp_path, callbacks=StageCheckpoint())
    trainer.validate(cli.model, cli.datamodule)
    trainer.fit(cli.model, cli.datamodule)
    assert_close(weights(tmp_path), weights(run.folder))
