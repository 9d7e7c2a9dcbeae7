"""Grounding DINO's original code and checkpoints, by way of the optional groundingdino-py."""

import io
import runpy
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from PIL import Image
from torch import Tensor, nn
from torchvision.transforms.v2 import functional as transforms

from shared.errors import InputError
from shared.judges.detector import MAX_SIDE_PX, Found, PromptedDetector, chances_by_name
from shared.networks.devices import default_device
from shared.records.files import expecting
from shared.records.images import imagenet_normalised, to_pixels
from shared.storage.hub import explaining_failure_to_load, load_weights_file

_CONFIG_BY_WIDTH = {96: "GroundingDINO_SwinT_OGC.py", 128: "GroundingDINO_SwinB_cfg.py"}
_UNUSED = ("label_enc.", "bert.pooler.", "bert.embeddings.position_ids")


class _Bert(nn.Module):
    """Takes the place of the package's wrapper, which calls methods that transformers 5 no longer has."""

    def __init__(self, bert_model: Any) -> None:
        super().__init__()
        self.config, self.embeddings, self.encoder = bert_model.config, bert_model.embeddings, bert_model.encoder

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, position_ids: Tensor, token_type_ids: Tensor | None = None
    ) -> dict[str, Tensor]:
        """The mask (B, L, L) keeps each name to itself."""
        states = self.embeddings(input_ids=input_ids, token_type_ids=token_type_ids, position_ids=position_ids)
        bias = ~attention_mask[:, None] * torch.finfo(states.dtype).min
        return {"last_hidden_state": self.encoder(states, attention_mask=bias)[0]}


def build_original(swin_width: int, text_encoder: str) -> Any:
    """Untrained."""
    with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
        try:
            package: Any = import_module("groundingdino.models.GroundingDINO.groundingdino")
        except ImportError as error:
            raise InputError(
                f"a .pth detector needs groundingdino-py: install objectspace[grounding-dino] ({error})"
            ) from error
        package.BertModelWarper = _Bert
        settings = runpy.run_path(str(Path(package.__file__).parents[2] / "config" / _CONFIG_BY_WIDTH[swin_width]))
        settings |= {"text_encoder_type": text_encoder, "use_checkpoint": False, "use_transformer_ckpt": False}
        with explaining_failure_to_load(text_encoder):
            return package.build_groundingdino(SimpleNamespace(**settings)).eval()


class OriginalGroundingDino(PromptedDetector):
    def __init__(
        self,
        checkpoint: str,
        device: Any = None,
        threshold: float | None = None,
        short_side_px: int | None = None,
        text_encoder: str = "bert-base-uncased",
    ) -> None:
        super().__init__(f"{checkpoint} (groundingdino-py)", threshold)
        self.published = checkpoint.startswith("ShilongLiu/GroundingDINO/")
        self.device, self.short_side_px = device or default_device(), short_side_px or 800
        with expecting(checkpoint, "a Grounding DINO checkpoint"):
            stored = {
                name.removeprefix("module."): part for name, part in load_weights_file(checkpoint)["model"].items()
            }
            self.model = build_original(len(stored["backbone.0.patch_embed.proj.weight"]), text_encoder)
            self.model.load_state_dict({name: part for name, part in stored.items() if not name.startswith(_UNUSED)})
        self.model.to(self.device)

    def _find_named(self, image: Image.Image, categories: Sequence[str]) -> list[Found]:
        pixels = transforms.resize(to_pixels(image), [self.short_side_px], max_size=MAX_SIDE_PX)
        caption, tokenizer = "".join(f"{name.replace('.', '')} . " for name in categories), self.model.tokenizer
        with warnings.catch_warnings(action="ignore"):
            outputs = self.model(imagenet_normalised(pixels.to(self.device))[None], captions=[caption])
        ids = torch.tensor(tokenizer(caption).input_ids, device=self.device)
        chances = chances_by_name(outputs["pred_logits"][0].sigmoid(), ids, tokenizer.convert_tokens_to_ids("."))
        return self._confident(chances, outputs["pred_boxes"][0], categories)
