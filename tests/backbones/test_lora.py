import diffusers
import pytest
import torch
from recipes import build_stage
from safetensors.torch import save_file
from torch.testing import assert_close

from panoctrl.cli import main

FLOAT32 = "--model.network.transformer.dtype=float32"
LAYER = "transformer_blocks.0.attn.to_q"


def published(folder, layer=LAYER):
    """In DiT360's layout, and of another rank than ours."""
    down, up = torch.randn(3, 32), torch.randn(32, 3)
    weights = {f"transformer.{layer}.lora_A.weight": down, f"transformer.{layer}.lora_B.weight": up}
    save_file(weights, folder / "adapter_model.safetensors")
    return up @ down


def test_training_can_start_from_a_published_lora(hub, tmp_path):
    change = published(tmp_path)
    cli = build_stage(
        hub, "panoctrl", "paper", "joint", tmp_path, FLOAT32, f"--model.network.transformer.start_lora={tmp_path}"
    )
    stock = diffusers.FluxTransformer2DModel.from_pretrained(hub / "flux/transformer").get_submodule(LAYER)
    ours, inputs = cli.model.network.denoiser.transformer.get_submodule(LAYER), torch.randn(5, 32)
    assert_close(ours(inputs), stock(inputs) + inputs @ change.T, atol=1e-4, rtol=0)
    assert ours.lora_A.default.weight.shape == (64, 32) and ours.lora_A.default.weight.requires_grad


def test_a_lora_for_another_model_is_refused(hub, tmp_path):
    published(tmp_path, "transformer_blocks.7.attn.to_q")
    with pytest.raises(ValueError, match="not a LoRA for this transformer"):
        build_stage(hub, "panoctrl", "paper", "joint", tmp_path, f"--model.network.transformer.start_lora={tmp_path}")


def test_diffusers_loads_our_lora(hub, tmp_path):
    network = build_stage(hub, "panoctrl", "paper", "joint", tmp_path, FLOAT32).model.network
    for weight in network.stage_parameters("joint"):
        weight.data.normal_(std=0.1)
    network.trained_stages = ["joint"]
    network.save(tmp_path / "model", network.stored_state())
    main(["export-lora", "--model", str(tmp_path), "--output", str(tmp_path / "lora.safetensors")])

    transformer = diffusers.FluxTransformer2DModel.from_pretrained(hub / "flux/transformer")
    scheduler = diffusers.FlowMatchEulerDiscreteScheduler()
    diffusers.FluxPipeline(scheduler, *[None] * 5, transformer).load_lora_weights(str(tmp_path / "lora.safetensors"))
    half = torch.tensor([0.5])
    inputs = (
        torch.randn(1, 6, 16),
        torch.randn(1, 2, 32),
        torch.randn(1, 16),
        half,
        torch.rand(6, 3),
        torch.zeros(2, 3),
        half,
    )
    assert_close(transformer(*inputs).sample, network.denoiser.transformer(*inputs).sample, atol=1e-5, rtol=0)


@pytest.mark.parametrize("family", ["flux", "klein", "sd3"])
def test_lora_reaches_every_projection_of_every_attention(on_family, family):
    transformer = on_family("object_uni", family, "generator.transformer.lora_rank=2").generator.transformer
    layers = {name: layer for name, layer in transformer.named_modules() if ".attn" in name and ".lora_" not in name}
    assert [name for name, layer in layers.items() if type(layer) is torch.nn.Linear and "base_layer" not in name] == []
    assert any(".attn2." in name for name in layers) == (family == "sd3")


@pytest.mark.parametrize("family", ["klein", "sd3"])
def test_every_family_can_start_from_a_published_lora(hub, on_family, tmp_path, family):
    change = published(tmp_path)
    ours = on_family("object_uni", family, f"generator.transformer.start_lora={tmp_path}").generator.transformer
    stock = diffusers.AutoModel.from_pretrained(str(hub / family / "transformer"))
    assert_close(ours.get_submodule(LAYER).weight, stock.get_submodule(LAYER).weight + change)
