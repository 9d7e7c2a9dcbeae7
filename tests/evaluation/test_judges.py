"""The real loading and scoring code, on random models of the judges' classes."""

import numpy as np
import open_clip
import pytest
import standin_judges
import torch
from PIL import Image
from torch.nn import functional as F
from torch.testing import assert_close

from object_uni import ObjectUniPipeline
from object_uni.evaluation.prompted import read_angles
from panoctrl.evaluation.faed import Faed, resized_by_area
from panoctrl.evaluation.inception import Inception
from shared.errors import InputError
from shared.judges.chat import ChatModel
from shared.judges.clip import Clip
from shared.judges.detector import chances_by_name, detect_each
from shared.judges.grounding_dino import OriginalGroundingDino, build_original
from shared.judges.loading import load_detector
from shared.records.images import to_image, to_pixels, to_signed


def noise(height=64, width=128):
    return to_image(torch.rand(3, height, width) * 2 - 1)


def assert_detects_only_what_was_asked(detector):
    found = detector.detect(noise(), ["sofa", "st. bernard"])
    assert found and {it.category for it in found} <= {"sofa", "st. bernard"}
    assert all(0 <= x1 < x2 <= 128 and 0 <= y1 < y2 <= 64 for _, (x1, y1, x2, y2), _ in found)
    assert not detector.published


def test_grounding_dino_through_transformers(judges):
    assert_detects_only_what_was_asked(load_detector(judges["detector"], threshold=0))


def test_grounding_dino_through_the_original_code(tmp_path):
    pytest.importorskip("groundingdino")
    bert = standin_judges.save_bert(tmp_path / "bert")
    model = build_original(96, bert)
    weights = {f"module.{name}": part for name, part in model.state_dict().items()}
    torch.save({"model": weights | {"module.label_enc.weight": torch.ones(2)}}, tmp_path / "dino.pth")
    detector = OriginalGroundingDino(str(tmp_path / "dino.pth"), "cpu", 0, 192, bert)
    assert_detects_only_what_was_asked(detector)
    assert torch.equal(detector.model.feat_map.weight, model.feat_map.weight)

    # Names that the mask keeps apart are read as BERT reads each alone.
    stock, ids = standin_judges.hf.BertModel.from_pretrained(bert), torch.tensor([[1031, 1032, 1040, 1041]])
    apart = torch.block_diag(torch.ones(2, 2), torch.ones(2, 2)).bool()[None]
    ours = model.bert(ids, apart, torch.tensor([[0, 1, 0, 1]]))["last_hidden_state"]
    assert_close(ours.view(2, 2, -1), stock(ids.view(2, 2))[0], atol=1e-5, rtol=0)

    del weights["module.feat_map.bias"]
    torch.save({"model": weights}, tmp_path / "dino.pth")
    with pytest.raises(InputError, match=r"feat_map\.bias"):
        OriginalGroundingDino(str(tmp_path / "dino.pth"), text_encoder=bert)


def test_pictures_of_one_size_are_detected_in_one_pass_as_they_are_alone(tmp_path):
    hf = standin_judges.hf
    config = hf.YolosConfig(
        **standin_judges.ENCODER, image_size=[32, 64], num_detection_tokens=2, initializer_range=0.2
    )
    hf.YolosForObjectDetection(config).save_pretrained(tmp_path)
    hf.YolosImageProcessor(size={"shortest_edge": 32, "longest_edge": 64}).save_pretrained(tmp_path)
    detector, images, passes = load_detector(str(tmp_path), threshold=-1), [noise(), noise(64, 64), noise()], []
    alone = [[it.box for it in detector.detect(image, [])] for image in images]
    detector.model.register_forward_hook(lambda _, __, outputs: passes.append(len(outputs.logits)))
    assert_close([[it.box for it in found] for found in detect_each(detector, images, [])], alone, atol=0.01, rtol=0)
    assert passes == [2, 1] and alone[0] != alone[2]


def test_each_name_is_scored_by_its_own_tokens():
    ids = torch.tensor([101, 5, 6, 1012, 7, 1012, 102])
    assert chances_by_name(torch.tensor([[9.0, 1, 2, 9, 3, 9, 9, 9]]), ids, 1012).tolist() == [[2, 3]]


def test_clip_gives_the_cosine_of_each_pair(judges):
    clip, images, texts = Clip(judges["clip"], "cpu"), [noise() for _ in range(8)], list("abcdefgh")
    seen = clip.model.encode_image(torch.stack(list(map(clip.prepare, images))))
    cosines = F.cosine_similarity(seen, clip.model.encode_text(clip.tokenizer(texts)))
    assert_close(clip.cosines(images, texts), cosines.clamp_min(0))
    assert not clip.published


def test_the_chance_of_yes_follows_the_model_s_first_word(judges):
    vlm = ChatModel(judges["vlm"], "cpu", must_see=True)
    bias = torch.zeros(vlm.model.lm_head.out_features)
    vlm.model.lm_head.register_forward_hook(lambda _, __, logits: 0 * logits.float() + bias)
    bias[vlm.processor.tokenizer.convert_tokens_to_ids("▁yes")] = torch.tensor(3.0).log()
    assert vlm.chance_of_yes("a sofa?", noise()) == pytest.approx(0.75)


