"""The shipped recipes, shrunk onto the stand-in models."""

import hashlib
import json

from omegaconf import OmegaConf
from pydantic import TypeAdapter

from object_uni.networks.model import ObjectUni
from object_uni.project import PROJECT as OBJECT_UNI
from panoctrl.networks.model import PanoCtrl
from panoctrl.project import PROJECT as PANOCTRL
from shared.training.cli import StageCLI
from shared.training.recipe import stage_configs

PROJECTS = {"object_uni": OBJECT_UNI, "panoctrl": PANOCTRL}
# Enough for a gradient to pass the layers that start at zero.
STEPS = 4


def _networks(hub, as_shipped):
    dropout = {} if as_shipped else {"dropout": 0.0}
    flux, sd3, klein = ({"pretrained": str(hub / name)} for name in ("flux", "sd3", "klein"))
    parser = {"width": 16, "heads": 2, "encoder_layers": 1, "decoder_layers": 1} | dropout
    panoctrl = {"height": 32, "parser": parser, "control": {"width": 16, "heads": 2, "blocks": [0, 1], "cells": 2}}
    anchor = {
        "encoder": {"pretrained": str(hub / "dinov2")},
        "blocks": None,
        "crop": {"side_px": 28},
        "grid": 2,
        "cell_width": 8,
        "width": 16,
    }
    object_uni = {"image_px": 32, "anchor": anchor | dropout}
    connector = {"query_scales": [1, 2], "connector_width": 32, "connector_layers": 1}

    def pictures(language, backbone):
        return object_uni | {
            "language": {"pretrained": str(hub / language), "image_px": 64},
            "autoencoder": backbone,
            "generator": connector | {"transformer": backbone, "text": {"max_tokens": 64}},
            "flow": backbone | {"steps": 3},
        }

    def panoramas(backbone, **encoders):
        # The stand-ins' tokens are letters, so the prompts of a batch fall into several multiples of `pad_to`.
        text = encoders | {"max_tokens": 2048}
        return panoctrl | {
            "text": text,
            "autoencoder": backbone,
            "transformer": backbone,
            "flow": backbone | {"steps": 3},
        }

    return {
        ("panoctrl", "demo"): panoctrl
        | {"text": {"t5": {"pretrained": str(hub / "t5")}, "max_tokens": 1024}, "flow": {"steps": 2}},
        ("panoctrl", "small"): panoctrl
        | {"text": {"t5": {"pretrained": str(hub / "t5")}, "max_tokens": 1024}, "flow": {"steps": 2}},
        ("panoctrl", "paper"): panoramas(flux, t5=flux, clip=flux),
        ("panoctrl", "paper-exact"): panoramas(flux, t5=flux, clip=flux),
        ("panoctrl", "paper-24gb"): panoramas(flux, t5=flux, clip=flux),
        ("panoctrl", "klein"): panoramas(klein),
        ("object_uni", "demo"): object_uni | {"flow": {"steps": 2}},
        ("object_uni", "small"): object_uni
        | {
            "language": {"pretrained": str(hub / "smolvlm"), "lora_rank": 8},
            "anchor": anchor | dropout | {"earlier_blocks": [1]},
        },
        ("object_uni", "paper"): pictures("qwen-moe", sd3),
        ("object_uni", "paper-exact"): pictures("qwen-moe", sd3),
        ("object_uni", "paper-one-gpu"): pictures("qwen", sd3),
        ("object_uni", "klein"): pictures("qwen", klein),
    }


def write_recipe(hub, package, recipe, world=True, as_shipped=False):
    """Returns the arguments of `train`. The world is drawn once, beside the models.

    Unless `as_shipped`, nothing is compiled, and there is neither dropout nor a loader process.
    """
    data = {} if as_shipped else {"num_workers": 0}
    if world:
        data["world"] = {"folder": str(hub / f"world-{package}"), "height": 32, "train": 12, "val": 4, "test": 6}
    settings = {"model": {"network": _networks(hub, as_shipped)[package, recipe]}, "data": data}
    if not as_shipped:
        settings["model"]["speed"] = {"compile": False}
    path = hub / f"{package}-{recipe}-{world}-{as_shipped}.yaml"
    path.write_text(json.dumps({"extends": recipe, "all_stages": settings}))
    return ["--recipe", str(path)]


def only(hub, package, *stages, recipe="demo", **changes):
    """The arguments of `train` for some of a recipe's stages, with nothing logged. `changes` are by stage."""
    whole = write_recipe(hub, package, recipe)[1]
    names = (module.stage for module in PROJECTS[package].stages)
    kept = {stage: changes.get(stage, {}) if stage in stages else None for stage in names}
    text = json.dumps({"extends": whole, "stages": kept})
    path = hub / f"only-{hashlib.sha256(text.encode()).hexdigest()[:8]}.yaml"
    path.write_text(text)
    return ["train", "--recipe", str(path), *overrides(package), "--trainer.logger=false"]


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


def build_network(hub, package, recipe, *changes):
    """The whole network, untrained, for inference. `changes` are settings such as `transformer.wrap=false`."""
    *_, last = stage_configs(package, write_recipe(hub, package, recipe)[1]).values()
    settings = OmegaConf.merge(last["model"]["network"], OmegaConf.from_dotlist(list(changes)))
    network_class = {"object_uni": ObjectUni, "panoctrl": PanoCtrl}[package]
    config = TypeAdapter(network_class.config_class).validate_python(OmegaConf.to_container(settings))
    network = network_class(config, {"categories": ["car", "object", "sofa"], "pieces": []})
    network.trained_stages = list(network.stages)
    return network.eval()


def first_batch(cli):
    cli.datamodule.trainer = cli.trainer
    return next(iter(cli.datamodule.train_dataloader()))
