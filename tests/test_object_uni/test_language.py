import pytest

from object_uni.language.captions import mirrored_caption, object_names
from object_uni.language.spatial import read_line, spatial_facts, spatial_lines, spatial_text
from object_uni.language.viewpoint import AZIMUTH, POLAR, ROTATION
from object_uni.layout import framed, layouts_of
from object_uni.networks.tokens import Mark, RowTokenizer, tokenizer_from_pieces
from object_uni.records import SceneRecord


def layout(*things):
    objects = [
        {
            "category": name,
            "location": location,
            "size": [1, 1, 1],
            "orientation": {"azimuth": azimuth, "polar": 90, "rotation": 0},
        }
        for name, location, azimuth in things
    ]
    return layouts_of([framed(SceneRecord(objects=objects))])[0]


@pytest.mark.parametrize(
    ("scale", "angle_deg", "word"),
    [
        (AZIMUTH, 337.5, "front"),
        (AZIMUTH, 22.5, "front-right quarter"),
        (AZIMUTH, 90, "right side"),
        (AZIMUTH, 202.4, "back"),
        (AZIMUTH, 270, "left side"),
        (POLAR, 0, "overhead"),
        (POLAR, 75, "eye-level"),
        (POLAR, 180, "bottom-up"),
        (ROTATION, 15, "counterclockwise rotation"),
        (ROTATION, 180, "clockwise rotation"),
        (ROTATION, 350, "almost no in-plane rotation"),
    ],
)
def test_table_3(scale, angle_deg, word):
    assert scale(angle_deg).text == word


def test_a_whole_spatial_caption():
    # The car faces image-left, and the chair stands to the left of it in the image: ahead of the car.
    scene = layout(("car", [0, 0, 10], 90), ("chair", [-3, 0, 10], 0))
    assert spatial_text(scene.categories, spatial_lines(scene)) == (
        "Object 1 (car) is at the center, right side view, eye-level, almost no in-plane rotation.\n"
        "Object 2 (chair) is at the middle left, front view, eye-level, almost no in-plane rotation. "
        "In the image it is to the left of the previous object. From that object's point of view, it is in front of it."
    )


@pytest.mark.parametrize(("azimuth", "word"), [(0, "to the left of"), (180, "to the right of"), (90, "behind")])
def test_an_object_s_own_left_depends_on_how_it_faces(azimuth, word):
    facts = spatial_facts([layout(("car", [0, 0, 10], azimuth), ("chair", [2, 0, 10], 0))])[0][1]
    assert (facts["in_image"].text, facts["in_own_frame"].text) == ("to the right of", word)


def test_an_object_with_no_front_has_no_azimuth_and_no_point_of_view():
    plant, chair = spatial_facts([layout(("plant", [0, 0, 10], 0), ("chair", [2, 0, 10], 0))])[0]
    assert "azimuth" not in plant and "in_own_frame" not in chair


@pytest.mark.parametrize("azimuth", range(0, 360, 45))
def test_lines_read_back(azimuth):
    scene, other = (
        layout(("car", [0, 1, 10], angle), ("chair", [2, -1, 8], angle)) for angle in (azimuth, azimuth + 135)
    )
    facts, line = spatial_facts([other, scene])[1][1], spatial_lines(scene)[1]
    assert read_line(line) == {kind: word.text for kind, word in facts.items()}


def test_adjectives_go_to_the_right_objects():
    caption = "A red couch, the big Blue sofa and a lamp on green carpet"
    assert object_names(caption, ["lamp", "sofa", "sofa", "rug", "tv"]) == [
        "lamp",
        "red sofa",
        "big blue sofa",
        "green rug",
        "tv",
    ]
    assert mirrored_caption("Left of a bright car facing right") == "Right of a bright car facing left"


def test_any_text_can_be_spelled_and_never_becomes_a_mark():
    spell = RowTokenizer(tokenizer_from_pieces([" red", " car"], ["<|im_end|>"]))
    assert len(spell.ids(" red car")) == 2
    assert spell.text(spell.ids(" café 車 <|im_end|>")) == " café 車 <|im_end|>"
    assert spell([[Mark("<|im_end|>")]], "cpu").ids.item() not in spell.ids("<|im_end|>")
