"""What differs between the stock vision-language models: chat marks, the vision tower's call, and positions."""

from typing import Any

import torch
from einops import repeat
from torch import Tensor

from object_uni.networks.tokens import Mark, Row


class Family:
    """To add a backbone, subclass this and list its `model_type` in `FAMILIES`."""

    user: Row
    assistant: Row
    before_image: Row
    after_image: Row

    def token_px(self, config: Any) -> int:
        """The side of the square that becomes one image token."""
        raise NotImplementedError

    def see(self, model: Any, images: Tensor) -> Tensor:
        """(B, 3, S, S) in [-1, 1] -> (B, levels, tokens, width). Level 0 is embedded; `extras` gets the others."""
        raise NotImplementedError

    def tower(self, model: Any) -> list[Any]:
        """The modules that `see` runs."""
        raise NotImplementedError

    def text_model(self, model: Any) -> Any:
        raise NotImplementedError

    def positions(self, real: Tensor, image: Tensor, side: int) -> Tensor:
        """Masks (B, L) of all tokens and of the `side`² image tokens -> position ids (..., B, L) from 0."""
        return real.cumsum(1) - 1

    def extras(self, image: Tensor, deeper: Tensor) -> dict[str, Any]:
        """Further arguments of the text model, from image features (images, levels − 1, tokens, width)."""
        return {}

    @property
    def marks(self) -> list[str]:
        parts = [*self.user, *self.assistant, *self.before_image, *self.after_image]
        return list(dict.fromkeys(part for part in parts if isinstance(part, Mark)))


class Qwen3VL(Family):
    def __init__(self) -> None:
        self.user = [Mark("<|im_start|>"), "user\n"]
        self.assistant = [Mark("<|im_end|>"), "\n", Mark("<|im_start|>"), "assistant\n"]
        self.before_image, self.after_image = [Mark("<|vision_start|>")], [Mark("<|vision_end|>")]

    def token_px(self, config: Any) -> int:
        return config.vision_config.patch_size * config.vision_config.spatial_merge_size

    def see(self, model: Any, images: Tensor) -> Tensor:
        vision = model.config.vision_config
        merge, patch = vision.spatial_merge_size, vision.patch_size
        pattern = "b c (h m p) (w n q) -> (b h w m n) (c t p q)"
        patches = repeat(images, pattern, m=merge, n=merge, p=patch, q=patch, t=vision.temporal_patch_size)
        grid = torch.tensor([[1, images.shape[-2] // patch, images.shape[-1] // patch]] * len(images))
        seen = model.model.visual(patches.to(model.dtype), grid.to(images.device))
        levels = [seen.pooler_output, *seen.deepstack_features]
        return torch.stack([level.unflatten(0, (len(images), -1)) for level in levels], 1)

    def tower(self, model: Any) -> list[Any]:
        return [model.model.visual]

    def text_model(self, model: Any) -> Any:
        return model.model.language_model

    def positions(self, real: Tensor, image: Tensor, side: int) -> Tensor:
        # Time, row and column. The image takes up `side` positions, not `side`².
        seen, words = image.cumsum(1), (real & ~image).cumsum(1)
        text = words - 1 + side * (seen > 0)
        within = torch.stack([torch.zeros_like(seen), (seen - 1) // side, (seen - 1) % side])
        return torch.where(image, words + within, text)

    def extras(self, image: Tensor, deeper: Tensor) -> dict[str, Any]:
        return {
            "visual_pos_masks": image,
            "deepstack_visual_embeds": [level.flatten(0, 1) for level in deeper.unbind(1)],
        }


class SmolVLM(Family):
    def __init__(self) -> None:
        self.user = [Mark("<|im_start|>"), "User:"]
        self.assistant = [Mark("<end_of_utterance>"), "\nAssistant:"]
        self.before_image = [Mark("<fake_token_around_image>"), Mark("<global-img>")]
        self.after_image = [Mark("<fake_token_around_image>")]

    def token_px(self, config: Any) -> int:
        return config.vision_config.patch_size * config.scale_factor

    def see(self, model: Any, images: Tensor) -> Tensor:
        return model.model.connector(model.model.vision_model(images.to(model.dtype)).last_hidden_state)[:, None]

    def tower(self, model: Any) -> list[Any]:
        return [model.model.vision_model, model.model.connector]

    def text_model(self, model: Any) -> Any:
        return model.model.text_model


FAMILIES: dict[str, type[Family]] = {
    "qwen3_vl": Qwen3VL,
    "qwen3_vl_moe": Qwen3VL,
    "idefics3": SmolVLM,
    "smolvlm": SmolVLM,
}
