"""Files rebuilt from the bug reports of neighbouring tools."""

import numpy as np
import pytest

from object_uni.data.importers import IMPORTERS as OBJECT_IMPORTERS
from panoctrl.data.importers import IMPORTERS
from shared.errors import InputError
from shared.records.images import open_image


@pytest.fixture
def awkward(real_data):
    return real_data / "awkward"


@pytest.mark.parametrize(
    ("kind", "name", "cause"),
    [
        ("folder", "partial", "partial panorama"),
        ("folder", "tilted", "is tilted"),
        ("coco", "fractions", "fractions of"),
    ],
)
def test_refused(awkward, kind, name, cause):
    with pytest.raises(InputError, match=cause):
        IMPORTERS[kind](awkward / name, None, None)


@pytest.mark.parametrize(
    ("kind", "name", "split", "spans_deg"),
    [
        ("folder", "resized", None, [[]]),
        ("folder", "formats", None, [[], [], []]),
        ("coco", "empty_box", None, [[(35, 28)]]),
        ("coco", "cvat", None, [[(14, 70)]]),
        ("coco", "label_studio", None, [[(35, 28)], []]),
        ("coco", "roboflow", "train", [[(35, 28)]]),
        ("coco", "roboflow", "valid", [[(35, 28)]]),
    ],
)
def test_imported(awkward, kind, name, split, spans_deg):
    records = IMPORTERS[kind](awkward / name, split, None)
    assert [[(round(it.bfov.width), round(it.bfov.height)) for it in record.objects] for record in records] == spans_deg
    assert {record.source for record in records} == {name}


def test_a_point_cloud_s_label(awkward):
    (record,) = OBJECT_IMPORTERS["kitti"](awkward / "kitti", "train", None)
    assert record.boxes == [pytest.approx((122, 50, 218, 90), abs=4)]


def test_photos(awkward):
    assert open_image(awkward / "photos/iphone.HEIC").size == (2566, 3313)
    assert np.array(open_image(awkward / "photos/grey16.pgm")).min() == 32
