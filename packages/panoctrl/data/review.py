"""A page on which a person checks the annotations and rejects the bad ones."""

from pathlib import Path

from tqdm import tqdm

from panoctrl.drawing import draw_layout
from panoctrl.records import PanoRecord
from shared.records.files import write_text
from shared.records.guard import check_output
from shared.records.images import open_thumbnail, save_image
from shared.report.page import render

_WIDTH_PX = 1536  # enough to zoom into


def write_review(records: list[PanoRecord], folder: Path) -> Path:
    entries = []
    check_output(*folder.glob("*.jpg"))
    for number, record in enumerate(tqdm(records, "Drawing", delay=2), 1):
        image = open_thumbnail(record.image_path(), _WIDTH_PX).resize((_WIDTH_PX, _WIDTH_PX // 2))
        save_image(draw_layout(image, record.objects), folder / f"{number}.jpg")
        entries.append({"path": record.image_path().resolve(), "caption": record.caption or ""})
    write_text(folder / "index.html", render("panoctrl.data", "review.html", entries=entries))
    return folder / "index.html"
