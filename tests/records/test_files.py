"""Manifests and images as people save them."""

import json

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms

from object_uni.records import SceneRecord
from panoctrl.records import PanoRecord
from shared.errors import InputError
from shared.records.files import read_records, write_records
from shared.records.images import image_header, image_size, open_image, save_image
from shared.records.splits import read_splits, split_of


def car(**changes):
    orientation = {"azimuth": 330, "polar": 80, "rotation": 0}
    return {"category": "car", "box": [1, 2, 30, 20], "orientation": orientation} | changes


def write(path, *records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def test_a_file_as_windows_saves_it_reads_like_a_clean_one(tmp_path):
    record = {"image": "mes photos/été.jpg", "objects": [car()]}
    typed = record | {"objects": [car(category=" CAR", orientation={"azimuth": -30, "polar": 80, "rotation": 360})]}
    line = json.dumps(typed, ensure_ascii=False)
    (tmp_path / "typed.jsonl").write_bytes(f"\ufeff\r\n{line}\r\n\r\n{line}\r\n".encode())
    clean = read_records(write(tmp_path / "clean.jsonl", record, record), SceneRecord)
    assert [r.model_dump() for r in read_records(tmp_path / "typed.jsonl", SceneRecord)] == [
        r.model_dump() for r in clean
    ]
    assert clean[0].image == tmp_path / "mes photos/été.jpg"


def test_one_indented_record_is_a_file_too(tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps({"objects": [car()]}, indent=2))
    assert read_records(tmp_path / "scene.json", SceneRecord)[0].objects[0].box == (1, 2, 30, 20)


def test_every_fault_is_named_at_once_with_file_line_and_field(tmp_path):
    faulty = [car(catgory="car"), car(box=[9, 2, 3, 20]), car(location=[0, 0, float("nan")]), car(box=None)]
    path = write(tmp_path / "m.jsonl", {"objects": [car()]}, *({"objects": [thing]} for thing in faulty))
    path.write_text(path.read_text() + '\n{"objects": [}')
    with pytest.raises(InputError) as error:
        read_records(path, SceneRecord)
    expected = [
        "2: objects.0.catgory: unknown field",
        "3: objects.0.box: 9,2,3,20 is empty or inverted",
        "4: objects.0.location.2: Input should be a finite number",
        "5: objects.0: an object needs a box",
        "6: invalid JSON",
    ]
    assert all(
        line.startswith(f"{path}:{start}") for line, start in zip(str(error.value).splitlines(), expected, strict=True)
    )


@pytest.mark.parametrize("name", ["Potted Plant", "potted_plant.", "\uff50lant", "potted\u00a0plant "])
def test_longitudes_wrap_and_synonyms_become_one_name(name):
    bfov = {"lon": 270, "lat": 0, "width": 10, "height": 10}
    (thing,) = PanoRecord(objects=[{"category": name, "bfov": bfov}]).objects
    assert (thing.category, thing.bfov.lon, thing.bfov.sector) == ("plant", -90, "left")


def test_written_records_find_their_images_from_any_folder(tmp_path):
    records = read_records(write(tmp_path / "a.jsonl", {"image": "images/1.jpg", "objects": []}), SceneRecord)
    for path in (tmp_path / "b.jsonl", tmp_path / "elsewhere/c.jsonl"):
        write_records(records, path)
        assert read_records(path, SceneRecord)[0].image == tmp_path / "images/1.jpg"
    assert json.loads((tmp_path / "b.jsonl").read_text())["image"] == "images/1.jpg"


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("train", "train"),
        ("Test-single", "test"),
        ("val2", "validation"),
        ("kitti_val", "validation"),
        ("latest", "train"),
    ],
)
def test_a_manifest_s_name_decides_its_split(tmp_path, name, split):
    assert split_of(tmp_path / f"{name}.jsonl") == split


