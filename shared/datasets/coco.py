"""Files in COCO's structure, as datasets and labelling tools write them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from shared.datasets.left_out import LeftOut
from shared.errors import InputError, Unusable
from shared.progress import progress
from shared.records.categories import canonical_category
from shared.records.files import expecting, read_json
from shared.records.images import Header, image_header
from shared.records.sources import ExportedPictures, annotation_files, dataset_name

LAYOUT = "a COCO annotation"
_SAME_SHAPE = 0.02


class Annotation(NamedTuple):
    place: str  # for messages
    category: str
    bbox: list[float]
    rotation_deg: float  # CVAT's, about the box's centre
    crowd: bool


class CocoImage(NamedTuple):
    place: str
    path: Path
    header: Header
    labelled_px: tuple[float, float]  # the width and height that its boxes refer to
    annotations: list[Annotation]
    dataset: str

    def pixel_box(self, annotation: Annotation) -> tuple[float, float, float, float]:
        """x1, y1, x2, y2 around the annotation in the upright picture. It is not clipped."""
        bbox = annotation.bbox
        if len(bbox) != 4:
            raise Unusable(f"bbox {bbox} is not x, y, width and height")
        x, y, width, height = bbox
        if min(width, height) <= 0:
            raise Unusable(f"bbox {bbox} has no area", "empty boxes")
        if min(x, y) > -0.5 and max(bbox) <= 1 and min(self.labelled_px) > 16:
            raise Unusable(f"bbox {bbox} looks like fractions of the image; export it in pixels", "boxes as fractions")
        sin, cos = (abs(part(math.radians(annotation.rotation_deg))) for part in (math.sin, math.cos))
        x, y = x + width / 2, y + height / 2
        across, down = (cos * width + sin * height) / 2, (sin * width + cos * height) / 2
        upright = _same_shape(self.labelled_px, self.header.size_px)
        scale = (self.header.size_px if upright else self.header.stored_size_px)[0] / self.labelled_px[0]
        x1, y1, x2, y2 = (round(scale * edge, 2) for edge in (x - across, y - down, x + across, y + down))
        x1, y1, x2, y2 = (x1, y1, x2, y2) if upright else self.header.upright_box((x1, y1, x2, y2))
        if min(x2, y2) <= 0 or x1 >= self.header.size_px[0] or y1 >= self.header.size_px[1]:
            raise Unusable(f"bbox {bbox} lies outside the image", "outside the image")
        return x1, y1, x2, y2


def _same_shape(first: tuple[float, float], second: tuple[float, float]) -> bool:
    return abs(math.log(first[0] * second[1] / (first[1] * second[0]))) < _SAME_SHAPE


def _labelled_size(image: dict[str, Any], path: Path, header: Header) -> tuple[float, float]:
    """A picture may have been resized since it was labelled, and some tools label its pixels as they are stored."""
    width, height = (float(image.get(side) or 0) for side in ("width", "height"))
    if min(width, height) <= 0:
        return header.size_px
    if not any(_same_shape((width, height), size) for size in (header.size_px, header.stored_size_px)):
        actual = "×".join(map(str, header.size_px))
        raise Unusable(f"{path} is {actual}, but was labelled at {width:g}×{height:g}", "labelled in another shape")
    return width, height


def _annotations(path: Path, coco: dict[str, Any], left_out: LeftOut) -> dict[str, list[Annotation]]:
    """By the id of their image."""
    names = {str(category["id"]): str(category.get("name") or "") for category in coco["categories"]}
    listed, by_image = {str(image.get("id")) for image in coco["images"]}, defaultdict(list)
    for number, entry in enumerate(coco.get("annotations") or []):
        place = f"{path}: annotations.{number}"
        with left_out.trying("objects", place, LAYOUT):
            image, category = str(entry["image_id"]), str(entry["category_id"])
            if image not in listed:
                raise Unusable(f"it names image {image}, which is not listed", "on no listed image")
            if category not in names:
                raise Unusable(f"it names category {category}, which is not listed", "of no listed category")
            if not entry.get("bbox"):
                raise Unusable("it has no bbox", "no box")
            attributes = entry.get("attributes")
            rotation_deg = float(attributes.get("rotation") or 0) if isinstance(attributes, dict) else 0
            bbox = list(map(float, entry["bbox"]))
            if not all(map(math.isfinite, [*bbox, rotation_deg])):
                raise Unusable(f"bbox {bbox}, or its rotation, is not finite")
            crowd = entry.get("iscrowd") in (1, "1")
            by_image[image].append(Annotation(place, canonical_category(names[category]), bbox, rotation_deg, crowd))
    return by_image


def _images(path: Path, coco: dict[str, Any], images: Path | None, left_out: LeftOut) -> Iterator[CocoImage]:
    with expecting(path, "a COCO file"):
        annotations, pictures = _annotations(path, coco, left_out), ExportedPictures(path, images)
        ids = Counter(str(image.get("id")) for image in coco["images"])
    found = []
    for number, image in enumerate(progress(coco["images"], path.name, unit=" images")):
        place = f"{path}: images.{number}"
        with left_out.trying("images", place, "a COCO image"):
            if ids[str(image["id"])] > 1:
                raise Unusable(f"another image has its id, {image['id']}", "ids that repeat")
            picture = pictures.find(image["file_name"])
            header = image_header(picture)
            labelled = _labelled_size(image, picture, header), annotations[str(image["id"])]
            found.append((image["file_name"], CocoImage(place, picture, header, *labelled, dataset_name(path))))
    claims = Counter(picture for picture, _ in {(image.path, name) for name, image in found})
    for name, image in found:
        if claims[image.path] == 1 or image.path == pictures.root / name:
            yield image
        else:
            left_out.add("images", "ambiguous", f"{image.place}: {name} and another name both end like {image.path}")


def coco_images(source: Path, split: str | None, images: Path | None, left_out: LeftOut) -> list[CocoImage]:
    """Of one file, or of all in a folder."""
    files, found = annotation_files(source, split), list[CocoImage]()
    has_instances = any(path.name.startswith("instances") for path in files)
    for path in files:
        if has_instances and path.name.startswith(("captions", "image_info", "person_keypoints")):
            left_out.add("files", "COCO's other tasks")
            continue
        coco = read_json(path)
        if isinstance(coco, dict) and {"images", "categories"} <= coco.keys():
            found += _images(path, coco, images, left_out)
        elif len(files) > 1:
            left_out.add("files", "not COCO", str(path))
        else:
            raise InputError(f"{path} is not a COCO file: it needs `images`, `categories` and `annotations`")
    return found
