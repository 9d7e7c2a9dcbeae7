"""Every contender of the models' benchmarks runs."""

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks import object_uni_speed, panoctrl_speed
from benchmarks.backbones import Scale
from benchmarks.bench import Bench
from benchmarks.students import Scenes, Student, trained
from shared.backbones.backbone import Backbone
from shared.backbones.family import Sizes
from shared.backbones.flow import Flow, FlowConfig
from shared.backbones.registry import TransformerConfig, family_of
from shared.training.optimizer import OptimizerConfig


class SmallBench(Bench):
    def stage(self, *arguments, **options):
        return super().stage(*arguments, "--model.network.flow.steps=2", **options)


@pytest.mark.parametrize("part", ["training", "sampling"])
@pytest.mark.parametrize("model", [panoctrl_speed, object_uni_speed], ids=["panoctrl", "object_uni"])
def test_coarse_blocks_save_operations(tmp_path, monkeypatch, model, part):
    def operations(work):
        with FlopCounterMode(display=False) as counter:
            work()
        return counter.get_total_flops()

    def count(task, ours, others, *_, **__):
        for work in ours.values():
            work()  # fills the cache
        return {name: operations(work) for name, work in (ours | others).items()}

    monkeypatch.setattr(model, "compare", count)
    monkeypatch.setattr("benchmarks.bench.tune_for_cpu", lambda: None)
    (counts,) = getattr(model, part)(SmallBench(torch.device("cpu"), Scale(8, 6, 4), tmp_path))
    coarse, whole, baseline = counts.values()
    assert 0 < coarse < whole
    assert baseline > 0


def test_a_student_meets_the_control_only_when_it_is_adapted():
    config = TransformerConfig(config={"num_layers": 1, "num_attention_heads": 1, "attention_head_dim": 16})
    demo = Backbone(family_of(config, "sd3"), config, Sizes(4, 8, 8), 8)
    scenes = Scenes(torch.randn(2, 4, 8, 8), torch.randn(2, 16, 16))
    course = OptimizerConfig(1e-2), Flow(FlowConfig(shift=2.0), demo.family), 4, 2, 0

    def follows_control(student):
        return not torch.equal(*(student(scenes.latents, torch.ones(2), sign * scenes.control) for sign in (1, -1)))

    blind = trained(Student(demo, scenes, 1, 3, blind=True), scenes, *course)
    adapted = trained(Student(demo, scenes, 1, 3, [1, 1]).adapting(blind, 2), scenes, *course)
    assert (follows_control(blind), follows_control(adapted)) == (False, True)
    assert torch.equal(adapted.transformer.proj_out.weight, blind.transformer.proj_out.weight)
    assert adapted.coarse.spread[-1].weight.any()
