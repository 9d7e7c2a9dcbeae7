"""Each importer on a file written to its specification, with angles worked out apart from it."""

import json
import math
import os
import re
import struct

import av
import numpy as np
import pytest
from PIL import ExifTags, Image

from object_uni.cli import main
from object_uni.data.importers import IMPORTERS
from object_uni.layout import framed
from object_uni.losses import has_front
from object_uni.records import SceneRecord
from shared.errors import InputError
from shared.records.categories import canonical_category
from shared.records.files import read_records

# A car at this place, with rotation_y 1.57, is seen along its own ray at these angles.
CAR_AT, CAR_ANGLES = [-15.71, 1.415, 38.26], (22.28, 88.04, 0.39)
CAMERA = [[700, 0, 600], [0, 700, 180], [0, 0, 1]]


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, tuple):
        Image.new("RGB", content).save(path)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def reasons(capsys):
    """For which one thing each was left out."""
    return re.findall(r"^Left out 1 \w+: (.*)\.$", capsys.readouterr().err, re.MULTILINE)


@pytest.fixture
def kitti(tmp_path):
    car = "Car 0 0 1.96 280 180 340 230 1.5 1.8 4.2 -15.81 2.165 38.26 1.57"
    others = ["DontCare -1 -1 -10 1 1 99 99 -1 -1 -1 -1000 -1000 -1000 -10", car.replace("Car 0 0", "Car 0 2")]
    for frame in ("000007", "000008"):
        put(tmp_path / f"training/label_2/{frame}.txt", "\r\n".join([car, *others, ""]))
        put(tmp_path / f"training/calib/{frame}.txt", "P0: 1\nP2: 700 0 600 70 0 700 180 0 0 0 1 0\n")
        put(tmp_path / f"training/image_2/{frame}.png", (1200, 360))
    put(tmp_path / "ImageSets/val.txt", "000008\n")
    return tmp_path


def test_kitti(kitti, capsys):
    main(["import", "kitti", str(kitti), "--split", "val", "--output", str(kitti / "val.jsonl")])
    (record,) = read_records(kitti / "val.jsonl", SceneRecord)
    (car,) = record.objects
    assert (record.image.name, car.category, car.box, car.size) == (
        "000008.png",
        "car",
        (280, 180, 340, 230),
        (4.2, 1.8, 1.5),
    )
    assert car.location == pytest.approx(CAR_AT) and car.angles_deg() == pytest.approx(CAR_ANGLES, abs=0.011)
    assert capsys.readouterr().err.splitlines()[:2] == [
        "Left out 1 objects: DontCare or Misc.",
        "Left out 1 objects: largely hidden, or not known to be visible.",
    ]


def test_kitti_s_faults_are_named_together(kitti):
    put(kitti / "training/label_2/000007.txt", "\nCar 0 0 short")
    (kitti / "training/image_2/000008.png").unlink()
    with pytest.raises(InputError, match=r"(?s)000007\.txt:2 is not a KITTI label.*no image 000008"):
        IMPORTERS["kitti"](kitti, None, None)


def test_a_point_cloud_tool_s_labels_get_their_cuboids_boxes(kitti, capsys):
    def label(name, x, z):  # side on, 4 m long, and its near face 1 m before its centre
        return f"{name} 0 0 0 0 0 0 0 2 2 4 {x - 0.1} 1 {z} 0"

    others = [label("Car", 0, 90), label("Car", 0, -9), label("Car", 30, 9), "Car 0 0 short"]
    put(kitti / "training/label_2/0001.txt", "\n".join([label("Fire truck", 0, 11), *others]))
    (kitti / "training/calib/000007.txt").rename(kitti / "training/calib/0001.txt")
    (kitti / "training/image_2/000007.png").rename(kitti / "training/image_2/0001.png")
    put(kitti / "ImageSets/train.txt", "0001\n")
    (record,) = IMPORTERS["kitti"](kitti, "train", None)
    assert [(it.category, it.box) for it in record.objects] == [("fire truck", (460, 110, 740, 250))]
    assert reasons(capsys) == ["under 25 px high", "behind the camera", "more than 30% outside the image", "malformed"]


