"""Object detectors, with fixed classes (DETR) or prompted by name (Grounding DINO, OWL)."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import torch
from PIL import Image
from torch import Tensor
from transformers import AutoConfig, AutoModelForObjectDetection, AutoModelForZeroShotObjectDetection, AutoProcessor

from shared.batching import batched
from shared.errors import InputError
from shared.networks.devices import default_device, fast_autocast
from shared.records.categories import canonical_category
from shared.storage.hub import explaining_failure_to_load

MAX_SIDE_PX = 1333
_NAMES_PER_PROMPT = 48  # Grounding DINO reads 256 tokens

Found = tuple[str, list[float], float]  # a name, a box in shares of the picture, and a score


class Detection(NamedTuple):
    category: str
    box: tuple[float, float, float, float]  # x1, y1, x2, y2 in pixels
    score: float


class Detector(Protocol):
    name: str
    published: bool  # it is a released Grounding DINO, which the papers' metrics are defined by

    def detect(self, image: Image.Image, categories: Sequence[str]) -> list[Detection]:
        """`categories` are what to look for. A detector with fixed classes may report others too."""


class PromptedDetector:
    """What Grounding DINO's two back ends have in common."""

    published = False

    def __init__(self, name: str, threshold: float | None) -> None:
        self.name, self.threshold = name, 0.35 if threshold is None else threshold

    @torch.no_grad()
    def detect(self, image: Image.Image, categories: Sequence[str]) -> list[Detection]:
        """The most confident first."""
        found = self._find(image.reduce(max(1, max(image.size) // MAX_SIDE_PX)), categories)
        detections = []
        for name, box, score in sorted(found, key=lambda item: -item[2]):
            x1, y1, x2, y2 = (min(max(edge, 0), 1) * side for edge, side in zip(box, image.size * 2, strict=True))
            if x2 - x1 >= 2 and y2 - y1 >= 2 and name != "N/A":
                detections.append(Detection(canonical_category(name), (x1, y1, x2, y2), score))
        return detections

    def _find(self, image: Image.Image, categories: Sequence[str]) -> list[Found]:
        return [item for group in batched(categories, _NAMES_PER_PROMPT) for item in self._find_named(image, group)]

    def _find_named(self, image: Image.Image, categories: Sequence[str]) -> list[Found]:
        raise NotImplementedError

    def _confident(self, chances: Tensor, centred_boxes: Tensor, categories: Sequence[str]) -> list[Found]:
        scores, labels = chances[:, : len(categories)].max(1)
        centres, sizes = centred_boxes.chunk(2, 1)
        boxes = torch.cat([centres - sizes / 2, centres + sizes / 2], 1)
        kept = (scores > self.threshold).nonzero()[:, 0].tolist()
        return [(categories[int(labels[row])], boxes[row].tolist(), scores[row].item()) for row in kept]


class HubDetector(PromptedDetector):
    """Any detector that transformers loads. One with fixed classes ignores the prompt."""

    def __init__(
        self, name: str, device: Any = None, threshold: float | None = None, short_side_px: int | None = None
    ) -> None:
        with explaining_failure_to_load(name):
            config = AutoConfig.from_pretrained(name)
            self.prompted = type(config) in AutoModelForZeroShotObjectDetection._model_mapping
            if not self.prompted and type(config) not in AutoModelForObjectDetection._model_mapping:
                raise InputError(f"{name} is a {config.model_type}, which is not an object detector")
            model_class = AutoModelForZeroShotObjectDetection if self.prompted else AutoModelForObjectDetection
            self.model = model_class.from_pretrained(name).to(device or default_device())
            self.processor = AutoProcessor.from_pretrained(name)
        # Fixed classes get higher scores.
        super().__init__(f"{name} (transformers)", 0.8 if threshold is None and not self.prompted else threshold)
        self.published = name.startswith("IDEA-Research/grounding-dino-")
        self.options = {"size": {"shortest_edge": short_side_px, "longest_edge": MAX_SIDE_PX}} if short_side_px else {}

    def _run(self, inputs: Any) -> Any:
        with fast_autocast(self.model.device):
            outputs = self.model(**inputs.to(self.model.device))
        outputs.logits, outputs.pred_boxes = outputs.logits.float(), outputs.pred_boxes.float()
        return outputs

    def _find(self, image: Image.Image, categories: Sequence[str]) -> list[Found]:
        if self.prompted:
            return super()._find(image, categories)
        outputs = self._run(self.processor(images=image, return_tensors="pt", **self.options))
        (result,) = self.processor.post_process_object_detection(outputs, threshold=self.threshold)
        names = [self.model.config.id2label[label] for label in result["labels"].tolist()]
        return list(zip(names, result["boxes"].tolist(), result["scores"].tolist(), strict=True))

    def _find_named(self, image: Image.Image, categories: Sequence[str]) -> list[Found]:
        names = [name.replace(".", "") for name in categories]  # a full stop ends a name
        inputs = self.processor(images=image, text=[names], return_tensors="pt", **self.options)
        outputs = self._run(inputs)
        chances = outputs.logits[0].sigmoid()
        if "grounding" in self.model.config.model_type:
            chances = chances_by_name(chances, inputs.input_ids[0], self.processor.tokenizer.convert_tokens_to_ids("."))
        return self._confident(chances, outputs.pred_boxes[0], categories)


def chances_by_name(by_token: Tensor, ids: Tensor, full_stop: int) -> Tensor:
    """Grounding DINO scores (boxes, tokens) of `[CLS] name . name . [SEP]` -> (boxes, names) by each name's best token.

    The stock post-processing joins whichever tokens pass a threshold, which gives names such as "sofa chair".
    """
    stops = ids == full_stop
    name = stops.cumsum(0).masked_fill(stops, -1)
    name[0] = -1
    return torch.stack([by_token[:, : len(ids)][:, name == index].amax(1) for index in range(int(stops.sum()))], 1)
