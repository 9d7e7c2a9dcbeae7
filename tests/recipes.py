"""The shipped recipes, shrunk onto the stand-in models."""

import json

from object_uni.project import PROJECT as OBJECT_UNI
from panoctrl.project import PROJECT as PANOCTRL
from shared.training.cli import StageCLI
from shared.training.recipe import stage_configs

PROJECTS = {"object_uni": OBJECT_UNI, "panoctrl": PANOCTRL}
# Enough for a gradient to pass the layers that start at zero.
STEPS = 4


def _networks(hub):
    flux, sd3 = ({"pretrained": str(hub / name)} for name in ("flux", "sd3"))
    parser = {"width": 16, "heads": 2, "encoder_layers": 1, "decoder_layers": 1, "dropout": 0.0}
    panoctrl = {"height": 32, "parser": parser, "control": {"width": 16, "heads": 2, "blocks": [0, 1], "cells": 2}}
    anchor = {
        "encoder": {"pretrained": str(hub / "dinov2")},
        "crop": {"side_px": 28},
        "grid": 2,
        "cell_width": 8,
        "width": 16,
    }
    object_uni = {"image_px": 32, "anchor": anchor | {"dropout": 0.0, "tuned_blocks": 0}}
    connector = {"query_scales": [1, 2], "connector_width": 32, "connector_layers": 1}

    def paper(language):
        return object_uni | {
            "language": {"pretrained": str(hub / language), "image_px": 64},
            "autoencoder": sd3,
            "generator": connector | {"transformer": sd3},
            "flow": sd3 | {"steps": 2},
        }

    return {
        ("panoctrl", "demo"): panoctrl
        | {"text": {"t5": {"pretrained": str(hub / "t5")}, "max_tokens": 1024}, "flow": {"steps": 2}},
        ("panoctrl", "small"): panoctrl
        | {"text": {"t5": {"pretrained": str(hub / "t5")}, "max_tokens": 1024}, "flow": {"steps": 2}},
        ("panoctrl", "paper"): panoctrl
        | {
            "text": {"t5": flux, "clip": flux, "max_tokens": 640, "pad_to": 512},
            "autoencoder": flux,
            "transformer": flux,
            "flow": flux | {"steps": 2},
        },
        ("object_uni", "demo"): object_uni | {"flow": {"steps": 2}},
        ("object_uni", "small"): object_uni | {"language": {"pretrained": str(hub / "smolvlm"), "image_px": 64}},
        ("object_uni", "paper"): paper("qwen-moe"),
        ("object_uni", "paper-one-gpu"): paper("qwen"),
    }


def write_recipe(hub, package, recipe, world=True):
    """Returns the arguments of `train`. The world is drawn once, beside the models."""
    data = {"num_workers": 0}
    if world:
        data["world"] = {"folder": str(hub / f"world-{package}"), "height": 32, "train": 12, "val": 4, "test": 6}
    settings = {"model": {"network": _networks(hub)[package, recipe]}, "data": data}
    settings["model"]["speed"] = {"compile": False}
    path = hub / f"{package}-{recipe}-{world}.yaml"
    path.write_text(json.dumps({"extends": recipe, "all_stages": settings}))
    return ["--recipe", str(path)]


def overrides(package, steps=STEPS):
    flags = [f"--trainer.max_steps={steps}", "--data.batch_size=4", "--trainer.val_check_interval=1.0"]
    flags += ["--trainer.accelerator=cpu", "--trainer.precision=32-true"]
    return flags + ["--data.prompts=40"] * (package == "panoctrl")


def build_stage(hub, package, recipe, stage, folder, *flags):
    """A stage's CLI, with `model`, `datamodule` and `trainer` ready."""
    project = PROJECTS[package]
    config = stage_configs(package, write_recipe(hub, package, recipe)[1])[stage]
    config["trainer"]["default_root_dir"] = str(folder)
    cli = StageCLI(project, ["--config", json.dumps(config), *overrides(package), *flags])
    cli.build()
    return cli


def first_batch(cli):
    cli.datamodule.trainer = cli.trainer
    return next(iter(cli.datamodule.train_dataloader()))
