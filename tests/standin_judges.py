"""Small random models of the published judges' classes, saved as the published ones are."""

import json
import string

import open_clip
import torch
import transformers as hf
from safetensors.torch import load_file, save_file
from standins import ENCODER, WORDS, tokenizer
from torch import nn
from torch_fidelity.feature_extractor_inceptionv3 import FeatureExtractorInceptionV3

CHAT_TEMPLATE = (
    "{% for part in messages[0].content %}{% if part.type == 'image' %}<|vision_start|><|image_pad|><|vision_end|>"
    "{% else %}{{ part.text }}{% endif %}{% endfor %}"
)


def bert_tokenizer():
    """Grounding DINO expects BERT's own numbers for [CLS], [SEP], "." and "?"."""
    words = [f"[unused{number}]" for number in range(1030)]
    for number, word in {
        0: "[PAD]",
        100: "[UNK]",
        101: "[CLS]",
        102: "[SEP]",
        103: "[MASK]",
        1012: ".",
        1029: "?",
    }.items():
        words[number] = word
    words += dict.fromkeys([*WORDS, *string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)])
    return hf.BertTokenizer({word: number for number, word in enumerate(words)})


def save_bert(folder):
    words = bert_tokenizer()
    words.save_pretrained(folder)
    hf.BertModel(hf.BertConfig(**ENCODER, vocab_size=len(words))).save_pretrained(folder)
    return str(folder)


def save_grounding_dino(folder):
    words = bert_tokenizer()
    pictures = hf.GroundingDinoImageProcessor(size={"shortest_edge": 96, "longest_edge": 192})
    hf.GroundingDinoProcessor(pictures, words).save_pretrained(folder)
    config = hf.GroundingDinoConfig(
        backbone_config=hf.SwinConfig(
            embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, window_size=3, out_indices=[2, 3, 4]
        ),
        text_config=hf.BertConfig(**ENCODER, vocab_size=len(words)),
        d_model=32,
        num_queries=6,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
    )
    hf.GroundingDinoForObjectDetection(config).save_pretrained(folder)
    return str(folder)


def save_qwen2_vl(folder):
    marks = ["<|vision_start|>", "<|image_pad|>", "<|vision_end|>", "<|video_pad|>"]
    words = tokenizer(marks)
    pictures = hf.Qwen2VLImageProcessor(size={"shortest_edge": 56**2, "longest_edge": 56**2})
    hf.Qwen2VLProcessor(pictures, words, hf.Qwen2VLVideoProcessor(), chat_template=CHAT_TEMPLATE).save_pretrained(
        folder
    )
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1]}
    ids = dict(zip(("vision_start", "image", "vision_end", "video"), words.convert_tokens_to_ids(marks), strict=True))
    config = hf.Qwen2VLConfig(
        text_config={**ENCODER, "num_key_value_heads": 2, "vocab_size": len(words), "rope_parameters": rope},
        vision_config={"depth": 1, "embed_dim": 16, "hidden_size": 16, "num_heads": 2},
        **{f"{name}_token_id": number for name, number in ids.items()},
    )
    hf.Qwen2VLForConditionalGeneration(config).save_pretrained(folder)
    return str(folder)


def save_clip(folder):
    config = {
        "embed_dim": 4,
        "vision_cfg": {"image_size": 32, "layers": 1, "width": 64, "patch_size": 16},
        "text_cfg": {"width": 16, "heads": 2, "layers": 1},
    }
    folder.mkdir()
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    save_file(open_clip.CLIP(**config).state_dict(), folder / "open_clip_model.safetensors")
    return f"local-dir:{folder}"


def save_inception(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("torch_fidelity.feature_extractor_inceptionv3.load_state_dict_from_url", lambda *_, **__: {})
        patch.setattr(FeatureExtractorInceptionV3, "load_state_dict", lambda *_: None)
        model = FeatureExtractorInceptionV3("inception", ["2048"])
    for layer in model.modules():
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight)
    torch.save(model.state_dict(), path)
    return str(path)


def save_orient_anything(path, outputs, peaks):
    """Whatever it is shown, its highest logits are at `peaks`."""
    config = hf.Dinov2Config(hidden_size=64, num_hidden_layers=1, num_attention_heads=1, image_size=28, patch_size=14)
    hf.Dinov2Model(config).save_pretrained(path.with_suffix(""))  # under the names that the hub's files have
    weights = {f"dinov2.{name}": part for name, part in load_file(path.with_suffix("") / "model.safetensors").items()}
    for name, inputs in (("net1", 64), ("net2", outputs)):
        layers = nn.Sequential(nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs))
        weights |= {f"down_sampler.{name}.{key}": part for key, part in layers.state_dict().items()}
    weights["down_sampler.net2.1.bias"][peaks] = 100
    torch.save(weights, path)
    return str(path)
