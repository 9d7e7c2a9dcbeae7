"""The paper recipes at their real size, on fake tensors."""

import re

import pytest

from benchmarks.full_size import STAGES, dry_run

# In billions: FLUX.1 with T5-XXL's encoder and CLIP-L; klein with 27 of Qwen3-4B's 36 layers; SD3.5-medium with T5 and
# two CLIPs. Object-Uni adds Qwen3-VL and DINOv2-L.
PUBLISHED_SIZE = {
    ("panoctrl", "paper"): 16.9,
    ("panoctrl", "paper-24gb"): 16.9,
    ("panoctrl", "klein"): 7.1,
    ("object_uni", "paper"): 39.4,
    ("object_uni", "paper-one-gpu"): 12.8,
    ("object_uni", "klein"): 12.0,
}
DEAD_ENDS = r"transformer_blocks\.23\.attn\.(add_q_proj|norm_added_q)"


@pytest.mark.paper
@pytest.mark.parametrize(("package", "recipe", "stage"), STAGES)
def test_every_trained_weight_gets_a_gradient_and_the_step_fits(hub, package, recipe, stage):
    size = dry_run(package, recipe, stage, hub / "full-size")
    assert [name for name in size.without_gradient if not re.search(DEAD_ENDS, name)] == []
    assert size.parameters / 1e9 == pytest.approx(PUBLISHED_SIZE[package, recipe], rel=0.03)
    held_bytes = size.sharded_bytes if recipe == "paper" else size.whole_bytes
    assert (held_bytes + size.step_bytes) / 2**30 < (22 if recipe in ("paper-24gb", "klein") else 76)
