"""Untrained, our forward passes are the stock ones."""

import diffusers
import pytest
import torch
import transformers as hf
from recipes import build_stage
from torch.testing import assert_close

from object_uni.layout import framed, layouts_of
from object_uni.networks.language_model import LanguageConfig, LanguageModel
from object_uni.networks.model import Condition
from object_uni.networks.reader import Prompt
from object_uni.networks.tokens import Slot
from object_uni.records import SceneRecord
from panoctrl.pipeline import PanoCtrlPipeline
from panoctrl.records import PanoRecord
from shared.backbones.flow import seeded_noise
from shared.records.images import to_signed
from shared.storage.cache import Cache

CPU = torch.device("cpu")


def test_untrained_panoctrl_is_the_stock_flux_pipeline(hub, tmp_path):
    parts = ("text.t5", "text.clip", "transformer")
    flags = [f"--model.network.{part}.dtype=float32" for part in parts] + ["--model.network.transformer.wrap=false"]
    network = build_stage(hub, "panoctrl", "paper", "joint", tmp_path, *flags).model.network.eval()
    network.autoencoder.margin = 0
    network.trained_stages = ["joint"]
    pipeline = PanoCtrlPipeline(network)
    layout = PanoRecord(objects=[{"category": "sofa", "bfov": {"lon": -90, "lat": -10, "width": 50, "height": 30}}])
    ours = pipeline._sample([layout], [5], 32, 3, None)

    flux = hub / "flux"
    stock = diffusers.FluxPipeline(
        diffusers.FlowMatchEulerDiscreteScheduler.from_pretrained(flux / "scheduler"),
        diffusers.AutoencoderKL.from_pretrained(flux / "vae"),
        hf.CLIPTextModel.from_pretrained(flux / "text_encoder"),
        hf.AutoTokenizer.from_pretrained(flux / "tokenizer"),
        hf.T5EncoderModel.from_pretrained(flux / "text_encoder_2"),
        hf.AutoTokenizer.from_pretrained(flux / "tokenizer_2"),
        diffusers.FluxTransformer2DModel.from_pretrained(flux / "transformer"),
    )
    noise = stock._pack_latents(seeded_noise((4, 8, 16), [5], CPU), 1, 4, 8, 16)
    theirs = stock(
        "a sofa on my left", height=32, width=64, num_inference_steps=3, latents=noise, output_type="pt"
    ).images
    assert_close((ours / 2 + 0.5).clamp(0, 1), theirs, atol=1e-4, rtol=0)


@torch.no_grad()
def test_the_untrained_generator_is_the_stock_sd3_under_its_scheduler(hub, tmp_path):
    network = build_stage(
        hub, "object_uni", "paper", "generation", tmp_path, "--model.network.language.dtype=float32"
    ).model.network.eval()
    thing = {"category": "car", "box": [90, 200, 400, 350], "orientation": {"azimuth": 30, "polar": 80, "rotation": 0}}
    (layout,) = layouts_of([framed(SceneRecord(objects=[thing]))])
    conditions = network.encode([Condition(Prompt("a red car", layout=layout))], Cache())
    noise = seeded_noise((4, 8, 8), [1], CPU)
    ours = network.flow.sample(
        lambda x, sigma, keep: network.generator(x, sigma, conditions, torch.tensor([keep])), noise, 4, 1
    )

    sd3 = diffusers.SD3Transformer2DModel.from_pretrained(hub / "sd3/transformer")
    scheduler = diffusers.FlowMatchEulerDiscreteScheduler.from_pretrained(hub / "sd3/scheduler")
    scheduler.set_timesteps(4)
    theirs = noise
    for time in scheduler.timesteps:
        theirs = scheduler.step(
            sd3(theirs, conditions.context, conditions.pooled, time[None]).sample, time, theirs
        ).prev_sample
    assert_close(ours, theirs, atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", ["qwen", "qwen-moe", "smolvlm"])
@torch.no_grad()
def test_the_language_model_without_anchors_gives_the_stock_logits(hub, name):
    language = LanguageModel(LanguageConfig(str(hub / name), image_px=64), [])
    pixels = torch.randint(1, 256, (1, 3, 64, 64), dtype=torch.uint8)
    tokens = language.tokenize([[*language.family.user, *language.image_row(), " a red sofa"]], CPU)
    ours = language.logits(language(tokens, {}, language.see(pixels, Cache())))

    stock = hf.AutoModelForImageTextToText.from_pretrained(hub / name)
    is_image = tokens.slots == Slot.IMAGE
    if name == "smolvlm":
        inputs = {"pixel_values": to_signed(pixels)[None]}
    else:
        processor = hf.Qwen2VLImageProcessor(
            patch_size=16,
            image_mean=[0.5] * 3,
            image_std=[0.5] * 3,
            size={"shortest_edge": 64**2, "longest_edge": 64**2},
        )
        inputs = {**processor(pixels[0], return_tensors="pt"), "mm_token_type_ids": is_image.long()}
    theirs = stock(input_ids=tokens.ids.masked_fill(is_image, stock.config.image_token_id), **inputs).logits
    assert_close(ours, theirs, atol=1e-5, rtol=0)


@pytest.mark.parametrize("name", ["qwen-moe", "smolvlm"])
@torch.no_grad()
def test_continuing_from_a_padded_past_is_reading_in_one_go(hub, name):
    language = LanguageModel(LanguageConfig(str(hub / name), image_px=64), [])
    images = language.see(torch.randint(256, (1, 3, 64, 64), dtype=torch.uint8), Cache())
    starts, end = [[" a", *language.image_row(), " red sofa"], [" tv"]], " on my left"
    past = language.new_past(2, CPU)
    language(language.tokenize(starts, CPU), {}, images, past)
    continued = language(language.tokenize([[end]] * 2, CPU), {}, past=past)
    for row, seen in enumerate([images, None]):
        assert_close(
            continued[row], language(language.tokenize([[*starts[row], end]], CPU), {}, seen)[0, -3:], atol=1e-5, rtol=0
        )


@pytest.mark.parametrize("name", ["qwen-moe", "smolvlm"])
@torch.no_grad()
def test_packed_sequences_do_not_see_each_other(hub, name):
    language = LanguageModel(LanguageConfig(str(hub / name), image_px=64), [])
    images = language.see(torch.randint(256, (2, 3, 64, 64), dtype=torch.uint8), Cache())
    rows = [[" a red sofa" * 9], [" a tv", *language.image_row()], [" bed"], [*language.image_row(), " a lamp"]]
    together = language(language.tokenize(rows, CPU), {}, images)
    for row, seen, states in zip(rows, [None, images[:1], None, images[1:]], together, strict=True):
        alone = language(language.tokenize([row], CPU), {}, seen)[0]
        assert_close(states[: len(alone)], alone, atol=1e-5, rtol=0)
