"""`train` from its arguments to its report."""

import json
import shutil

import pytest
from recipes import STEPS, build_stage, overrides, write_recipe
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import object_uni.cli
import panoctrl.cli
from shared.errors import InputError
from shared.report.page import Example, Findings, write_page
from shared.training.recipe import stage_configs

STAGES = {
    "object_uni": ["autoencoder", "judge", "understanding", "generation", "novel_views"],
    "panoctrl": ["autoencoder", "judge", "parser", "joint"],
}


@pytest.mark.parametrize("package", STAGES)
def test_a_run_ends_with_a_model_metrics_and_a_report(request, package):
    run = request.getfixturevalue(f"{package}_run")
    metrics = json.loads((run / "metrics.json").read_text())
    assert [metrics[stage]["steps"] for stage in STAGES[package]] == [STEPS] * len(STAGES[package])
    assert json.loads((run / "model/config.json").read_text())["trained_stages"] == [
        stage for stage in STAGES[package] if stage != "judge"
    ]
    page = (run / "report.html").read_text()
    assert all(f"Loss of the {stage} stage" in page for stage in STAGES[package])
    assert 'alt="generated"' in page


def test_stages_that_the_data_cannot_feed_are_skipped(hub, object_uni_run, tmp_path, capsys):
    world = next((hub / "world-object_uni").glob("world-*"))
    shutil.copytree(world / "images", tmp_path / "images")
    for split in ("train", "test"):
        records = [json.loads(line) for line in (world / f"{split}.jsonl").read_text().splitlines()]
        bare = [
            {
                "image": record["image"],
                "objects": [
                    {key: thing[key] for key in ("category", "box", "orientation")} for thing in record["objects"]
                ],
            }
            for record in records
        ]
        (tmp_path / f"{split}.jsonl").write_text("\n".join(map(json.dumps, bare)))
    recipe = write_recipe(hub, "object_uni", "small", world=False)
    object_uni.cli.main(
        ["train", *recipe, "--data", str(tmp_path), "--run", str(tmp_path / "run"), *overrides("object_uni", 2)]
    )
    assert "Skipping the generation stage: no training record has an image and a caption" in capsys.readouterr().err
    metrics = json.loads((tmp_path / "run/metrics.json").read_text())
    assert list(metrics["skipped"]) == ["autoencoder", "generation", "novel_views"]
    assert metrics["orientation"]["objects"] == sum(len(record["objects"]) for record in bare)
    with pytest.raises(SystemExit, match="generating needs the generation stage"):
        object_uni.cli.main(
            [
                "generate",
                "--model",
                str(tmp_path / "run/model"),
                str(tmp_path / "test.jsonl"),
                "--output",
                str(tmp_path),
            ]
        )


def test_a_recipe_for_own_data_asks_for_it(tmp_path):
    with pytest.raises(SystemExit, match="name them with DATA"):
        panoctrl.cli.main(["train", "--recipe", "small", "--run", str(tmp_path)])
    with pytest.raises(InputError, match=r"choose one of demo, .*paper"):
        stage_configs("panoctrl", "dem")


@pytest.mark.parametrize(
    ("package", "stage", "main"),
    [("panoctrl", "joint", panoctrl.cli.main), ("object_uni", "understanding", object_uni.cli.main)],
)
def test_predict_prints_a_record_for_each_held_out_one(request, capsys, package, stage, main):
    run = request.getfixturevalue(f"{package}_run")
    capsys.readouterr()
    main(["predict", "--config", str(run / stage / "config.yaml"), f"--model.init_from={run / 'model'}"])
    assert len([json.loads(line)["objects"] for line in capsys.readouterr().out.splitlines()]) >= 6


def test_prompts_and_file_names_stay_text_in_the_report(tmp_path):
    write_page(tmp_path / "r.html", "T", ["<b>.jsonl"], Findings({"<i>": {"x": 1}}, {"G": [Example("<script>", {})]}))
    page = (tmp_path / "r.html").read_text()
    assert "&lt;script&gt;" in page and not any(tag in page for tag in ("<script>", "<b>", "<i>"))


@pytest.mark.parametrize(("package", "stage"), [("panoctrl", "joint"), ("object_uni", "generation")])
def test_sample_pictures_reach_tensorboard(request, package, stage):
    logs = request.getfixturevalue(f"{package}_run") / stage / "lightning_logs" / "version_0"
    assert EventAccumulator(str(logs)).Reload().Tags()["images"]


def test_a_logger_that_takes_no_pictures_gets_them_as_files(hub, tmp_path):
    logger = {"class_path": "CSVLogger", "init_args": {"save_dir": str(tmp_path / "csv")}}
    cli = build_stage(hub, "panoctrl", "demo", "joint", tmp_path, f"--trainer.logger={json.dumps(logger)}")
    cli.trainer.fit(cli.model, cli.datamodule)
    assert "From a prompt-4.png" in [path.name for path in (tmp_path / "csv").rglob("*.png")]
