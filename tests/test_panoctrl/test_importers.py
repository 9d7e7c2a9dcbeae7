"""Each importer on a file written to its specification, with boxes worked out apart from it."""

import json
import math
import re

import numpy as np
import py360convert
import pytest
from PIL import Image

from panoctrl.cli import main
from panoctrl.data.importers import IMPORTERS
from panoctrl.records import PanoRecord
from shared.errors import InputError
from shared.records.files import read_records


def coco(folder, *bboxes):
    (folder / "images").mkdir()
    Image.new("RGB", (720, 360)).save(folder / "images/a.jpg")
    (folder / "annotations").mkdir()
    content = {
        "images": [{"id": "1", "file_name": "a.png", "width": "720", "height": 360}],
        "categories": [{"id": 7, "name": "Potted plant"}],
        "annotations": [{"image_id": 1, "category_id": 7, "bbox": bbox} for bbox in bboxes],
    }
    (folder / "annotations/train.json").write_text(json.dumps(content))
    return folder


def boxes(record):
    return [tuple(thing.bfov.model_dump().values()) for thing in record.objects]


def test_coco_joins_an_object_that_the_seam_splits(tmp_path):
    coco(tmp_path, [530, 170, 20, 20], [0, 170, 15, 20], [715, 171, 5, 18])
    main(["import", "coco", str(tmp_path), "--split", "train", "--output", str(tmp_path / "out.jsonl")])
    (record,) = read_records(tmp_path / "out.jsonl", PanoRecord)
    assert record.image == tmp_path / "images/a.jpg" and record.objects[0].category == "plant"
    assert boxes(record) == [pytest.approx((90, 0, 10, 10), abs=0.1), pytest.approx((-177.5, 0, 10, 10), abs=0.1)]


def test_pandora_mixes_radians_and_degrees(tmp_path):
    (record,) = IMPORTERS["pandora"](
        coco(tmp_path, [-math.pi / 2, math.pi / 6, 40, 20, 0], [0, 0, 40, 20, 90]), None, None
    )
    assert boxes(record) == [(-90, 30, 40, 20), (0, 0, 20, 40)]


@pytest.mark.parametrize(
    ("name", "bbox", "hint"),
    [("coco", [-2.9, -0.2, 7, 8, 0], "import pandora"), ("pandora", [530, 170, 20, 20], "import coco")],
)
def test_the_wrong_dialect_is_refused(tmp_path, name, bbox, hint):
    with pytest.raises(InputError, match=hint):
        IMPORTERS[name](coco(tmp_path, bbox), None, None)


def test_360indoor(tmp_path):
    Image.new("RGB", (64, 32)).save(tmp_path / "room.jpg")
    (tmp_path / "room.json").write_text(
        json.dumps({"boxes": [[1440, 640, math.pi / 2, -math.pi / 6, 30, 50, "light"]]})
    )
    (record,) = IMPORTERS["360indoor"](tmp_path, None, None)
    assert (record.objects[0].category, boxes(record)) == ("lamp", [(90, -30, 30, 50)])


def test_matterport_stitches_its_skybox(tmp_path):
    lon, lat = np.meshgrid((np.arange(128) + 0.5) / 64 * np.pi - np.pi, np.pi / 2 - (np.arange(64) + 0.5) / 64 * np.pi)
    panorama = 127 + 120 * np.stack([np.cos(lat) * np.sin(lon), np.sin(lat), np.cos(lat) * np.cos(lon)], -1)
    faces = py360convert.e2c(panorama, 64, cube_format="dict")
    skybox = [np.rot90(faces["U"]), *(faces[name] for name in "LFRB"), np.rot90(faces["D"], -1)]
    (tmp_path / "house/matterport_skybox_images").mkdir(parents=True)
    for number, face in enumerate(skybox):
        Image.fromarray(face.astype(np.uint8)).save(
            tmp_path / f"house/matterport_skybox_images/v_skybox{number}_sami.jpg", quality=98
        )
    (record,) = IMPORTERS["matterport"](tmp_path, None, None)
    assert np.abs(np.array(Image.open(record.image)) - panorama).max() < 10


def test_a_folder_gives_captions_and_names_every_partial_panorama(tmp_path, capsys):
    Image.new("RGB", (64, 32)).save(tmp_path / "café 1.JPG")
    (tmp_path / "café 1.txt").write_bytes("\ufeffA café\r\n".encode())
    (tmp_path / "._café 1.JPG").write_text("what macOS leaves")
    assert [record.caption for record in IMPORTERS["folder"](tmp_path, None, None)] == ["A café"]
    for name in ("b.png", "c.png"):
        Image.new("RGB", (90, 20)).save(tmp_path / name)
    assert len(IMPORTERS["folder"](tmp_path, None, None)) == 1
    assert re.search(r"(?s)2 images: not 2:1.*b\.png is 90×20, but a full panorama.*c\.png", capsys.readouterr().err)


def test_real_files_import(real_data):
    rooms = IMPORTERS["coco"](real_data / "sun360/instances.json", None, None)
    assert len(rooms) == 60 and 1050 < sum(len(room.objects) for room in rooms) < 1136
    (record,) = IMPORTERS["360indoor"](real_data / "360indoor", None, None)
    native = json.loads(next((real_data / "360indoor").glob("*.json")).read_text())["boxes"]
    for (x_px, y_px, *_), thing in zip(native, record.objects, strict=True):
        assert (thing.bfov.lon, thing.bfov.lat) == pytest.approx(
            (x_px / 1920 * 360 - 180, 90 - y_px / 960 * 180), abs=0.5
        )
