"""The paper recipes at their real size, on fake tensors."""

import re

import pytest

from benchmarks.full_size import STAGES, dry_run

# In billions: FLUX, T5-XXL's encoder and CLIP-L; or Qwen3-VL, SD3.5-medium and DINOv2-L.
PUBLISHED_SIZE = {("panoctrl", "paper"): 16.9, ("panoctrl", "paper-24gb"): 16.9, ("object_uni", "paper"): 33.8}
PUBLISHED_SIZE["object_uni", "paper-one-gpu"] = 7.2
DEAD_ENDS = r"transformer_blocks\.23\.attn\.(add_q_proj|norm_added_q)"


@pytest.mark.parametrize(("package", "recipe", "stage"), STAGES)
def test_every_trained_weight_gets_a_gradient_and_the_step_fits(hub, package, recipe, stage):
    size = dry_run(package, recipe, stage, hub / "full-size")
    assert [name for name in size.without_gradient if not re.search(DEAD_ENDS, name)] == []
    assert size.parameters / 1e9 == pytest.approx(PUBLISHED_SIZE[package, recipe], rel=0.03)
    held_bytes = size.sharded_bytes if recipe == "paper" else size.whole_bytes
    assert (held_bytes + size.step_bytes) / 2**30 < (22 if recipe == "paper-24gb" else 76)
