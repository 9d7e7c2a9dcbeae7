"""Caching, recomputing, compiling and compact weights: each must leave the result alone."""

import pytest
import torch
from recipes import build_stage, first_batch
from torch import nn
from torch.testing import assert_close

from object_uni.networks.language_model import LanguageConfig, LanguageModel
from shared.errors import InputError
from shared.networks.compact import CompactLinear, make_compact
from shared.storage.cache import Cache

CPU = torch.device("cpu")
FLUX, SD3, LANGUAGE = (f"--model.network.{part}" for part in ("transformer", "generator.transformer", "language"))


class Encoder(nn.Linear):
    def __init__(self):
        torch.manual_seed(0)
        super().__init__(2, 2)
        self.requires_grad_(False)
        self.seen = 0

    def encode(self, rows):
        self.seen += len(rows)
        return self(rows)

    def remembered(self, folder, rows, *settings, budget_gib=1):
        return torch.stack(Cache(str(folder), budget_gib)(self.encode, rows, CPU, self, *settings))


def test_what_one_rank_has_encoded_no_other_encodes(tmp_path):
    first, second, rows = Encoder(), Encoder(), torch.rand(3, 2)
    first.remembered(tmp_path, rows[[0, 1, 1]])
    assert_close(second.remembered(tmp_path, rows), second(rows))
    assert (first.seen, second.seen) == (2, 1)


def test_other_weights_settings_or_precision_never_meet_a_stale_entry(tmp_path):
    encoder, rows = Encoder(), torch.rand(1, 2)
    encoder.remembered(tmp_path, rows)
    encoder.remembered(tmp_path, rows, "another crop")
    with torch.autocast("cpu"):
        encoder.remembered(tmp_path, rows)
    encoder.weight[0, 0] += 1e-3
    assert torch.equal(encoder.remembered(tmp_path, rows), encoder(rows))
    assert encoder.seen == 4


def test_a_torn_entry_is_made_again_and_a_full_cache_stops_growing(tmp_path):
    encoder, rows = Encoder(), torch.rand(9, 2)
    encoder.remembered(tmp_path, rows, budget_gib=100 / 2**30)
    entries = list(tmp_path.glob("*/*/*"))
    assert len(entries) == 2
    entries[0].write_bytes(b"")
    assert_close(encoder.remembered(tmp_path, rows), encoder(rows))


def gradients(hub, folder, package, stage, *flags, recipe="paper"):
    """In float32, with no branch left at zero."""
    within = "" if package == "panoctrl" else "generator."
    parts = [f"{within}{part}" for part in ("text.t5", "text.clip", "text.language_model", "transformer")]
    in_float32 = [f"--model.network.{part}.dtype=float32" for part in parts + ["language"] * bool(within)]
    cli = build_stage(hub, package, recipe, stage, folder, *in_float32, *flags)
    torch.manual_seed(0)
    trained = {name: weight for name, weight in cli.model.named_parameters() if weight.requires_grad}
    for weight in trained.values():
        weight.data.normal_(std=0.1)
    kept = []
    with torch.autograd.graph.saved_tensors_hooks(lambda it: kept.append(it.numel()) or it, lambda it: it):
        cli.model.scores(first_batch(cli))["loss"].backward()
    return {name: weight.grad for name, weight in trained.items() if weight.grad is not None}, sum(kept)


@pytest.mark.parametrize(
    ("package", "recipe", "stage", "backbone"),
    [
        ("panoctrl", "paper", "joint", FLUX),
        ("panoctrl", "klein", "joint", FLUX),
        ("object_uni", "paper", "novel_views", SD3),
        ("object_uni", "paper", "understanding", LANGUAGE),
    ],
)
def test_checkpointing_keeps_less_and_gives_the_same_gradients(hub, tmp_path, package, recipe, stage, backbone):
    (plain, plain_kept), (ours, kept) = (
        gradients(hub, tmp_path, package, stage, f"{backbone}.gradient_checkpointing={on}", recipe=recipe)
        for on in ("false", "true")
    )
    assert_close(ours, plain)
    assert kept < plain_kept


