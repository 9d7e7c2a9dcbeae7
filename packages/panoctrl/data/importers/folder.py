"""A folder of panoramas with no boxes, such as LayerPano3D's or one's own."""

from pathlib import Path

from panoctrl.records import PanoRecord, check_panorama
from shared.datasets.left_out import LeftOut, pictures_in
from shared.records.files import read_text
from shared.records.sources import refuse_split


def caption_in(path: Path) -> str | None:
    return (" ".join(read_text(path).split()) or None) if path.is_file() else None


def import_folder(source: Path, split: str | None = None, images: Path | None = None) -> list[PanoRecord]:
    """A text file of the same name holds a panorama's caption."""
    refuse_split(split)
    name, left_out, records = source.resolve().name, LeftOut(), []
    for image in pictures_in(images or source, left_out):
        with left_out.trying("images", source, "a folder of panoramas"):
            caption = caption_in(image.with_suffix(".txt"))
            record = PanoRecord(image=image.absolute(), caption=caption, source=name, objects=[])
            records.append(check_panorama(record.named(source)))
    left_out.report(bool(records))
    return records
