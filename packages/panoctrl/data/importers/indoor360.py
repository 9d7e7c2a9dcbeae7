"""360-Indoor's native files, one for each panorama."""

from pathlib import Path

from panoctrl.data.importers.coco import spherical_object
from panoctrl.records import PanoRecord, check_panorama
from shared.datasets.left_out import LeftOut
from shared.progress import progress
from shared.records.files import read_json
from shared.records.sources import annotation_files, find_image, image_folders, refuse_split


def import_360indoor(source: Path, split: str | None = None, images: Path | None = None) -> list[PanoRecord]:
    """`boxes` hold x, y, longitude and latitude in radians, two spans in degrees, and a name."""
    refuse_split(split)
    left_out, records = LeftOut(), []
    for path in progress(annotation_files(source, None), "Reading"):
        with left_out.trying("images", path, "a 360-Indoor annotation"):
            boxes, image = read_json(path)["boxes"], find_image(image_folders(path, images), path.stem)
            record = check_panorama(PanoRecord(image=image, source="360indoor", objects=[]).named(path))
            for number, box in enumerate(boxes):
                with left_out.trying("objects", f"{path}: boxes.{number}", "a 360-Indoor box"):
                    _, _, *bbox, name = box
                    record.objects.append(spherical_object(name, bbox))
            records.append(record)
    return left_out.labelled(records)
