"""What the pose heads and the words are read from."""

import random
from dataclasses import replace

import pytest
import torch
from PIL import Image
from recipes import build_network, build_stage
from torch.testing import assert_close

from object_uni.data.invented import invented_layout
from object_uni.language.spatial import read_line, spatial_lines
from object_uni.networks.anchor import CropFeatures, PoseLogits
from object_uni.networks.reader import Prompt
from object_uni.networks.tokens import Slot
from object_uni.pipeline import ObjectUniPipeline
from shared.errors import InputError
from shared.networks.onednn import FastFrozenLinears, has_int8_products
from shared.records.categories import join_phrases, with_article
from shared.storage.cache import Cache
from shared.training.stream import Draw

LAYOUT = invented_layout(random.Random(0), ["car", "sofa"], 2)


def noise(side_px):
    return torch.randint(256, (3, side_px, side_px), dtype=torch.uint8)


def pictured():
    return Prompt(picture=noise(64), boxes=LAYOUT.boxes, crops=[noise(28), noise(28)])


@pytest.mark.parametrize(
    ("heads_read", "paths"), [("hidden", [True, False]), ("crop", [False, True]), ("both", [True, True])]
)
@torch.no_grad()
def test_the_heads_read_only_what_they_are_said_to(hub, heads_read, paths):
    reader = build_network(hub, "object_uni", "demo", f"anchor.heads_read={heads_read}", "anchor.harmonics=0").reader
    for weight in reader.anchor.adaptable_parameters():
        weight.normal_()
    reader.anchor.to_language[1].weight.zero_()  # the crop can now reach the heads only directly
    prompt = pictured()
    changed = replace(prompt, picture=noise(64)), replace(prompt, crops=prompt.crops[::-1])
    azimuth = reader.poses([prompt]).azimuth
    assert [not torch.allclose(reader.poses([it]).azimuth, azimuth, atol=1e-3) for it in changed] == paths


@torch.no_grad()
def test_heads_that_read_the_crop_spare_the_language_model_undescribed_pictures(hub):
    reader = build_network(hub, "object_uni", "demo", "anchor.heads_read=crop").reader
    described = replace(pictured(), layout=LAYOUT, lines=spatial_lines(LAYOUT))
    prompts = [pictured(), replace(pictured(), picture="never opened"), described]
    reading = reader(prompts)
    assert_close(reading.token_logits, reader([described]).token_logits, atol=1e-4, rtol=0)
    assert_close(reading.poses, reader.poses(prompts))


@pytest.mark.parametrize("geometry_tokens", [True, False])
def test_in_the_paper_s_order_poses_are_asked_and_a_picture_is_described_without_them(hub, geometry_tokens):
    switches = "language.lines_follow_poses=false", f"language.geometry_tokens={geometry_tokens}"
    reader = build_network(hub, "object_uni", "demo", *switches).reader
    other = LAYOUT.turned((LAYOUT.angles_deg + 30) % 180)

    def logits(prompt, layout):
        return reader([replace(prompt, layout=layout, lines=[" a", " b"])]).token_logits

    seen = pictured()
    assert_close(logits(seen, LAYOUT), logits(seen, other))
    assert not torch.allclose(logits(Prompt(), LAYOUT), logits(Prompt(), other))
    row = reader._row(replace(seen, layout=LAYOUT)) + reader._row(Prompt(layout=LAYOUT))
    assert {Slot.BOX, Slot.POSE} & set(row) == ({Slot.BOX, Slot.POSE} if geometry_tokens else set())
    (lines,) = reader.decode([Prompt(layout=LAYOUT)])
    assert len(lines) == 2


def test_a_sample_without_a_picture_has_a_caption_about_its_own_objects(hub, tmp_path):
    data = build_stage(hub, "object_uni", "demo", "understanding", tmp_path).datamodule
    captions = {record.origin: record.caption for record in data.splits.train}
    kinds = set()
    for seed in range(40):
        sample = data.sample(0, Draw(0, 0, seed, True))
        (prompt,), (origin,) = sample.prompts, sample.origins
        listed = join_phrases(list(map(with_article, prompt.layout.categories)))
        assert prompt.caption in ([captions[origin]] if origin in captions else ["", listed])
        assert all(name in prompt.caption for name in prompt.layout.categories if prompt.caption)
        kinds.add((origin in captions, bool(prompt.caption)))
    assert len(kinds) == 3


@pytest.mark.parametrize(
    "settings",
    [
        *("blocks=0", "blocks=99", "blocks=1 tuned_blocks=2", "heads_read=hidden harmonics=2"),
        *("earlier_blocks=[0]", "blocks=1 tuned_blocks=1 earlier_blocks=[1]", "heads_read=both flipped_share=0.5"),
    ],
)
def test_an_anchor_that_cannot_be_built_is_refused(hub, settings):
    with pytest.raises(InputError, match=r"anchor\."):
        build_network(hub, "object_uni", "demo", *(f"anchor.{it}" for it in settings.split()))


@pytest.mark.parametrize("gradients", [False, True])
def test_fast_linears_change_neither_results_nor_gradients(gradients):
    layer, values = torch.nn.Linear(8, 5), torch.randn(3, 8, 4).mT
    with torch.set_grad_enabled(gradients), FastFrozenLinears():
        result = layer(values)
    assert_close(result, layer(values))
    assert result.requires_grad == gradients


