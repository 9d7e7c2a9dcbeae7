"""A folder of panoramas with no boxes, such as LayerPano3D's or one's own."""

from pathlib import Path

from tqdm import tqdm

from panoctrl.records import PanoRecord, check_panorama
from shared.records.files import map_reporting_all_faults, read_text
from shared.records.images import list_images
from shared.records.sources import refuse_split


def caption_in(path: Path) -> str | None:
    return (" ".join(read_text(path).split()) or None) if path.is_file() else None


def import_folder(source: Path, split: str | None = None, images: Path | None = None) -> list[PanoRecord]:
    """A text file of the same name holds a panorama's caption."""
    refuse_split(split)
    name = source.resolve().name

    def record(image: Path) -> PanoRecord:
        caption = caption_in(image.with_suffix(".txt"))
        return check_panorama(
            PanoRecord(image=image.absolute(), caption=caption, source=name, objects=[]).named(source)
        )

    return map_reporting_all_faults(record, tqdm(list_images(images or source), "Checking", delay=2))
