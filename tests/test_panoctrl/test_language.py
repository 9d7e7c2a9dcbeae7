"""The grammar, and what a parser learns from it."""

import json
import random
import re
from pathlib import Path

import pytest
import torch
from recipes import build_stage, first_batch
from torch.nn import functional as F
from wordings import read, thing

from panoctrl import PanoCtrlPipeline
from panoctrl.language.grammar import invented_prompt, write_prompt
from panoctrl.language.layouts import LayoutSampler
from panoctrl.language.locating import locate_objects
from panoctrl.language.mentions import Caption, Relation, grouped
from panoctrl.language.nouns import HABITS, plural, singular
from panoctrl.language.wording import Wording
from panoctrl.networks.parser import PanoParse, ParserConfig
from panoctrl.records import PanoRecord
from shared.errors import InputError
from shared.records.categories import canonical_category
from shared.training.stream import Draw


def test_every_part_of_a_mention_is_marked_and_no_markup_is_left():
    layouts = LayoutSampler([])
    captions = [invented_prompt(layouts, random.Random(seed)) for seed in range(1000)]
    for caption in captions:
        assert not set(caption.text) & set("\1\2\3{}<>") and len(caption.text) < 600
        for mention in caption.mentions:
            parts = {"name", "description", "clause"} | ({"direction"} if mention.directed else set())
            parts |= {"facing"} if mention.facing else set()
            assert mention.spans.keys() == parts | ({"link"} if mention.relation else set()), caption
            assert all(caption.text[slice(*span)].strip() for span in mention.spans.values()), caption
    assert {mention.relation for caption in captions for mention in caption.mentions} == set(Relation)
    assert 10 < sum(not caption.understood for caption in captions) < 50


def test_captions_are_varied_and_held_out_wordings_are_new():
    sofa = grouped([thing("sofa", -90, phrase="a red sofa")])
    assert len({write_prompt(sofa, random.Random(seed)).text for seed in range(300)}) > 280
    seen, unseen = (
        {Wording(random.Random(n), kind).pick([str(k) for k in range(30)]) for n in range(300)}
        for kind in ("seen", "unseen")
    )
    assert unseen and not seen & unseen


def test_a_thing_with_no_direction_is_never_written_as_if_it_shared_one():
    sofa, lamp = grouped([thing("sofa", 90), thing("lamp", -90)])
    sofa.directed = False
    written = "\0".join(write_prompt([sofa, lamp], random.Random(seed)).text.lower() for seed in range(3000))
    assert "a lamp on my left" in written and not re.search(r"a sofa and a lamp (on|to) (my|the|your) left", written)


def test_the_grammar_writes_none_of_the_benchmark_s_held_out_constructions():
    cases = (Path(__file__).parents[2] / "benchmarks/held_out_prompts.jsonl").read_text().splitlines()
    layouts = LayoutSampler([])
    written = "\0".join(invented_prompt(layouts, random.Random(seed)).text.lower() for seed in range(5000))
    assert not [it for it in {json.loads(case)["construction"] for case in cases} if re.search(it, written)]


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("red bus", "red buses"),
        ("chest of drawers", "chests of drawers"),
        ("zombie", "zombies"),
        ("wine glass", "wine glasses"),
    ],
)
def test_plurals(one, many):
    assert (plural(one), singular(many), singular(one)) == (many, one, one)


def test_what_the_parser_is_taught_comes_out_as_layouts_captions_and_messages(hub, tmp_path):
    stage = build_stage(hub, "panoctrl", "demo", "parser", tmp_path, "--model.network.parser.width=32").model
    chairs = {"category": "chair", "name": "chairs", "lon": -90, "direction": "left"}
    tv = {"category": "tv", "name": "tv", "description": "a tv", "lon": 0, "direction": "ahead", "link": "over"}
    desk = {"category": "table", "name": "desk", "description": "a desk"}
    captions = [
        read("dusk, 3 chairs left", chairs | {"description": "3 chairs", "clause": "3 chairs left", "count": 3}),
        read("nine chairs left", chairs | {"description": "nine chairs", "count": 9}),
        read("a tv ahead over a desk", tv | {"relation": Relation.ABOVE, "landmark": 1}, desk),
        Caption("a cozy room", []),
        Caption("ein Sofa", [], understood=False),
    ]
    text, targets = stage.read(captions)
    optimizer = torch.optim.Adam(stage.network.parser.requires_grad_().parameters(), 5e-3)
    for _ in range(240):
        optimizer.zero_grad()
        stage.parse(text.features, text.mask, targets)[2]["parse_loss"].mean().backward()
        optimizer.step()
    stage.network.trained_stages = ["parser"]
    pipeline = PanoCtrlPipeline(stage.network.eval())

    three, stacked, empty = pipeline.parse([captions[row].text for row in (0, 2, 3)])
    assert [(it.phrase, it.bfov.sector) for it in three.objects] == [("a chair", "left")] * 3
    above, below = (it.bfov for it in stacked.objects)
    assert above.lon == pytest.approx(below.lon, abs=0.01) and above.lat > below.lat + 20 and not empty.objects
    edited = PanoRecord(caption=three.caption, objects=[it.at_lon(90) for it in three.objects[:2]])
    assert pipeline.caption_for(edited) == "dusk, two chairs right"
    with pytest.raises(InputError, match=r"(?s)prompt 1 names 9 objects.*at most 8.*prompt 2 was not understood"):
        pipeline.parse([captions[1].text, captions[4].text])


