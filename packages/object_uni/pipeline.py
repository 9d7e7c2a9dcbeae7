"""Estimating, describing, generating and turning with a trained model."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import torch
from PIL import Image
from torch import Tensor

from object_uni.language.spatial import agreeing_with, line_of, spatial_facts, spatial_text
from object_uni.layout import (
    Layout,
    canvas_boxes,
    framed,
    layouts_of,
    mirrored_boxes,
    pixel_boxes,
    require_orientations,
)
from object_uni.networks.anchor import PoseLogits
from object_uni.networks.model import ObjectUni, Order
from object_uni.networks.reader import MAX_LINES, Prompt
from object_uni.pictures import from_canvas, object_crop, paste_regions, to_canvas
from object_uni.records import Box, Orientation, SceneRecord
from shared.batching import batched
from shared.errors import InputError
from shared.geometry import allocentric_to_camera
from shared.networks.detector import Detector, load_detector
from shared.networks.devices import default_device
from shared.networks.flow import seeded_noise
from shared.networks.memo import Memo
from shared.records.categories import UNKNOWN_CATEGORY
from shared.records.files import faults_at, map_reporting_all_faults
from shared.records.images import image_size, open_image, to_image, upright_rgb

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
_IMAGES_PER_BATCH = 16
_PIXELS_PER_BATCH = 1 << 18

Picture = str | Path | Image.Image


class Photo(NamedTuple):
    """A framed record with its pixels."""

    record: SceneRecord
    image: Image.Image


def _listed(scenes: SceneRecord | Sequence[SceneRecord]) -> list[SceneRecord]:
    return [scenes] if isinstance(scenes, SceneRecord) else list(scenes)


class ObjectUniPipeline:
    def __init__(self, network: ObjectUni, detector: str = DEFAULT_DETECTOR) -> None:
        self.network, self.detector_name = network, detector

    @classmethod
    def from_pretrained(
        cls, model: str | Path, device: str | None = None, detector: str = DEFAULT_DETECTOR
    ) -> "ObjectUniPipeline":
        """Load a run's `model/` folder, or a hub id. The detector is loaded only for a picture without boxes."""
        return cls(ObjectUni.load(model).to(device or default_device()), detector)

    @cached_property
    def detector(self) -> Detector:
        return load_detector(self.detector_name, self.network.device)

    def photo(self, picture: Picture, boxes: Sequence[Box] | None = None) -> Photo:
        """Boxes are in pixels of the upright picture. Without any, the detector proposes them."""
        path = None if isinstance(picture, Image.Image) else Path(picture)
        image = upright_rgb(picture) if isinstance(picture, Image.Image) else open_image(Path(picture))
        objects: list[dict] = [{"box": box} for box in boxes or []]
        if boxes is None:
            found = self.detector.detect(image, [name for name in self.network.categories if name != UNKNOWN_CATEGORY])
            objects = [{"category": it.category, "box": [round(edge, 1) for edge in it.box]} for it in found]
        with faults_at(path or "the image"):
            record = SceneRecord.model_validate({"image": path, "objects": objects})
        return Photo(framed(record.named(path or "the image"), image.size), image)

    def _photos(
        self, source: Picture | SceneRecord | Sequence[SceneRecord], boxes: Sequence[Box] | None
    ) -> Iterator[Photo]:
        if isinstance(source, Picture):
            return iter([self.photo(source, boxes)])
        if boxes is not None:
            raise InputError("records carry their own boxes")
        records = map_reporting_all_faults(lambda record: framed(record, image_size(record)), _listed(source))
        return (Photo(record, open_image(record.image_path())) for record in records)

    def estimate(
        self, source: Picture | SceneRecord | Sequence[SceneRecord], boxes: Sequence[Box] | None = None
    ) -> list[SceneRecord]:
        """A record for the picture, or for each record, with every object's orientation, confidence and matrix."""
        return list(self.estimate_photos(self._photos(source, boxes)))

    def estimate_photos(self, photos: Iterable[Photo], describe: bool = False) -> Iterator[SceneRecord]:
        """A batch at a time. Only the crops are kept, so large photographs do not pile up."""
        self.network.require("understanding", "estimating")
        for batch in batched(((photo.record, self.prompt(photo)) for photo in photos), _IMAGES_PER_BATCH):
            records, prompts = (list(column) for column in zip(*batch, strict=True))
            records = self._estimate(records, prompts)
            yield from self._described(records, prompts) if describe else records

    def prompt(self, photo: Photo) -> Prompt:
        """What the model is shown of a photo."""
        anchor, picture = self.network.config.anchor, to_canvas(photo.image, self.network.config.language.image_px)
        crops = [object_crop(photo.image, box, anchor.crop) for box in photo.record.boxes]
        return Prompt(picture=picture, boxes=canvas_boxes(photo.record), crops=crops)

    @torch.no_grad()
    def _answers(self, prompts: list[Prompt]) -> Iterator[tuple[str, list[float] | None, float | None]]:
        """The category, angles and confidence for each box."""
        network = self.network
        with network.autocast():
            if not network.config.anchor.enabled:
                return ((UNKNOWN_CATEGORY, angles_deg, None) for angles_deg in network.reader.write_angles(prompts))
            logits: PoseLogits = network.reader(prompts).poses
            if network.config.anchor.mirror_average:
                logits = logits.with_mirror_image(network.reader([_mirrored(prompt) for prompt in prompts]).poses)
        categories = [network.categories[index] for index in logits.category.argmax(1).tolist()]
        confidence = logits.confidence().double().round(decimals=3)
        return zip(categories, logits.angles_deg().tolist(), confidence.tolist(), strict=True)

    def _estimate(self, records: list[SceneRecord], prompts: list[Prompt]) -> list[SceneRecord]:
        answers = self._answers(prompts)
        estimated = []
        for record in records:
            objects = []
            for thing, (category, angles_deg, confidence) in zip(record.objects, answers, strict=False):
                found = {
                    "category": category if thing.category == UNKNOWN_CATEGORY else thing.category,
                    "orientation": Orientation.from_angles(angles_deg) if angles_deg else None,
                    "confidence": confidence,
                    "matrix": None,
                }
                objects.append(thing.model_copy(update=found))
            estimated.append(record.model_copy(update={"objects": objects, "spatial_text": None}))
        posed = [record for record in estimated if all(thing.orientation for thing in record.objects)]
        for record, layout in zip(posed, layouts_of(posed), strict=True):
            matrices = allocentric_to_camera(layout.angles_deg, layout.location).double().round(decimals=5)
            for thing, matrix in zip(record.objects, matrices.tolist(), strict=True):
                thing.matrix = tuple(map(tuple, matrix))  # type: ignore[assignment]
        return estimated

    def describe(
        self, source: Picture | SceneRecord | Sequence[SceneRecord], boxes: Sequence[Box] | None = None
    ) -> list[SceneRecord]:
        """Records with `spatial_text`. A record that gives every orientation is described as it stands."""
        self.network.require("understanding", "describing")
        if isinstance(source, Picture):
            return list(self.estimate_photos(self._photos(source, boxes), describe=True))
        records = _listed(source)
        unposed = [record.image is not None and not all(it.orientation for it in record.objects) for record in records]
        seen = self.estimate_photos(
            self._photos([r for r, flag in zip(records, unposed, strict=True) if flag], boxes), True
        )
        scenes = self._scenes([record for record, flag in zip(records, unposed, strict=True) if not flag])
        told = (
            record
            for batch in batched(scenes, _IMAGES_PER_BATCH)
            for record in self._described(batch, [Prompt(scene.caption or "") for scene in batch])
        )
        return [next(seen if flag else told) for flag in unposed]

    def _scenes(self, records: Sequence[SceneRecord]) -> list[SceneRecord]:
        def check(record: SceneRecord) -> SceneRecord:
            self.network.reader.language.check_length(record.caption or "", record.origin)
            return framed(record)

        return map_reporting_all_faults(check, records)

    def _described(self, records: list[SceneRecord], prompts: list[Prompt]) -> list[SceneRecord]:
        layouts = layouts_of(records)
        described = []
        written = self.write_lines(prompts, layouts)
        for record, layout, lines, facts in zip(records, layouts, written, spatial_facts(layouts), strict=True):
            lines = [agreeing_with(*pair) for pair in zip(lines, facts, strict=True)]
            described.append(record.model_copy(update={"spatial_text": spatial_text(layout.categories, lines)}))
        return described

    def write_lines(self, prompts: Sequence[Prompt], layouts: Sequence[Layout]) -> list[list[str]]:
        """The language model's line for each object, unedited. A long scene goes in parts that overlap by one."""
        parts = []
        for number, (prompt, layout) in enumerate(zip(prompts, layouts, strict=True)):
            for start in range(0, max(len(layout) - 1, 1), MAX_LINES - 1):
                rows = slice(start, start + MAX_LINES)
                part = layout.take(range(len(layout))[rows])
                parts.append(
                    (number, Prompt(prompt.caption, prompt.picture, prompt.boxes[rows], prompt.crops[rows], part))
                )
        lines: list[list[str]] = [[] for _ in prompts]
        for batch in batched(parts, 2 * _IMAGES_PER_BATCH):
            asked = [part for _, part in batch]
            drafts = [
                list(map(line_of, facts))
                for facts in spatial_facts([it.layout for it in asked if it.layout is not None])
            ]
            with self.network.autocast():
                answers = self.network.reader.write(asked, drafts)
            for (number, _), answer in zip(batch, answers, strict=True):
                lines[number] += answer[bool(lines[number]) :]
        return lines

    def generate(
        self,
        scenes: SceneRecord | Sequence[SceneRecord],
        seed: int | None = None,
        steps: int | None = None,
        guidance: float | None = None,
    ) -> list[Image.Image]:
        """A picture of each scene, at its width and height. Without a seed, the noise is that of seed 0."""
        return list(self.generate_lazily(scenes, seed, steps, guidance))

    def generate_lazily(
        self,
        scenes: SceneRecord | Sequence[SceneRecord],
        seed: int | Sequence[int] | None = None,
        steps: int | None = None,
        guidance: float | None = None,
    ) -> Iterator[Image.Image]:
        """As `generate`, a batch at a time. A sequence of seeds gives each picture its own noise."""
        self.network.require("generation", "generating")
        records = self._scenes(_listed(scenes))
        seeds = seed if isinstance(seed, Sequence) else [seed or 0] * len(records)
        orders = [
            Order(Prompt(r.caption or "", layout=layout))
            for r, layout in zip(records, layouts_of(records), strict=True)
        ]
        for record, canvas in zip(records, self._sample(orders, seeds, steps, guidance), strict=True):
            yield from_canvas(canvas, record.size_px)

    def rotate(
        self,
        picture: Picture,
        box: Box,
        azimuth: float,
        polar: float | None = None,
        rotation: float | None = None,
        seed: int | None = None,
        steps: int | None = None,
        guidance: float | None = None,
    ) -> Image.Image:
        """The picture with the boxed object facing the given way. An angle that is left out stays as estimated."""
        photo = self._posed(picture, box)
        now = photo.record.objects[0].angles_deg()
        with faults_at("the new orientation"):
            target = Orientation(
                azimuth=azimuth,
                polar=now[1] if polar is None else polar,
                rotation=now[2] if rotation is None else rotation,
            )
        return next(self.turn([photo], [target], seed, steps, guidance))

    def turntable(
        self,
        picture: Picture,
        box: Box,
        frames: int = 24,
        seed: int | None = None,
        steps: int | None = None,
        guidance: float | None = None,
    ) -> list[Image.Image]:
        """One whole turn about the object's own up axis, from where it now faces."""
        if not 2 <= frames <= 360:
            raise InputError(f"a turntable has 2 to 360 frames, not {frames}")
        photo = self._posed(picture, box)
        azimuth, polar, rotation = photo.record.objects[0].angles_deg()
        targets = [
            Orientation(azimuth=azimuth + 360 * n / frames, polar=polar, rotation=rotation) for n in range(frames)
        ]
        return list(self.turn([photo] * frames, targets, seed, steps, guidance))

    def _posed(self, picture: Picture, box: Box) -> Photo:
        self.network.require("novel_views", "turning an object")
        photo = self.photo(picture, [box])
        return photo._replace(record=require_orientations(next(self.estimate_photos([photo]))))

    def turn(
        self,
        photos: Sequence[Photo],
        targets: Sequence[Orientation],
        seed: int | None = None,
        steps: int | None = None,
        guidance: float | None = None,
    ) -> Iterator[Image.Image]:
        """Each photo with its first object, whose pose is known, turned. The pixels away from it stay."""
        self.network.require("novel_views", "turning an object")
        config, orders, regions = self.network.config, [], []
        for photo, layout, target in zip(photos, layouts_of([photo.record for photo in photos]), targets, strict=True):
            before = layout.take([0])
            after = before.turned(torch.tensor([[target.azimuth, target.polar, target.rotation]]))
            prompt = Prompt(picture=to_canvas(photo.image, config.language.image_px), layout=after)
            orders.append(Order(prompt, to_canvas(photo.image, config.image_px), before))
            regions.append(pixel_boxes(torch.cat([before.boxes, after.boxes]), photo.record))
        canvases = self._sample(orders, [seed or 0] * len(orders), steps, guidance)
        for photo, canvas, boxes in zip(photos, canvases, regions, strict=True):
            yield paste_regions(photo.image, from_canvas(canvas, photo.image.size), boxes)

    def _sample(
        self, orders: list[Order], seeds: Sequence[int], steps: int | None, guidance: float | None
    ) -> Iterator[Image.Image]:
        size = math.ceil(_PIXELS_PER_BATCH / self.network.config.image_px**2)
        for start in range(0, len(orders), size):
            yield from map(
                to_image, self._denoise(orders[start : start + size], seeds[start : start + size], steps, guidance)
            )

    @torch.no_grad()
    def _denoise(self, orders: list[Order], seeds: Sequence[int], steps: int | None, guidance: float | None) -> Tensor:
        network = self.network
        # The paper's bridge: the model first puts the poses into words, and the queries read those too.
        prompts = [order.prompt for order in orders]
        heads = [p.layout.take(range(len(p.layout))[:MAX_LINES]) for p in prompts if p.layout is not None]
        for prompt, lines in zip(prompts, self.write_lines(prompts, heads), strict=True):
            prompt.lines = lines
        shape = (network.autoencoder.channels, network.latent_side, network.latent_side)
        with network.autocast():
            conditions = network.conditions(orders, Memo())

            def velocity(latents: Tensor, sigma: Tensor, conditioned: bool) -> Tensor:
                return network.generator(
                    latents, sigma, conditions, torch.full_like(sigma, conditioned, dtype=torch.bool)
                )

            noise = seeded_noise(shape, seeds, network.device)
            return network.autoencoder.decode(network.flow.sample(velocity, noise, steps, guidance))


def _mirrored(prompt: Prompt) -> Prompt:
    assert prompt.picture is not None
    return Prompt("", prompt.picture.flip(-1), mirrored_boxes(prompt.boxes), [crop.flip(-1) for crop in prompt.crops])
