"""A whole run: every stage of a recipe, then the model folder, the metrics and the report."""

import difflib
import gc
import json
import shutil
import sys
import time
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lightning.pytorch.utilities import rank_zero_only

from shared.errors import InputError
from shared.records.files import write_text
from shared.report.charts import loss_curves
from shared.report.page import Findings, write_page
from shared.training.cli import StageCLI
from shared.training.data import StageData
from shared.training.module import StageModule
from shared.training.project import Project
from shared.training.recipe import stage_configs

# A judge is trained apart: it neither starts from the model nor becomes part of it.
JUDGE_STAGE = "judge"
_CACHE = "cache"


@rank_zero_only
def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass
class Trained:
    """The stages that were trained, and why the others were skipped."""

    folders: dict[str, Path]
    data: dict[str, StageData]
    skipped: dict[str, str]

    @property
    def last(self) -> str:
        return [stage for stage in self.data if stage != JUDGE_STAGE][-1]

    def outcome(self) -> tuple[Path, StageData, Path | None]:
        """The finished model's folder, its data, and the judge's folder if one was trained."""
        judge = self.folders[JUDGE_STAGE] / "model" if JUDGE_STAGE in self.data else None
        return self.folders[self.last] / "model", self.data[self.last], judge


def train(project: Project, recipe: str, manifests: list[str], run: Path | None, overrides: list[str]) -> Path:
    """Return the run's folder. The same call on a stopped run goes on from its last checkpoint."""
    started = time.monotonic()
    run = run or Path("runs") / project.package / Path(recipe).stem
    configs = stage_configs(project.package, recipe)
    trained = train_stages(project, configs, {stage: run / stage for stage in configs}, manifests, run, overrides)
    _finish(project, run, trained, started)
    return run


def train_stages(
    project: Project,
    configs: dict[str, dict[str, Any]],
    folders: dict[str, Path],
    manifests: list[str],
    run: Path,
    overrides: list[str],
) -> Trained:
    planned, skipped = _plan(project, configs, folders, manifests, run, overrides)
    with redirect_stdout(sys.stderr):
        for number, (stage, (cli, data)) in enumerate(planned.items(), 1):
            say(f"\nStage {number}: {stage}, on {len(data.training_items)} training samples")
            if (folders[stage] / "result.json").exists():
                say("Already finished.")
                continue
            for note in data.samples.notes():
                say(note)
            _train_stage(cli, data, folders[stage])
            # Release the network before the next stage loads its own.
            del cli.model, cli.trainer
            data.trainer = None
            gc.collect()
    return Trained(folders, {stage: data for stage, (_, data) in planned.items()}, skipped)


def clear_cache(run: Path) -> None:
    """Only what `Cache` wrote: the run's folder may be one that holds other things."""
    for folder in (run / _CACHE).glob("[0-9a-f]" * 32):
        shutil.rmtree(folder)
    with suppress(OSError):
        (run / _CACHE).rmdir()


def _plan(
    project: Project,
    configs: dict[str, dict[str, Any]],
    folders: dict[str, Path],
    manifests: list[str],
    run: Path,
    overrides: list[str],
) -> tuple[dict[str, tuple[StageCLI, StageData]], dict[str, str]]:
    """Parse and check every stage before any trains. Returns the stages to train, and why the others are skipped."""
    planned, skipped = {}, {}
    previous: Path | None = None
    splits = None
    for stage, config in configs.items():
        config["trainer"]["default_root_dir"] = str(folders[stage])
        config["model"].setdefault("speed", {}).setdefault("cache_folder", str(run / _CACHE))
        if manifests:
            config["data"]["manifests"] = [str(Path(manifest).resolve()) for manifest in manifests]
        if config["data"].get("world"):
            config["data"]["world"].setdefault("folder", str(run))
        cli = StageCLI(project, ["--config", json.dumps(config), *overrides])
        if Path(cli.config.trainer.default_root_dir) != folders[stage] or cli.config.model.stage != stage:
            raise InputError(
                "train sets each stage's name and folder itself: use --run to move it, or fit for one stage"
            )
        if stage == JUDGE_STAGE:
            cli.config.model.init_from = None
        elif previous:
            cli.config.model.init_from = str(previous)  # an --model.init_from override starts the first stage only

        data = cli.build_data()
        data.splits = splits = splits or data.splits
        if reason := cli.stage_class.needless(cli.config.model):
            skipped[stage] = reason
        elif not data.training_items:
            skipped[stage] = f"no training record has {data.samples.needs}"
        else:
            _refuse_changed_config(cli, folders[stage])
            planned[stage] = cli, data
            previous = previous if stage == JUDGE_STAGE else folders[stage] / "model"
    for stage, reason in skipped.items():
        say(f"Skipping the {stage} stage: {reason}.")
    if previous is None:
        raise InputError("the data feeds none of this recipe's stages")
    return planned, skipped