def test_two_queries_with_one_name_are_one_thing_unless_their_directions_differ():
    parse = PanoParse(ParserConfig(queries=4, width=16, mentions=True), 8, 1)(
        torch.zeros(1, 8, 8), torch.ones(1, 8) > 0
    )[0]
    names, lon_bins = torch.tensor([[[1, 2], [2, 2], [2, 2], [5, 5]]]), torch.tensor([[6, 6, 18, 6]])
    parse = parse._replace(
        category_logits=torch.tensor([[[2.0, 0], [4, 0], [3, 0], [1, 0]]]),
        span_logits=30.0 * F.one_hot(names, 8),
        lon_logits=30.0 * F.one_hot(lon_bins, 24),
        lat_logits=30.0 * F.one_hot(torch.full((1, 4), 6), 12),
    )
    for directed_logit, expected in ((1.0, [False, True, True, True]), (-1.0, [False, True, False, True])):
        said = parse.said._replace(directed_logit=torch.full((1, 4), directed_logit))
        assert parse._replace(said=said).taken().tolist() == [expected]


def test_the_joint_stage_rehearses_the_parser_s_prompts_and_sees_empty_rooms(hub, tmp_path):
    cli = build_stage(hub, "panoctrl", "demo", "joint", tmp_path)
    data, batch = cli.datamodule, first_batch(cli)
    assert {it.text for it in batch.rehearsed} <= {data.invented(number).text for number in range(data.prompts)}
    assert any(not record.objects for record in data.training_items)
    with torch.no_grad():
        scores = cli.model.eval().scores(batch)
        cli.model.weights.rehearsal = 0
        gained = scores["loss"] - cli.model.scores(batch)["loss"]
    assert gained.item() == pytest.approx(scores["rehearsed_parse_loss"].mean().item(), rel=1e-3)


def test_the_released_model_keeps_a_prompt_s_words_too(real_data):
    pipeline = PanoCtrlPipeline.from_pretrained(real_data.parent / "released/v1/panoctrl", "cpu")
    (layout,) = pipeline.parse("At dusk, a red sofa sits on my left, soft light")
    layout.objects = [it.at_lon(180) if it.category == "sofa" else it for it in layout.objects]
    assert pipeline.caption_for(layout) == layout.caption.replace("on my left", "behind me")


def test_the_parser_knows_at_least_106_categories():
    assert len(HABITS) >= 106


def test_the_parser_knows_all_of_pandora_s(real_data):
    names = (real_data / "pandora_categories.txt").read_text().splitlines()
    assert {canonical_category(name) for name in names} <= HABITS.keys()


def test_names_are_found_in_a_caption_that_someone_else_wrote():
    caption = locate_objects("A Couch and two chairs", [thing("chair"), thing("chair"), thing("sofa"), thing("tv")])
    assert [(len(it.things), it.spans.get("name")) for it in caption.mentions] == [
        (2, (16, 22)),
        (1, (2, 7)),
        (1, None),
    ]


@pytest.mark.parametrize("variant", [1, 2, 3])
def test_flips_and_yaws_move_pixels_and_boxes_together(hub, tmp_path, variant):
    data = build_stage(hub, "panoctrl", "demo", "joint", tmp_path).datamodule
    record = next(record for record in data.training_items if len(record.objects) == 1)

    def under_centre(sample):
        column = int((sample.captions[0].objects[0].bfov.lon + 180) % 360 / 360 * 64)
        return sample.panoramas[0].load().roll(sample.rolls_px[0], -1)[:, :, column].tolist()

    assert under_centre(data.sample(record, Draw(0, variant, 1))) == under_centre(data.sample(record, Draw(0, 0, 1)))
