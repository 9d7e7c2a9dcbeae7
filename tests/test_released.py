"""The models of format version 1 still draw the pictures that are stored beside them."""

import numpy as np
import pytest
from PIL import Image

import object_uni.cli
import panoctrl.cli


@pytest.mark.parametrize(
    ("main", "model", "condition", "picture"),
    [
        (panoctrl.cli.main, "panoctrl", ["--layout", "layout.json"], "panorama.png"),
        (object_uni.cli.main, "object_uni", ["scene.json"], "scene.png"),
    ],
)
def test_a_released_model_draws_its_picture(real_data, tmp_path, monkeypatch, main, model, condition, picture):
    monkeypatch.chdir(real_data.parent / "released/v1")
    main(["generate", "--model", model, *condition, "--seed", "1", "--output", str(tmp_path / picture)])
    ours, stored = (np.asarray(Image.open(path), dtype=int) for path in (tmp_path / picture, picture))
    assert np.abs(ours - stored).max() <= 1
