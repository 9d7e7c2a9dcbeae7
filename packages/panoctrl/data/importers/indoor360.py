"""360-Indoor's native files, one for each panorama."""

from pathlib import Path

from panoctrl.data.importers.coco import spherical_object
from panoctrl.records import PanoRecord
from shared.records.files import expecting, map_reporting_all_faults, read_json
from shared.records.images import find_image
from shared.records.sources import annotation_files, image_folders, refuse_split


def import_360indoor(source: Path, split: str | None = None, images: Path | None = None) -> list[PanoRecord]:
    """`boxes` hold x, y, longitude and latitude in radians, two spans in degrees, and a name."""
    refuse_split(split)

    def record(path: Path) -> PanoRecord:
        with expecting(path, "a 360-Indoor annotation"):
            objects = [spherical_object(name, bbox) for _, _, *bbox, name in read_json(path)["boxes"]]
        return PanoRecord(image=find_image(image_folders(path, images), path.stem), source="360indoor", objects=objects)

    return map_reporting_all_faults(record, annotation_files(source, None))