def test_the_validation_slice_shares_no_instance_with_training(tmp_path):
    write(tmp_path / "train.jsonl", *({"image": f"{n}.jpg", "objects": [car(instance=n // 5)]} for n in range(100)))
    splits = read_splits([tmp_path], lambda path: read_records(path, SceneRecord))
    trained, held = (
        {record.objects[0].instance for record in records} for records in (splits.train, splits.validation)
    )
    assert (len(splits.train), len(splits.validation), trained & held) == (90, 10, set())


@pytest.mark.parametrize(
    ("image", "suffix", "colour"),
    [
        (Image.new("L", (4, 2), 90), "png", (90, 90, 90)),
        (Image.new("CMYK", (4, 2), (0, 255, 255, 0)), "tiff", (255, 0, 0)),
        (Image.new("RGBA", (4, 2), (0, 0, 0, 0)), "png", (255, 255, 255)),
        (Image.fromarray(np.full((2, 4), 90 * 257, np.uint16)), "png", (90, 90, 90)),
        (Image.fromarray(np.full((2, 4), 90 * 257, np.uint16)), "pgm", (90, 90, 90)),
        (Image.new("F", (4, 2), 90 / 255), "tiff", (90, 90, 90)),
    ],
)
def test_every_kind_of_pixel_opens_as_it_is_shown(tmp_path, image, suffix, colour):
    image.save(tmp_path / f"a.{suffix}")
    assert open_image(tmp_path / f"a.{suffix}").getpixel((0, 0)) == colour


def test_exif_rotation_is_applied(tmp_path):
    image, exif = Image.new("RGB", (4, 2)), Image.Exif()
    image.putpixel((0, 0), (255, 0, 0))
    exif[ExifTags.Base.Orientation] = 6
    image.save(tmp_path / "a.png", exif=exif)
    assert open_image(tmp_path / "a.png").getpixel((1, 0)) == (255, 0, 0)
    assert image_size(SceneRecord(image=tmp_path / "a.png", objects=[])) == (2, 4)


RECORDS = [{"caption": "a { sign", "objects": [car()]}, {"caption": "} [", "objects": []}]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS),
        "\n" + json.dumps(RECORDS, indent=2) + "\n",
        "[" + ",\n".join(map(json.dumps, RECORDS)) + "]",
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
def test_lines_arrays_and_indented_records_read_alike(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    records = read_records(tmp_path / "a.json", SceneRecord)
    assert [(record.caption, len(record.objects)) for record in records] == [("a { sign", 1), ("} [", 0)]
    assert len({record.origin for record in records}) == 2


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('[{"objects": []}, {"objcts": []}]', r"a.json:1 \(record 2\): objects: Field required"),
        ('{\n"objects": []}\n\n{\n"objects": 1}', "a.json:4: objects: Input should be a valid list"),
        ('{\n"objects": [\n}', "a.json:3: invalid JSON"),
        ("[" * 100_000, "a.json:1: invalid JSON: it is nested too deeply"),
        ('{"objects": []}\n' + '{"a":' * 100_000, "a.json:2: invalid JSON: it is nested too deeply"),
        ('{"width": ' + "9" * 5000 + "}", "too many digits"),
    ],
    ids=range(6),
)
def test_a_fault_in_any_form_of_file_is_placed(tmp_path, text, fault):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=fault):
        read_records(tmp_path / "a.json", SceneRecord)


def test_the_validation_slice_divides_no_group(tmp_path):
    write(tmp_path / "train.jsonl", *({"image": f"{n}.jpg", "group": f"{n % 20}", "objects": []} for n in range(100)))
    splits = read_splits([tmp_path], lambda path: read_records(path, PanoRecord))
    assert len(splits.validation) == 10 and len({record.group for record in splits.validation}) == 2


def test_a_heic_opens_upright(tmp_path):
    image, exif = Image.new("RGB", (128, 64)), Image.Exif()
    image.paste("red", (0, 0, 32, 32))
    exif[ExifTags.Base.Orientation] = 6
    pillow_heif.from_bytes("RGB", image.size, image.tobytes()).save(tmp_path / "a.HEIC", exif=exif.tobytes())
    opened = open_image(tmp_path / "a.HEIC")
    assert opened.size == image_size(SceneRecord(image=tmp_path / "a.HEIC", objects=[])) == (64, 128)
    assert opened.getpixel((48, 16)) == pytest.approx((255, 0, 0), abs=8)


@pytest.mark.parametrize("suffix", ["jpg", "tif", "webp", "avif"])
def test_a_turned_picture_s_size_is_that_of_its_pixels(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 8
    Image.new("RGB", (32, 16)).save(tmp_path / f"a.{suffix}", exif=exif)
    assert open_image(tmp_path / f"a.{suffix}").size == image_header(tmp_path / f"a.{suffix}").size_px == (16, 32)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_box_in_stored_pixels_follows_them_upright(tmp_path, orientation):
    image, exif = Image.new("RGB", (12, 8)), Image.Exif()
    image.paste("red", (1, 2, 4, 3))
    exif[ExifTags.Base.Orientation] = orientation
    image.save(tmp_path / "a.png", exif=exif)
    assert image_header(tmp_path / "a.png").upright_box((1, 2, 4, 3)) == open_image(tmp_path / "a.png").getbbox()


def test_light_is_not_clipped_into_a_picture(tmp_path):
    Image.new("F", (4, 2), 40.0).save(tmp_path / "a.tif")
    with pytest.raises(InputError, match="tone-map it"):
        open_image(tmp_path / "a.tif")


@pytest.mark.parametrize(("mode", "kept"), [("RGB", True), ("RGBA", True), ("L", False)])
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_a_colour_profile_is_kept_if_it_describes_the_pixels(tmp_path, mode, kept, suffix):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.new(mode, (4, 2)).save(tmp_path / "a.png", icc_profile=profile)
    save_image(open_image(tmp_path / "a.png"), tmp_path / f"b.{suffix}")
    assert (Image.open(tmp_path / f"b.{suffix}").info.get("icc_profile") == profile) == kept