def _dump(cli: StageCLI) -> str:
    config = cli.config.clone()
    config.pop("config", None)
    return cli.parser.dump(config)


def _refuse_changed_config(cli: StageCLI, folder: Path) -> None:
    if not any(folder.glob("*.ckpt")) and not (folder / "result.json").exists():
        return
    before = (folder / "config.yaml").read_text(encoding="utf-8").splitlines()
    changes = [line for line in difflib.ndiff(before, _dump(cli).splitlines()) if line[0] in "+-"]
    if changes:
        raise InputError(
            f"{folder} was trained with other settings. Choose another RUN (--run), or delete {folder.parent}.\n"
            + "\n".join(changes)
        )


def _train_stage(cli: StageCLI, data: StageData, folder: Path) -> None:
    started = time.monotonic()
    rank_zero_only(write_text)(folder / "config.yaml", _dump(cli))
    cli.build()
    module, trainer = cli.model, cli.trainer
    assert isinstance(module, StageModule)
    checkpoint = folder / "last.ckpt"
    trainer.fit(module, data, ckpt_path=checkpoint if checkpoint.exists() else None, weights_only=True)
    if len(data.val_dataloader()) and module.history["val/loss"][-1:] != [
        (trainer.global_step, module.latest.get("val/loss"))
    ]:
        trainer.validate(module, data, verbose=False)
    metrics = {"steps": trainer.global_step, **module.latest}
    if data.test_items:
        trainer.test(module, data, verbose=False)
        metrics |= module.latest
    metrics["seconds"] = round(time.monotonic() - started)
    rank_zero_only(write_text)(folder / "result.json", json.dumps({"metrics": metrics, "history": module.history}))
    trainer.strategy.barrier()


@rank_zero_only
def _finish(project: Project, run: Path, trained: Trained, started: float) -> None:
    data, skipped, last = trained.data, trained.skipped, trained.last
    clear_cache(run)
    results = {stage: json.loads((run / stage / "result.json").read_text(encoding="utf-8")) for stage in data}
    shutil.copytree(run / last / "model", run / "model", dirs_exist_ok=True)
    say("\nExamining the finished model")
    findings = project.stage(last).examine(*trained.outcome())
    metrics = {stage: result["metrics"] for stage, result in results.items()} | findings.metrics
    source = ", ".join(data[last].manifests or ["the procedural world"])
    write_text(run / "metrics.json", json.dumps({"data": source, **metrics, "skipped": skipped}, indent=2))
    histories = {stage: result["history"] for stage, result in results.items()}
    notes = [f"Trained on {source}.", *(f"The {stage} stage was skipped: {why}." for stage, why in skipped.items())]
    curves = {f"Loss of the {stage} stage": loss_curves(stage, history) for stage, history in histories.items()}
    write_page(run / "report.html", project.title, notes, Findings(metrics, findings.galleries, curves))
    say(f"Done in {(time.monotonic() - started) / 60:.1f} min. See model/, metrics.json and report.html in {run}")
