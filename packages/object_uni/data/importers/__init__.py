"""Public datasets as records. Each importer takes the source, a split's name, and the images' folder."""

from collections.abc import Callable
from pathlib import Path

from object_uni.data.importers.coco import import_coco
from object_uni.data.importers.imagenet3d import import_imagenet3d
from object_uni.data.importers.kitti import import_kitti
from object_uni.data.importers.objectron import import_objectron
from object_uni.data.importers.omni3d import import_omni3d
from object_uni.data.importers.omninocs import import_omninocs
from object_uni.records import SceneRecord

IMPORTERS: dict[str, Callable[[Path, str | None, Path | None], list[SceneRecord]]] = {
    "coco": import_coco,
    "imagenet3d": import_imagenet3d,
    "kitti": import_kitti,
    "objectron": import_objectron,
    "omni3d": import_omni3d,
    "omninocs": import_omninocs,
}