def test_auto_checkpointing_starts_when_memory_is_short(hub, tmp_path, monkeypatch):
    kept = []
    for short in (False, True):
        monkeypatch.setattr("shared.backbones.blocks.short_of_memory", lambda _, short=short: short)
        kept.append(gradients(hub, tmp_path, "panoctrl", "joint")[1])
    assert kept[1] < kept[0]


@pytest.mark.parametrize(("package", "stage"), [("panoctrl", "joint"), ("object_uni", "generation")])
def test_blocks_compile_whole_and_give_the_same_gradients(hub, tmp_path, monkeypatch, package, stage):
    compile_with_inductor = torch.compile
    monkeypatch.setattr(
        "torch.compile", lambda *a, **k: compile_with_inductor(*a, **k, backend="aot_eager", fullgraph=True)
    )
    plain, compiled = (
        gradients(hub, tmp_path, package, stage, f"--model.speed.compile={on}")[0] for on in (False, True)
    )
    assert_close({name: compiled[name] for name in plain}, plain, atol=1e-5, rtol=1e-4)


def test_offloading_changes_nothing_and_int8_little(hub, tmp_path):
    plain, offloaded, int8 = (
        gradients(hub, tmp_path, "panoctrl", "joint", *flags)[0]
        for flags in ([], [f"{FLUX}.offload=true", "--model.network.text.t5.offload=true"], [f"{FLUX}.int8=true"])
    )
    assert_close(offloaded, plain, atol=1e-5, rtol=1e-4)
    lora = [torch.cat([side[name].flatten() for name in plain if ".lora_" in name]) for side in (plain, int8)]
    assert 0 < (lora[0] - lora[1]).norm() < 0.03 * lora[0].norm()


def test_lora_int8_and_offloading_reach_the_fused_experts(hub):
    def run(**storage):
        torch.manual_seed(0)
        language = LanguageModel(LanguageConfig(str(hub / "qwen-moe"), image_px=64, lora_rank=4, **storage), [])
        adapters = {name: weight for name, weight in language.named_parameters() if ".lora_" in name}
        for weight in adapters.values():
            weight.data.normal_(std=0.02)
        kept = []
        with torch.autograd.graph.saved_tensors_hooks(lambda it: kept.append(it.shape) or it, lambda it: it):
            hidden = language(language.tokenize([[" a red sofa on my left"]], CPU), {})
        (hidden * torch.randn_like(hidden)).sum().backward()
        stacks = [it for it in [*language.parameters(), *language.buffers()] if it.ndim == 3 and it.shape[-1] > 1]
        of_experts = torch.cat([weight.grad.flatten() for name, weight in adapters.items() if ".experts." in name])
        return list(adapters), of_experts, {it.dtype for it in stacks}, (4, 32, 32) in kept

    (names, plain, *held), offloaded, int8 = run(), run(offload=True), run(int8=True)
    assert plain.norm() > 0 and names == offloaded[0] == int8[0]
    assert_close(offloaded[1], plain)
    assert 0 < (int8[1] - plain).norm() < 0.05 * plain.norm()
    # What moves to the device with the model, and whether a step keeps a widened stack.
    assert [held, list(offloaded[2:]), list(int8[2:])] == [
        [{torch.float32}, True],
        [set(), False],
        [{torch.int8}, False],
    ]


def test_offloaded_matrices_stay_on_the_host_when_the_model_moves():
    model = nn.Sequential(nn.Linear(4, 8), nn.LayerNorm(8))
    make_compact(model, int8=True, offload=True)
    result = model.to("meta")(torch.zeros(2, 4, device="meta"))
    assert isinstance(model[0], CompactLinear) and result.is_meta
    assert (model[0].weight.device, model[0].weight.dtype) == (CPU, torch.int8)


def test_weights_that_train_cannot_be_compact(hub, tmp_path):
    with pytest.raises((InputError, ValueError), match="need a lora_rank"):
        build_stage(hub, "object_uni", "paper", "generation", tmp_path, f"{SD3}.int8=true")
