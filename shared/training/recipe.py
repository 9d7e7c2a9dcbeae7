"""Reading a recipe into one configuration for each of its stages."""

from pathlib import Path
from typing import Any, cast

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from shared.errors import InputError
from shared.records.files import read_text

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the configs inside the package; a checkout has them beside it.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def load_yaml(path: Path) -> DictConfig:
    try:
        settings = OmegaConf.create(read_text(path))
    except (yaml.YAMLError, OmegaConfBaseException) as error:
        raise InputError(f"{path}: invalid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(settings, DictConfig):
        raise InputError(f"{path}: expected keys and values, not a list")
    return settings


def _load_recipe(package: str, recipe: str) -> DictConfig:
    folder = CONFIGS / package / "recipes"
    path = Path(recipe) if recipe.endswith((".yaml", ".yml")) else folder / f"{recipe}.yaml"
    if not path.is_file():
        names = ", ".join(sorted(known.stem for known in folder.glob("*.yaml")))
        raise InputError(f"no recipe {recipe}: choose one of {names}, or give a YAML file")
    settings = load_yaml(path)
    if unknown := set(settings) - {"extends", "all_stages", "stages"}:
        raise InputError(f"{path}: unknown key {unknown.pop()!s}; a recipe has extends, all_stages and stages")
    parent = settings.pop("extends", None)
    return cast(DictConfig, OmegaConf.merge(_load_recipe(package, parent), settings)) if parent else settings


def stage_configs(package: str, recipe: str, *amendments: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """In order of training. Later layers win: base, package, stage, the recipe's `all_stages`, its own stage.

    An amendment maps stages to further changes, or to None to leave them out.
    """
    settings = _load_recipe(package, recipe)
    configs: dict[str, Any] = {}
    for stage, changes in settings.get("stages", {}).items():
        stage_file = CONFIGS / package / "stages" / f"{stage}.yaml"
        if not stage_file.is_file():
            raise InputError(f"recipe {recipe}: {package} has no stage {stage}")
        layers = [changes, *(amendment.get(stage, {}) for amendment in amendments)]
        if None not in layers:
            files = [
                OmegaConf.load(path) for path in (CONFIGS / "base.yaml", CONFIGS / package / "base.yaml", stage_file)
            ]
            configs[stage] = OmegaConf.to_container(OmegaConf.merge(*files, settings.get("all_stages", {}), *layers))
    return configs
