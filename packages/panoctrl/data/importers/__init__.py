"""Public datasets as records. Each importer takes the source, a split's name, and the images' folder."""

from collections.abc import Callable
from pathlib import Path

from panoctrl.data.importers.coco import import_coco, import_pandora
from panoctrl.data.importers.folder import import_folder
from panoctrl.data.importers.indoor360 import import_360indoor
from panoctrl.data.importers.matterport import import_matterport
from panoctrl.records import PanoRecord

IMPORTERS: dict[str, Callable[[Path, str | None, Path | None], list[PanoRecord]]] = {
    "360indoor": import_360indoor,
    "coco": import_coco,
    "folder": import_folder,
    "matterport": import_matterport,
    "pandora": import_pandora,
}