def test_omni3d(tmp_path, capsys):
    sin, cos = math.sin(1.57), math.cos(1.57)
    car = {"image_id": 4, "category_name": "car", "valid3D": True, "behind_camera": False, "center_cam": CAR_AT}
    car |= {"bbox2D_tight": [-1] * 4, "bbox2D_trunc": [280, 180, 340, 230], "dimensions": [1.8, 1.5, 4.2]}
    car["R_cam"] = [[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]
    image = {"id": 4, "file_path": "KITTI_object/7.png", "width": 1200, "height": 360, "K": CAMERA}
    car |= dict.fromkeys(("lidar_pts", "segmentation_pts", "depth_error", "visibility", "truncation"), -1)
    left_out = {
        "no valid cuboid": {"valid3D": False},
        "a size of 0 or less": {"dimensions": [1.8, 0, 4.2]},
        "no lidar points": {"lidar_pts": 0},
        "no segmentation points": {"segmentation_pts": 0},
        "a depth error over 0.5": {"depth_error": 0.6},
        "at most 25% visible": {"visibility": 0.25},
        "at least 75% truncated": {"truncation": 0.75},
        "dontcare, ignore or void": {"category_name": "void"},
        "outside the image": {"bbox2D_trunc": [-1] * 4, "bbox2D_proj": [1300, 0, 1400, 90]},
        "malformed": {"R_cam": -1},
    }
    annotations = [car, *(car | change for change in left_out.values())]
    put(tmp_path / "Omni3D/KITTI_val.json", json.dumps({"images": [image], "annotations": annotations}))
    put(tmp_path / "Omni3D/stats.json", '{"n_datasets": 1}')
    put(tmp_path / "KITTI_object/7.png", (1200, 360))
    (record,) = IMPORTERS["omni3d"](tmp_path / "Omni3D", None, None)
    assert reasons(capsys) == list(left_out)
    (thing,) = record.objects
    assert (record.source, thing.box, thing.size) == ("kitti", (280, 180, 340, 230), (4.2, 1.8, 1.5))
    assert thing.angles_deg() == pytest.approx(CAR_ANGLES, abs=0.011)


def omninocs(folder, subset, *names):
    """A shoe in each 120×160 picture."""
    matrix = [[-0.3217, 0.8993, -0.2962], [0.5779, -0.0613, -0.8138], [-0.75, -0.4330, -0.5]]
    shoe = {"rotation": matrix, "translation": [[0], [0], [2]], "size": [0.3, 0.1, 0.1]}
    frame = {
        "omninocs_name": "masks/f",
        "nocs_image_downscale": 4,
        "intrinsics": {"fx": 9, "fy": 9, "cx": 60, "cy": 80},
    }
    frame["objects"] = [shoe | {"object_id": 300, "category": "shoe"}]
    put(folder / f"{subset}_train_metadata.json", json.dumps([frame | {"image_name": name} for name in names]))
    mask = np.full((40, 30), 65535, np.uint16)
    mask[10:20, 5:25] = 300
    (folder / "masks").mkdir()
    Image.fromarray(mask).save(folder / "masks/f_instances.png")


@pytest.mark.parametrize(
    ("subset", "name", "picture"),
    [
        ("objectron", "shoe/batch-1/5/frame000040", "shoe/batch-1/5/frame000040.png"),
        ("Objectron", "shoe/batch-1/5/frame000040", "frames/shoe/batch-1/5/000040.jpg"),
        ("objectron", "shoe/batch-1/5/frame000040", "datasets/objectron/test/shoe_batch_1_5_0000040.jpg"),
        ("hypersim", "ai_001/cam_00/frame_0007", "ai_001/images/scene_cam_00_final_preview/frame.0007.tonemap.jpg"),
        ("nocs_real275", "nocs_real275/test/scene_1/0003", "real_test/scene_1/0003_color.png"),
    ],
)
def test_omninocs(tmp_path, subset, name, picture, capsys):
    omninocs(tmp_path / "labels", subset, name, name + "9")
    put(tmp_path / "rgb" / picture, (60, 80))  # extracted at half size
    (record,) = IMPORTERS["omninocs"](tmp_path / "labels", "train", tmp_path / "rgb")
    (thing,) = record.objects
    assert (record.image, thing.box, record.intrinsics.cx) == (tmp_path / "rgb" / picture, (10, 20, 50, 40), 30)
    assert thing.angles_deg() == pytest.approx((30, 60, 20), abs=0.02) and reasons(capsys) == ["missing"]
    assert record.video == thing.instance == ("objectron/shoe/batch-1/5" if name.startswith("shoe") else None)


def put_video(path):
    """21 frames, stored on their side. Upright, frame n has a band of grey 10 n along its top."""
    path.parent.mkdir(parents=True)
    with av.open(str(path), "w", format="mov") as video:
        stream = video.add_stream("mpeg4", 30, width=128, height=96)
        stream.set_display_rotation(-90)
        for number in range(21):
            stored = Image.new("RGB", (128, 96))
            stored.paste((10 * number,) * 3, (0, 0, 32, 96))
            video.mux(stream.encode(av.VideoFrame.from_image(stored)))
        video.mux(stream.encode())


def test_omninocs_takes_objectron_s_frames_from_the_videos_as_released(tmp_path, capsys):
    names = (f"book/batch-11/29/frame{number:06}" for number in (7, 19, 190))
    omninocs(tmp_path / "omninocs_release_objectron", "objectron", *names)
    put_video(tmp_path / "Objectron/videos/book/batch-11/29/video.MOV")
    records = IMPORTERS["omninocs"](tmp_path, "train", None)
    assert [Image.open(it.image).getpixel((48, 10))[0] for it in records] == pytest.approx([70, 190], abs=4)
    assert reasons(capsys) == ["missing"]


def imagenet3d(folder, annotations, orientation=1):
    (folder / "images/fire_truck").mkdir(parents=True)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.new("RGB", (100, 80)).save(folder / "images/fire_truck/n1.JPEG", exif=exif)
    (folder / "annotations/fire_truck").mkdir(parents=True)
    np.savez(folder / "annotations/fire_truck/n1.npz", annotations=np.array(annotations))
    put(folder / "lists/fire_truck_imagenet_val.txt", "n1\n")
    return IMPORTERS["imagenet3d"](folder, "val", None)


def test_imagenet3d(tmp_path):
    def truck(elevation_deg, **changes):
        angles = {
            "azimuth": np.float32(math.pi / 6),
            "elevation": math.radians(elevation_deg),
            "theta": math.radians(-10),
        }
        return {"class": "fire_truck", "bbox": np.array([5, 6, 70, 60]), "distance": 4, "px": 1, **angles, **changes}

    (record,) = imagenet3d(tmp_path, [truck(20), truck(350), truck(100), truck(20, ignore=1)])
    # Past the pole, the camera sees the far side, upside down.
    assert [thing.angles_deg() for thing in record.objects] == [(30, 70, 350), (30, 100, 350), (210, 10, 170)]
    assert (record.objects[0].category, record.objects[0].box) == ("fire truck", (5, 6, 70, 60))


@pytest.mark.parametrize(
    ("orientation", "box", "angles_deg"),
    [(2, (30, 6, 95, 60), (330, 90, 350)), (6, (20, 5, 74, 70), (30, 90, 280)), (5, (6, 5, 60, 70), (330, 90, 80))],
)
def test_imagenet3d_s_labels_turn_with_their_picture(tmp_path, orientation, box, angles_deg):
    angles = {"azimuth": math.radians(30), "elevation": 0, "theta": math.radians(10)}
    truck = {"class": "fire_truck", "bbox": [5, 6, 70, 60], "distance": 4, "px": 1, **angles}
    (thing,) = imagenet3d(tmp_path, [truck], orientation)[0].objects
    assert (thing.box, thing.angles_deg()) == (box, angles_deg)


def test_imagenet3d_s_round_classes_train_no_azimuth():
    names = map(canonical_category, ["hot_air_balloon", "erlenmeyer_flask", "plate", "fire_truck"])
    assert has_front(list(names)).tolist() == [False, False, False, True]


def test_imagenet3d_s_pickles_cannot_run_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(InputError, match="only plain data is read"):
        imagenet3d(tmp_path, [MakesAFolder()])
    assert not (tmp_path / "ran").exists()


def field(number, value):
    """Protocol buffers' wire format, by hand."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    body = value if isinstance(value, bytes) else struct.pack(f"<{len(value)}f", *value)
    return bytes([number << 3 | 2, len(body) & 127 | 128, len(body) >> 7]) + body


@pytest.mark.parametrize("index", ["index", "v1/index"])
def test_objectron(tmp_path, index, capsys):
    # A phone held upright, 2 m along +z and looking back. The chair's front, +z at rest, is turned to +x: image-right.
    view = [0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1, -2, 0, 0, 0, 1]
    projection = [1.5, 0, 0, 0, 0, 2, 0, 0, 0, 0, -1, 0, 0, 0, -1, 0]
    chair = field(1, 3) + field(4, [0, 0, 1, 0, 1, 0, -1, 0, 0]) + field(5, [0, 0, 0]) + field(6, [0.4, 0.9, 0.6])
    frames = [field(2, field(1, number) + field(3, field(8, projection) + field(9, view))) for number in range(21)]
    put(tmp_path / "annotations/chair/batch-1/0.pbdata", field(1, chair) + b"".join(frames))
    put_video(tmp_path / "videos/chair/batch-1/0/video.MOV")
    put(tmp_path / "annotations/chair/batch-1/1.pbdata", b"\xff damaged")
    put(tmp_path / index / "chair_annotations_train", "chair/batch-1/0\nchair/batch-1/1\n")
    first, last = IMPORTERS["objectron"](tmp_path, "train", None)
    assert reasons(capsys) == ["unreadable"]
    (thing,) = last.objects
    assert thing.angles_deg() == (270, 90, 0) and thing.size == (0.6, 0.4, 0.9) and thing.location == (0, 0, 2)
    # The near face is 1.8 m away, and the focal length 96 px.
    assert thing.box == pytest.approx((48 - 16, 64 - 24, 48 + 16, 64 + 24), abs=0.01)
    assert first.objects[0].instance == thing.instance
    assert Image.open(last.image).getpixel((48, 10))[0] == pytest.approx(200, abs=8)


def test_real_kitti_cuboids_project_onto_their_labelled_boxes(real_data):
    train, val = (IMPORTERS["kitti"](real_data / "kitti", split, None) for split in ("train", "val"))
    assert [sum(len(record.objects) for record in records) for records in (train, val)] == [180, 51]
    misfits_px = []
    for record in train:
        cars = [thing for thing in record.objects if thing.category == "car"]
        projected = framed(
            record.model_copy(update={"objects": [car.model_copy(update={"box": None}) for car in cars]})
        )
        misfits_px += [np.abs(np.subtract(car.box, box)).max() for car, box in zip(cars, projected.boxes, strict=True)]
    assert np.median(misfits_px) < 1.5


def test_coco_s_boxes_are_upright_clipped_and_without_crowds(tmp_path, capsys):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (100, 80)).save(tmp_path / "a.jpg", exif=exif)
    sizes = {1: (80, 100), 2: (100, 80)}  # as it is shown, and as it is stored
    boxes = [(1, [5, 6, 90, 54], 0), (1, [0, 0, 9, 9], 1), (2, [5, 6, 65, 54], 0)]
    content = {
        "images": [{"id": n, "file_name": "a.jpg", "width": size[0], "height": size[1]} for n, size in sizes.items()],
        "categories": [{"id": 3, "name": "Couch"}],
        "annotations": [{"image_id": n, "category_id": 3, "bbox": box, "iscrowd": crowd} for n, box, crowd in boxes],
    }
    put(tmp_path / "c.json", json.dumps(content))
    main(["import", "coco", str(tmp_path), "--output", str(tmp_path / "out.jsonl")])
    records = read_records(tmp_path / "out.jsonl", SceneRecord)
    assert [record.boxes for record in records] == [[(5, 6, 80, 60)], [(20, 5, 74, 70)]]
    assert records[0].objects[0].category == "sofa" and reasons(capsys) == ["crowds"]
