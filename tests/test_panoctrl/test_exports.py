"""Panoramas and their labels as cameras, editors and labelling tools write them."""

import json
import os

import pytest
from PIL import Image

from panoctrl.cli import main
from panoctrl.data.importers import IMPORTERS
from panoctrl.records import PanoRecord, check_panorama
from shared.errors import InputError
from shared.records.files import read_records

BOX = [170, 85, 20, 10]  # a degree a pixel, straight ahead


def picture(path, size=(360, 180), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size).save(path, **options)
    return path


def labels(path, names, *annotations, size=(360, 180)):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = {
        "images": [{"id": n, "file_name": name, "width": size[0], "height": size[1]} for n, name in enumerate(names)],
        "categories": [{"id": 0, "name": "sofa"}],
        "annotations": [{"image_id": 0, "category_id": 0, "bbox": BOX} | it for it in annotations or [{}]],
    }
    path.write_text(json.dumps(content))


def coco(source, split=None):
    return IMPORTERS["coco"](source, split, None)


def spans(record):
    return [(round(thing.bfov.width), round(thing.bfov.height)) for thing in record.objects]


def xmp(as_attributes, **fields):
    attributes = "".join(f' G:{name}="{value}"' for name, value in fields.items()) * as_attributes
    elements = "".join(f"<G:{name}> {value} </G:{name}>" for name, value in fields.items()) * (not as_attributes)
    return (
        '<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="rdf"><r:Description r:about=""/>'
        f'<r:Description xmlns:G="http://ns.google.com/photos/1.0/panorama/"{attributes}>{elements}</r:Description>'
        '</r:RDF></x:xmpmeta><?xpacket end="w"?>'
    ).encode()


def cropped(width, height):
    full = {"FullPanoWidthPixels": 8000, "FullPanoHeightPixels": 4000}
    return full | {"CroppedAreaImageWidthPixels": width, "CroppedAreaImageHeightPixels": height}


@pytest.mark.parametrize("as_attributes", [False, True])
@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (cropped(4000, 2000), "partial panorama.* 4000×2000 of 8000×4000"),
        (cropped(8000, 3000), "partial panorama"),
        ({"PosePitchDegrees": 15.0, "PoseRollDegrees": -40}, "tilted.* pitch of 15° and a roll of -40°"),
        ({"PoseRollDegrees": 180}, "tilted"),
        ({"ProjectionType": "cylindrical"}, "not equirectangular"),
    ],
)
def test_what_is_not_a_level_sphere_is_refused_everywhere(tmp_path, as_attributes, fields, cause):
    path = picture(tmp_path / "a.jpg", xmp=xmp(as_attributes, **fields))
    labels(tmp_path / "c.json", ["a.jpg"])
    for read in IMPORTERS["folder"], IMPORTERS["coco"], lambda *_: check_panorama(PanoRecord(image=path, objects=[])):
        with pytest.raises(InputError, match=cause):
            read(tmp_path, None, None)


@pytest.mark.parametrize(
    "packet",
    [xmp(True, **cropped(8000, 4000), PoseHeadingDegrees=90, PosePitchDegrees=0.4, PoseRollDegrees=359.5), b"<broken"],
    ids=["resized", "broken"],
)
def test_stale_sizes_and_broken_metadata_refuse_nothing(tmp_path, packet):
    picture(tmp_path / "a.jpg", xmp=packet)
    assert len(IMPORTERS["folder"](tmp_path, None, None)) == 1


def test_a_folder_gives_all_that_can_be_read_and_names_the_rest(tmp_path, capsys):
    for name in ("rooms/a.jpg", "rooms/b.TIF", "rooms/c.avif", "elsewhere/d.bmp", os.fsdecode(b"rooms/\xe9.png")):
        picture(tmp_path / name, (8, 4))
    for name in ("e.hdr", "f.dng", "g.jpg"):
        (tmp_path / "rooms" / name).write_text("#?RADIANCE")
    (tmp_path / "rooms/linked").symlink_to("../elsewhere")
    (tmp_path / "rooms/loop").symlink_to(".")
    records = IMPORTERS["folder"](tmp_path / "rooms", None, None)
    assert [record.image.name for record in records] == ["a.jpg", "b.TIF", "c.avif", "d.bmp"]
    told = capsys.readouterr().err
    for part in ("2 images: unreadable", "e.hdr: it has a high dynamic range", "f.dng", "g.jpg", "1 images: names"):
        assert part in told


def test_each_bad_annotation_is_left_out_named_and_counted(tmp_path, capsys):
    picture(tmp_path / "a.jpg")
    faults = {
        "empty boxes": {"bbox": [0, 0, 0, 0]},
        "boxes as fractions": {"bbox": [0.2, 0.4, 0.1, 0.15]},
        "outside the image": {"bbox": [10, 500, 20, 20]},
        "no box": {"bbox": []},
        "of no listed category": {"category_id": 9},
        "on no listed image": {"image_id": 9},
        "malformed": {"bbox": [1, 2, None, 4]},
    }
    labels(tmp_path / "c.json", ["a.jpg", "gone.jpg"], {}, *faults.values())
    assert [spans(record) for record in coco(tmp_path)] == [[(20, 10)]]
    told = capsys.readouterr().err
    for number, reason in enumerate(faults, 1):
        assert f"Left out 1 objects: {reason}.\n  {tmp_path / 'c.json'}: annotations.{number}" in told
    assert "Left out 1 images: missing." in told and "gone.jpg" in told