def test_a_prompted_answer_is_read_however_it_is_dressed():
    answer = (
        'Sure! ```json {"objects": [{"name": "OBJECT3", "rotation": -5, "Azimuth": "45.5", "polar": 90}, '
        '{"name": "OBJECT1", "azimuth": 10, "polar": 80, "rotation": 0}, {"name": "OBJECT2", "azimuth": null, "pol'
    )
    assert read_angles(answer, 3) == [[10, 80, 0], None, [45.5, 90, -5]]


def test_panfusion_s_faed_checkpoint_gives_its_features(tmp_path):
    """Against the encoder written out plainly, on the checkpoint's own names."""
    weights, image = {}, noise(512, 1024)

    def convolved(x, name, outputs, kernel, stride=1):
        weight = weights[f"{name}.conv2d.weight"] = torch.randn(outputs, x.shape[1], kernel, kernel) / kernel / 6
        bias = weights[f"{name}.conv2d.bias"] = torch.randn(outputs)
        reach = (kernel - 1) // 2
        wrapped = torch.cat([x[..., -reach:], x, x[..., :reach]], -1)
        return F.conv2d(F.pad(wrapped, (0, 0, reach, reach)), weight, bias, stride)

    def normalised(x, name):
        parts = {part: torch.rand(x.shape[1]) + 0.5 for part in ("running_mean", "running_var", "weight", "bias")}
        weights.update({f"{name}.{part}": value for part, value in parts.items()})
        weights[f"{name}.num_batches_tracked"] = torch.tensor(1)
        return F.batch_norm(x, *parts.values())

    x = convolved(to_signed(to_pixels(image.resize((128, 64), Image.Resampling.BICUBIC)))[None], "downconv1_rgb", 32, 9)
    for level, (kernel, outputs) in enumerate([(9, 64), (7, 128), (5, 128), (3, 128), (3, 128)], 1):
        block, down = f"downres{level}_rgb", f"downconv{level + 1}_rgb"
        inner = normalised(convolved(x, f"{block}.conv1", x.shape[1], kernel), f"{block}.batchnorm1").relu()
        x = x + normalised(convolved(inner, f"{block}.conv2", x.shape[1], kernel), f"{block}.batchnorm2")
        x = normalised(convolved(x, f"{down}.conv1", outputs, 4, 2), f"{down}.batchnorm1").relu()
    code = convolved(x, "fuse", 128, 3)
    torch.save({"state_dict": {f"net.encoder.{name}": part for name, part in weights.items()}}, tmp_path / "faed.ckpt")

    faed = Faed.open(str(tmp_path / "faed.ckpt"))
    small = to_signed(to_pixels(image.resize((128, 64), Image.Resampling.BICUBIC)))[None]
    assert_close(faed.encoder(small), code, rtol=1e-3, atol=1e-4 * code.abs().max().item())
    faed.encoder = torch.nn.Sequential()
    faed.encoder.register_forward_hook(lambda *_: torch.arange(32.0).expand(1, 128, 16, 32))
    by_latitude = faed.features(image).view(128, 16)[0]
    assert faed.width == 2048 and by_latitude[[0, 5, 15]].tolist() == pytest.approx([0, 15.5 * 3**0.5 / 2, 0], abs=1e-4)


def test_faed_shrinks_by_area():
    ramp = Image.fromarray(np.tile(np.array([0, 90, 180], np.uint8), (3, 2))).convert("RGB")
    assert resized_by_area(ramp, 4, 2)[0].tolist() == [[30, 150, 30, 150]] * 2


def test_inception_does_its_own_resizing(tmp_path, monkeypatch):
    inception, image = Inception(standin_judges.save_inception(tmp_path / "weights.pth", monkeypatch)), noise(320, 640)
    assert_close(inception(image)[0], inception.model(to_pixels(image)[None])[0][0])


@pytest.mark.parametrize(
    ("name", "forced"),
    [("ViT-B-16:openai", True), ("ViT-B-32:metaclip_400m", True), ("ViT-B-16:laion2b_s34b_b88k", False)],
)
def test_clip_runs_with_the_activation_that_it_was_trained_with(name, forced, monkeypatch):
    def create(*_, force_quick_gelu, **__):
        return torch.nn.Identity(), None, force_quick_gelu

    monkeypatch.setattr(open_clip, "create_model_and_transforms", create)
    monkeypatch.setattr(open_clip, "get_tokenizer", str)
    assert Clip(name).prepare is forced


class Payload:
    def __reduce__(self):
        return pytest.fail, ("code in a weights file ran",)


def orient_anything(weights):
    return ObjectUniPipeline.from_pretrained(f"orient-anything:{weights}")


@pytest.mark.parametrize("load", [Inception, orient_anything, Faed.open, OriginalGroundingDino])
def test_a_judge_s_file_cannot_run_code(tmp_path, load):
    torch.save({"model": Payload()}, tmp_path / "weights.ckpt")
    with pytest.raises(InputError, match="holds more than weights"):
        load(str(tmp_path / "weights.ckpt"))


def test_a_judge_that_cannot_be_loaded_says_how_to_get_it(tmp_path, monkeypatch):
    def offline(*_, **__):
        raise OSError("no route")

    monkeypatch.setattr("torch.hub.load_state_dict_from_url", offline)
    with pytest.raises(InputError, match=r"Fetch https://.* --inception FILE"):
        Inception()
    with pytest.raises(InputError, match="--clip local-dir:FOLDER"):
        Clip(f"local-dir:{tmp_path}")
    with pytest.raises(InputError, match="names no weights"):
        Clip("ViT-B-16")
