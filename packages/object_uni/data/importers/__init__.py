"""Public datasets as records. Each importer takes the source, a split's name, and the images' folder."""

from collections.abc import Callable
from pathlib import Path

from object_uni.data.importers.kitti import import_kitti
from object_uni.records import SceneRecord

IMPORTERS: dict[str, Callable[[Path, str | None, Path | None], list[SceneRecord]]] = {
    "kitti": import_kitti,
}