@pytest.mark.skipif(not has_int8_products(torch.device("cpu")), reason="needs an x86 processor")
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@torch.no_grad()
def test_int8_products_keep_small_channels_beside_a_huge_one(dtype):
    torch.manual_seed(0)
    layer, values = torch.nn.Linear(64, 48).to(dtype), torch.randn(2, 9, 64).to(dtype)
    values[..., 3], layer.weight[:, 3] = 60, 0
    with FastFrozenLinears(int8=True):
        result, alone = layer(values), layer(values[1])
    error = (result - layer(values)).norm() / layer(values).norm()
    assert 0.002 < error < 0.12  # rounding to steps of 60 / 127 gives 0.14
    assert_close(result[1], alone)


@pytest.mark.skipif(not has_int8_products(torch.device("cpu")), reason="needs an x86 processor")
@torch.no_grad()
def test_int8_products_of_the_largest_integers_do_not_overflow():
    values = torch.eye(32).tile(1, 2)  # the rotation turns each row into integers that are all at their limit
    with FastFrozenLinears(int8=True):
        result = torch.nn.functional.linear(values, values.clone())
    assert_close(result, values @ values.T, atol=1e-3, rtol=0)


@pytest.mark.parametrize("tuned_blocks", [0, 1])
@torch.no_grad()
def test_the_cells_hold_the_earlier_blocks_beside_the_last(hub, tuned_blocks):
    crops = pictured().crops

    def cells(*settings):
        flags = (f"anchor.{it}" for it in ("int8_products=false", *settings))
        anchor = build_network(hub, "object_uni", "demo", *flags).reader.anchor
        anchor.normalise = torch.nn.Identity()
        return anchor.encode(crops, Cache()).cells

    both = cells("earlier_blocks=[1]", f"tuned_blocks={tuned_blocks}")
    assert_close(both, torch.cat([cells("blocks=1"), cells()], -1))


@torch.no_grad()
def test_flipped_cells_teach_the_mirrored_pose_and_only_in_training(hub):
    anchor = build_network(hub, "object_uni", "small", "anchor.flipped_share=1").reader.anchor.eval()
    seen = anchor.encode(pictured().crops, Cache())
    cells = seen.cells[:, [1, 0, 3, 2]]
    plain, mirror = anchor(seen), anchor(CropFeatures(cells, anchor.project(cells)))
    assert_close(plain, anchor.heads(seen.features))
    taught, opposite = anchor.train()(seen), -torch.arange(360)
    assert_close(taught, mirror._replace(azimuth=mirror.azimuth[:, opposite], rotation=mirror.rotation[:, opposite]))


def test_describing_encodes_no_crop_that_estimating_has(hub):
    network, encoded = build_network(hub, "object_uni", "demo", "anchor.mirror_average=false"), []
    network.reader.anchor.encoder.embeddings.register_forward_hook(lambda *call: encoded.append(len(call[-1])))
    ObjectUniPipeline(network).describe(Image.new("RGB", (64, 64)), [(0, 0, 30, 30), (20, 20, 60, 60)])
    assert encoded == [2]


def test_a_label_that_denies_a_front_holds_for_the_angles_and_the_words(hub, tmp_path):
    data = build_stage(hub, "object_uni", "demo", "understanding", tmp_path, "--data.described_share=1").datamodule
    shot = data.training_items[0]
    for has_front in (True, False):
        for thing in shot.record.objects:
            thing.has_front = has_front
        sample = data.sample(shot, Draw(0, 0, 0))
        worded = ["azimuth" in read_line(line) for line in sample.prompts[0].lines]
        assert {*sample.fronted.tolist(), *worded} == {has_front}


@pytest.mark.parametrize("right_share", [0.5, 0.75, 0.95])
def test_the_best_temperature_states_the_share_that_is_right(right_share):
    azimuth = 2.5 * torch.arange(360.0).deg2rad().cos().expand(400, -1)  # it states 0.59
    logits = PoseLogits(azimuth, azimuth[:, :180], azimuth, azimuth)
    true_deg = 180.0 * (torch.arange(400) >= 400 * right_share)
    stated = logits.confidence(logits.best_temperature(true_deg))
    assert stated[0] == pytest.approx(min(right_share, 0.9), abs=0.03)


def test_the_calibrated_temperature_is_in_the_model_and_the_last_checkpoint(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(PoseLogits, "best_temperature", lambda *_: torch.tensor(0.01))
    cli = build_stage(hub, "object_uni", "small", "understanding", tmp_path, "--trainer.limit_val_batches=1")
    cli.trainer.fit(cli.model, cli.datamodule)
    restored = type(cli.model).load_from_checkpoint(tmp_path / "last.ckpt")
    assert restored.network.reader.anchor.fitted_temperature == pytest.approx(0.01)
    pipeline, boxed = ObjectUniPipeline.from_pretrained(tmp_path / "model"), (Image.new("RGB", (9, 9)), [(0, 0, 9, 9)])
    sharpened = pipeline.estimate(*boxed)[0].objects[0]
    pipeline.network.reader.anchor.fitted_temperature.fill_(1)
    plain = pipeline.estimate(*boxed)[0].objects[0]
    assert sharpened.confidence > plain.confidence and sharpened.orientation == plain.orientation
