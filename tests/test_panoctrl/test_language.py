import random

import pytest
from recipes import build_stage

from panoctrl.language.grammar import Grammar, locate_objects, plain_caption, scene_words
from panoctrl.language.layouts import LayoutSampler
from panoctrl.language.nouns import HABITS
from panoctrl.records import PanoObject
from shared.records.categories import canonical_category
from shared.training.stream import Draw


def thing(category, lon, lat=0, phrase=None):
    return PanoObject(category=category, phrase=phrase, bfov={"lon": lon, "lat": lat, "width": 30, "height": 30})


def test_every_object_is_named_and_no_markup_is_left():
    for seed in range(500):
        rng = random.Random(seed)
        caption = Grammar(rng).caption(LayoutSampler([]).sample(rng))
        assert not set(caption.text) & set("\1\2\3{}()")
        assert all(span and caption.text[span[0] : span[1]].strip() for span in caption.spans), caption


def test_captions_are_varied_and_held_out_wordings_are_new():
    sofa = [thing("sofa", -90, phrase="a red sofa")]
    assert len({Grammar(random.Random(seed)).caption(sofa).text for seed in range(300)}) > 280
    seen, unseen = (
        {Grammar(random.Random(n), kind)._pick([str(k) for k in range(30)]) for n in range(300)}
        for kind in ("seen", "unseen")
    )
    assert unseen and not seen & unseen


def test_the_parser_knows_at_least_106_categories():
    assert len(HABITS) >= 106


def test_the_parser_knows_all_of_pandora_s(real_data):
    names = (real_data / "pandora_categories.txt").read_text().splitlines()
    assert {canonical_category(name) for name in names} <= HABITS.keys()


def test_moving_objects_keeps_only_what_a_caption_says_of_the_scene():
    objects = [thing("sofa", 90, phrase="a red sofa"), thing("fan", 0, 80)]
    scene = scene_words("A cozy loft with a couch on my left, warm light", objects)
    assert plain_caption(objects, scene) == "A cozy loft, warm light, a red sofa on my right and a fan above me"


def test_names_are_found_in_a_caption_that_someone_else_wrote():
    assert locate_objects("A Couch and two chairs", [thing("chair", 0), thing("sofa", 0), thing("tv", 0)]).spans == [
        (16, 22),
        (2, 7),
        None,
    ]


@pytest.mark.parametrize("variant", [1, 2, 3])
def test_flips_and_yaws_move_pixels_and_boxes_together(hub, tmp_path, variant):
    data = build_stage(hub, "panoctrl", "demo", "joint", tmp_path).datamodule
    record = next(record for record in data.training_items if len(record.objects) == 1)

    def under_centre(sample):
        column = int((sample.objects[0][0].bfov.lon + 180) % 360 / 360 * 64)
        return sample.panoramas[0].load().roll(sample.rolls_px[0], -1)[:, :, column].tolist()

    assert under_centre(data.sample(record, Draw(0, variant, 1))) == under_centre(data.sample(record, Draw(0, 0, 1)))
