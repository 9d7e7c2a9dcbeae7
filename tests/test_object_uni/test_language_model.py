"""Our passes through the language model are the stock ones."""

import pytest
import torch
import transformers as hf
from torch.testing import assert_close

from object_uni.networks.language_model import LanguageConfig, LanguageModel
from object_uni.networks.tokens import Slot
from shared.records.images import to_signed
from shared.storage.cache import Cache

CPU = torch.device("cpu")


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
