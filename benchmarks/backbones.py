"""The paper recipes' backbones with random weights, at full size or in proportion, with nothing downloaded."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

import diffusers
import torch
import transformers as hf
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from object_uni.networks.families import Qwen3VL
from shared.training.cli import StageCLI
from shared.training.recipe import stage_configs

FLUX, SD3 = "black-forest-labs/FLUX.1-dev", "stabilityai/stable-diffusion-3.5-medium"
KLEIN = "black-forest-labs/FLUX.2-klein-base-4B"
QWEN_MOE, QWEN_DENSE = "Qwen/Qwen3-VL-30B-A3B-Instruct", "Qwen/Qwen3-VL-4B-Instruct"
DINOV2 = "facebook/dinov2-with-registers-large"


@dataclass(frozen=True)
class Scale:
    """Widths, depths and pictures' sides are divided by these. Convolutions are narrowed to keep their share."""

    narrower: int = 1
    shallower: int = 1
    smaller: int = 1

    def wide(self, width: int) -> int:
        return max(width // self.narrower, 1)

    def tokens(self, count: int) -> int:
        """Of text, so that it keeps its share beside the picture."""
        return count // self.smaller**2

    def deep(self, layers: int) -> int:
        return max(round(layers / self.shallower), 1)


FULL_SIZE = Scale()


def _vae(scale: Scale, model_class: Any, **settings: Any) -> Any:
    channels = [8 * max(round(width / scale.narrower / scale.shallower**0.5 / 8), 1) for width in (128, 256, 512, 512)]
    return model_class(
        down_block_types=["DownEncoderBlock2D"] * 4,
        up_block_types=["UpDecoderBlock2D"] * 4,
        block_out_channels=channels,
        norm_num_groups=32 if scale == FULL_SIZE else 8,
        layers_per_block=2,
        **settings,
    )


def _kl(scale: Scale, scaling: float, shift: float) -> Any:
    plain = {"latent_channels": 16, "use_quant_conv": False, "use_post_quant_conv": False}
    return _vae(scale, diffusers.AutoencoderKL, **plain, scaling_factor=scaling, shift_factor=shift)


def _clip(scale: Scale, width: int, layers: int) -> Any:
    sizes = _encoder(scale, width, layers)
    inner = sizes["hidden_size"]
    return hf.CLIPTextConfig(**sizes, intermediate_size=4 * inner, projection_dim=inner, eos_token_id=1)


def _encoder(scale: Scale, width: int, layers: int) -> dict[str, int]:
    heads = scale.wide(width // 64)
    return {"hidden_size": 64 * heads, "num_attention_heads": heads, "num_hidden_layers": scale.deep(layers)}


def _qwen(scale: Scale, experts: bool) -> Any:
    width, layers, inner, groups = (2048, 48, 6144, 4) if experts else (2560, 36, 9728, 8)
    text = {
        "vocab_size": scale.wide(151936),
        "hidden_size": scale.wide(width),
        "intermediate_size": scale.wide(inner),
        "num_hidden_layers": scale.deep(layers),
        "num_attention_heads": scale.wide(32),
        "num_key_value_heads": scale.wide(groups),
        "head_dim": 128,
        "rope_parameters": {"rope_type": "default", "rope_theta": 5e6, "mrope_section": [24, 20, 20]},
    }
    if experts:
        text |= {"num_experts": 128, "num_experts_per_tok": 8, "moe_intermediate_size": scale.wide(768)}
    seen, depth, hidden, taps = (1152, 27, 4304, (8, 16, 24)) if experts else (1024, 24, 4096, (5, 11, 17))
    vision = {
        "hidden_size": scale.wide(seen),
        "intermediate_size": scale.wide(hidden),
        "num_heads": scale.wide(16),
        "depth": scale.deep(depth),
        "out_hidden_size": scale.wide(width),
        "deepstack_visual_indexes": sorted({tap * scale.deep(depth) // depth for tap in taps}),
    }
    kind = "Qwen3VLMoe" if experts else "Qwen3VL"
    config = getattr(hf, f"{kind}Config")(text_config=text, vision_config=vision, tie_word_embeddings=not experts)
    return getattr(hf, f"{kind}ForConditionalGeneration")(config)


def _builders(scale: Scale) -> dict[tuple[str, str], Callable[[], Any]]:
    t5 = hf.T5Config(
        d_model=scale.wide(4096),
        d_ff=scale.wide(10240),
        num_heads=scale.wide(64),
        num_layers=scale.deep(24),
        feed_forward_proj="gated-gelu",
    )
    clip, clip_g = _clip(scale, 768, 12), _clip(scale, 1280, 32)
    qwen3 = hf.Qwen3Config(
        vocab_size=scale.wide(151936),
        hidden_size=scale.wide(2560),
        intermediate_size=scale.wide(9728),
        num_hidden_layers=36,
        num_attention_heads=scale.wide(32),
        num_key_value_heads=scale.wide(8),
    )
    dinov2 = hf.Dinov2WithRegistersConfig(**_encoder(scale, 1024, 24), image_size=518, patch_size=14)
    return {
        (FLUX, "text_encoder_2"): lambda: hf.T5EncoderModel(t5),
        (FLUX, "text_encoder"): lambda: hf.CLIPTextModel(clip),
        (FLUX, "vae"): lambda: _kl(scale, 0.3611, 0.1159),
        (FLUX, "transformer"): lambda: diffusers.FluxTransformer2DModel(
            num_layers=scale.deep(19),
            num_single_layers=scale.deep(38),
            num_attention_heads=scale.wide(24),
            joint_attention_dim=t5.d_model,
            pooled_projection_dim=clip.hidden_size,
            guidance_embeds=True,
        ),
        (SD3, "text_encoder"): lambda: hf.CLIPTextModelWithProjection(clip),
        (SD3, "text_encoder_2"): lambda: hf.CLIPTextModelWithProjection(clip_g),
        (SD3, "text_encoder_3"): lambda: hf.T5EncoderModel(t5),
        (SD3, "vae"): lambda: _kl(scale, 1.5305, 0.0609),
        (SD3, "transformer"): lambda: diffusers.SD3Transformer2DModel(
            num_layers=scale.deep(24),
            num_attention_heads=scale.wide(24),
            caption_projection_dim=64 * scale.wide(24),
            joint_attention_dim=scale.wide(4096),
            pooled_projection_dim=clip.hidden_size + clip_g.hidden_size,
            pos_embed_max_size=384,
            dual_attention_layers=tuple(range(scale.deep(13))),
            qk_norm="rms_norm",
        ),
        (KLEIN, "text_encoder"): lambda: hf.Qwen3Model(qwen3),
        (KLEIN, "vae"): lambda: _vae(scale, diffusers.AutoencoderKLFlux2),
        (KLEIN, "transformer"): lambda: diffusers.Flux2Transformer2DModel(
            num_layers=scale.deep(5),
            num_single_layers=scale.deep(20),
            num_attention_heads=scale.wide(24),
            joint_attention_dim=3 * qwen3.hidden_size,
            guidance_embeds=False,
        ),
        (QWEN_MOE, ""): lambda: _qwen(scale, experts=True),
        (QWEN_DENSE, ""): lambda: _qwen(scale, experts=False),
        (DINOV2, ""): lambda: hf.Dinov2WithRegistersModel(dinov2),
    }


def _tokenizer(name: str, subfolder: str = "", **_: Any) -> Any:
    """A token for each word or mark, which gives sequences of about their real length."""
    words = ["<pad>", "</s>", "<unk>"]
    backend = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    if name != KLEIN:
        backend.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    backend.add_special_tokens(Qwen3VL().marks)
    special = dict(zip(("pad_token", "eos_token", "unk_token"), words, strict=True))
    chat = "<|im_start|>user {{ messages[0].content }}<|im_end|><|im_start|>assistant <think></think>"
    return hf.PreTrainedTokenizerFast(tokenizer_object=backend, model_max_length=77, chat_template=chat, **special)


def _stored_config(name: str, subfolder: str) -> dict[str, str]:
    transformers = {FLUX: "FluxTransformer2DModel", SD3: "SD3Transformer2DModel", KLEIN: "Flux2Transformer2DModel"}
    vae = "AutoencoderKLFlux2" if name == KLEIN else "AutoencoderKL"
    return {"_class_name": vae if subfolder == "vae" else transformers[name]}


@contextmanager
def random_backbones(scale: Scale, place: AbstractContextManager) -> Iterator[None]:
    """`from_pretrained` then builds each model inside `place`: a device, or a fake-tensor mode."""
    builders = _builders(scale)

    def model(name: str, subfolder: str = "", dtype: torch.dtype = torch.float32) -> Any:
        torch.set_default_dtype(dtype)
        try:
            with place:
                return builders[name, subfolder]().eval()
        finally:
            torch.set_default_dtype(torch.float32)

    def scheduler(name: str, subfolder: str) -> Any:
        return diffusers.FlowMatchEulerDiscreteScheduler(shift=3.0, use_dynamic_shifting=name != SD3)

    loaders: dict[Any, Any] = {hf.AutoTokenizer: _tokenizer, diffusers.FlowMatchEulerDiscreteScheduler: scheduler}
    for loader in (hf.PreTrainedModel, hf.AutoModel, hf.AutoModelForImageTextToText, diffusers.ModelMixin):
        loaders[loader] = model
    with ExitStack() as patches:
        for loader, replacement in loaders.items():
            patches.enter_context(patch.object(loader, "from_pretrained", staticmethod(replacement)))
        patches.enter_context(patch.object(diffusers.AutoModel, "load_config", staticmethod(_stored_config)))
        yield


def paper_stage(
    package: str, recipe: str, stage: str, folder: Path, *flags: str, training: bool = True
) -> tuple[Any, Any]:
    """A stage's LightningModule, ready for a step if `training`, and its first batch of the world, enlarged."""
    project, config = import_module(f"{package}.project").PROJECT, stage_configs(package, recipe)[stage]
    config["trainer"] |= {"default_root_dir": str(folder), "max_steps": 2, "precision": "bf16-mixed"}
    config["data"] |= {"world": {"folder": str(folder / package), "train": 16, "val": 1, "test": 1}, "num_workers": 0}
    cli = StageCLI(project, ["--config", json.dumps(config), *flags])
    cli.build()
    module: Any = cli.model
    module.trainer = cli.datamodule.trainer = cli.trainer
    if training:
        module.setup("fit")
        module.configure_model()
    return module, next(iter(cli.datamodule.train_dataloader()))