def test_a_file_of_fractions_is_refused_for_that(tmp_path):
    picture(tmp_path / "a.jpg")
    labels(tmp_path / "c.json", ["a.jpg"], {"bbox": [0.2, 0.4, 0.1, 0.15]}, {"bbox": [0.9, 0, 0.1, 1]})
    with pytest.raises(InputError, match="looks like fractions of the image"):
        coco(tmp_path)


def test_cvat_s_folders_and_turned_boxes(tmp_path):
    for split in ("Train", "Validation"):
        picture(tmp_path / f"images/{split}/day/a.jpg")
        turns = ({"attributes": {"rotation": angle}} for angle in (0, 90, 315))
        labels(tmp_path / f"annotations/instances_{split}.json", ["day/a.jpg"], *turns)
    (record,) = coco(tmp_path, "val")
    assert record.image == tmp_path / "images/Validation/day/a.jpg"
    assert spans(record) == [(20, 10), (10, 20), (21, 21)]


@pytest.mark.parametrize("size", [(None, None), (720, 360)])
@pytest.mark.parametrize(
    "name",
    [
        "images\\my room.jpg",
        "C:\\Users\\me\\media\\upload\\1\\My Room.JPG",
        "../../label-studio/media/upload/1/my room.jpg",
        "/data/local-files/?d=rooms%2Fmy%20room.jpg",
        "s3://bucket/rooms/my%20room.jpg?signature=a/b.c",
    ],
)
def test_label_studio_s_names_and_sizes(tmp_path, name, size):
    picture(tmp_path / "images/my room.jpg")
    labels(tmp_path / "result.json", [name], {"bbox": [edge * (2 if size[0] else 1) for edge in BOX]}, size=size)
    (tmp_path / "notes.json").write_text("{}")
    (record,) = coco(tmp_path)
    assert (record.image, spans(record)) == (tmp_path / "images/my room.jpg", [(20, 10)])


@pytest.mark.parametrize("names", [["day/a.jpg"], ["/one/b.jpg", "/other/b.jpg"], ["c.jpg"]])
def test_another_picture_of_the_same_name_is_not_taken(tmp_path, names):
    for name in ("day/b.jpg", "night/a.jpg", "day/c.jpg", "night/c.jpg"):
        picture(tmp_path / name)
    labels(tmp_path / "c.json", names)
    with pytest.raises(InputError, match=r"images: (missing|ambiguous)"):
        coco(tmp_path)


def test_roboflow_s_splits_have_one_source(tmp_path):
    for split in ("train", "valid"):
        picture(tmp_path / f"rooms/{split}/a.jpg")
        labels(tmp_path / f"rooms/{split}/_annotations.coco.json", ["a.jpg"])
    records = [record for split in ("train", "valid", "validation", None) for record in coco(tmp_path / "rooms", split)]
    records += coco(tmp_path / "rooms/valid/_annotations.coco.json")
    assert [record.image.parent.name for record in records] == ["train", "valid", "valid", "train", "valid", "valid"]
    assert {record.source for record in records} == {"rooms"}


@pytest.mark.parametrize("output", ["c.json", "a.jpg"])
def test_an_import_overwrites_nothing_that_it_found(tmp_path, output):
    picture(tmp_path / "a.jpg")
    labels(tmp_path / "c.json", ["a.jpg"])
    before = (tmp_path / output).read_bytes()
    with pytest.raises(SystemExit, match="one of this command's inputs"):
        main(["import", "coco", str(tmp_path), "--output", str(tmp_path / output)])
    assert (tmp_path / output).read_bytes() == before


def test_a_building_stays_on_one_side_and_a_dataset_is_not_replaced(tmp_path):
    for number in range(12):
        folder = tmp_path / f"scans/house{number % 3}/matterport_skybox_images"
        folder.mkdir(parents=True, exist_ok=True)
        for face in range(6):
            Image.effect_noise((4, 4), 90).resize((16, 16)).save(folder / f"{number}_skybox{face}_sami.jpg")
    sofa = {"category": "sofa", "bfov": {"lon": 0, "lat": 0, "width": 30, "height": 30}}
    records = IMPORTERS["matterport"](tmp_path / "scans", None, None)
    lines = (json.dumps(record.model_dump(mode="json") | {"objects": [sofa]}) for record in records)
    (tmp_path / "all.jsonl").write_text("\n".join(lines))
    arguments = ["build", str(tmp_path / "all.jsonl"), "--output", str(tmp_path / "out"), "--captions", "0"]
    main(arguments)
    train, test = (read_records(tmp_path / f"out/{split}.jsonl", PanoRecord) for split in ("train", "test"))
    assert (len(train), len(test), len({record.image.parent for record in test})) == (8, 4, 1)
    main(arguments)
    with pytest.raises(SystemExit, match=r"another job's train\.jsonl"):
        main([*arguments, "--seed", "1"])
    main([*arguments, "--test-share", "0", "--overwrite"])
    assert len(read_records(tmp_path / "out/train.jsonl", PanoRecord)) == 12
