"""Starting from a photo, editing, enlarging, and the cube."""

import json
import math

import numpy as np
import pytest
import torch
from PIL import ExifTags, Image
from recipes import build_network
from torch.testing import assert_close

from panoctrl.canvas import coverage, filled, matched, resized
from panoctrl.cli import main
from panoctrl.photos import horizontal_fov_deg, on_sphere
from panoctrl.pipeline import PanoCtrlPipeline
from panoctrl.records import PanoRecord
from panoctrl.xmp import carried_layout
from shared.backbones.flow import Known, Sampling
from shared.backbones.pieces import in_pieces
from shared.errors import InputError
from shared.geometry import bfov_mask, erp_rays, perspective_views
from shared.records.images import open_image, to_image, to_pixels, to_signed

GPANO = 'xmlns:GPano="http://ns.google.com/photos/1.0/panorama/"'


def layout(*things, **fields):
    objects = [
        {"category": name, "bfov": {"lon": lon, "lat": lat, "width": 40, "height": 30}} for name, lon, lat in things
    ]
    return PanoRecord(objects=objects, **fields)


def xmp(**fields):
    attributes = " ".join(f'GPano:{name}="{value}"' for name, value in fields.items())
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f"<rdf:Description {GPANO} {attributes}/></rdf:RDF></x:xmpmeta>"
    ).encode()


def noise(width, height):
    return to_image(torch.rand(3, height, width) * 2 - 1)


def changed(first, second):
    return (to_pixels(first) != to_pixels(second)).any(0)


@pytest.fixture(scope="module")
def pipeline(panoctrl_run):
    return PanoCtrlPipeline.from_pretrained(panoctrl_run)


def run(panoctrl_run, command, *arguments):
    main([command, "--model", str(panoctrl_run), *map(str, arguments)])


@pytest.mark.parametrize(("shape", "side", "step"), [((40, 80), 16, 4), ((16, 32), 16, 4), ((52, 104), 24, 4)])
@pytest.mark.parametrize("scale", [0.25, 1, 2])
def test_pieces_blend_into_what_one_pass_gives(shape, side, step, scale):
    grid, tops = torch.rand(1, 2, *shape), []

    def rescale(piece, top):
        tops.append(top)
        return torch.nn.functional.interpolate(piece, scale_factor=scale, mode="area")

    assert_close(in_pieces(rescale, grid, side, step), rescale(grid, 0))
    assert max(tops) == shape[0] - side


def test_pieces_that_disagree_leave_no_step_not_even_at_the_seam():
    levels = iter(torch.rand(99).tolist())
    blended = in_pieces(lambda piece, _: torch.full_like(piece, next(levels)), torch.zeros(1, 1, 128, 256), 64, 2)
    assert blended.std() > 0.1 and (blended - blended.roll(1, -1)).abs().max() < 0.13 > blended.diff(dim=-2).abs().max()


def test_resizing_filling_and_masks_know_no_seam():
    image = noise(64, 32)
    rolled = Image.fromarray(np.roll(np.asarray(image), 16, 1))
    for width in (16, 256):
        assert torch.equal(
            *(to_pixels(resized(it, (width, width // 2))).roll(by, -1) for it, by in ((image, width // 4), (rolled, 0)))
        )
    behind, ahead = (coverage(torch.tensor([[lon, 20.0, 40, 30]]), 8, 90) for lon in (180, 0))
    assert_close(behind, ahead.roll(90, -1), atol=1e-3, rtol=0)
    assert (ahead[bfov_mask([0, 20, 40, 30], 90, 180)] == 1).all() and not ahead[
        ~bfov_mask([0, 20, 57, 47], 90, 180)
    ].any()
    values, known = torch.rand(3, 32, 64), bfov_mask([180, 0, 90, 90], 32, 64)
    assert_close(filled(values, known)[:, known], values[:, known])
    assert_close(matched(values + 0.3, values, known), values)


@pytest.mark.parametrize("height", [32, 20, 75])
@pytest.mark.parametrize("where", [(180, 0), (30, 90), (0, -10)])
def test_an_edit_changes_its_box_and_nothing_far_from_it(pipeline, height, where):
    before = noise(2 * height, height)
    for change in ({"add": layout(("sofa", *where))}, {"erase": [(*where, 40, 30)]}):
        difference = changed(pipeline.edit(before, **change), before)
        assert difference.shape == (height, 2 * height)
        assert difference[bfov_mask([*where, 40, 30], height, 2 * height)].float().mean() > 0.9
        assert not difference[~bfov_mask([*where, 170, 165], height, 2 * height)].any()


@pytest.mark.parametrize("recipe", ["paper", "klein"])
def test_the_known_part_is_kept_on_every_backbone(hub, recipe):
    network = build_network(hub, "panoctrl", recipe)
    known = Known(torch.randn(1, 4, 8, 16), torch.rand(1, 1, 8, 16) > 0.5)
    network.autoencoder.decode = lambda latents: latents
    sampler = PanoCtrlPipeline(network)
    latents = sampler._sample([layout(("sofa", 0, 0))], [0], 32, Sampling(guidance=3), known)
    assert_close(latents * ~known.free, known.latents * ~known.free, atol=1e-4, rtol=0)
    assert ((latents - known.latents) * known.free).abs().mean() > 0.1


def test_an_edit_keeps_the_files_metadata_and_updates_our_own(panoctrl_run, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "someone"
    noise(100, 50).save(tmp_path / "a.png", exif=exif, icc_profile=b"profile")
    noise(100, 50).save(tmp_path / "a.jpg", exif=exif, xmp=xmp(PoseHeadingDegrees=77, PosePitchDegrees=5))
    (tmp_path / "add.json").write_text(layout(("sofa", -90, 0), ("lamp", 90, 0)).model_dump_json())
    run(panoctrl_run, "edit", tmp_path / "a.png", "--erase", "-170,0,30,30", "--output", tmp_path / "b.png")
    run(panoctrl_run, "edit", tmp_path / "a.jpg", "--layout", tmp_path / "add.json", "--output", tmp_path / "b.jpg")
    run(panoctrl_run, "edit", tmp_path / "b.jpg", "--erase", "85,5,30,30", "--output", tmp_path / "c.jpg")
    png, jpeg = Image.open(tmp_path / "b.png"), open_image(tmp_path / "c.jpg")
    assert png.getexif()[ExifTags.Base.Artist] == jpeg.getexif()[ExifTags.Base.Artist] == "someone"
    assert png.info["icc_profile"] == b"profile" and b'PoseHeadingDegrees="77"' in jpeg.info["xmp"]
    carried = carried_layout(jpeg)
    assert [thing.category for thing in carried.objects] == ["sofa"] and carried.seed is None


@pytest.mark.parametrize(
    ("size", "arguments", "message"),
    [
        ((64, 32), [], "nothing to change"),
        ((64, 48), ["--erase", "0,0,9,9"], "2:1"),
        ((64, 32), ["--erase", "0,95,9,9"], "lat"),
        ((64, 32), ["--erase", "0,0,9,9", "--negative", "dark", "--guidance", "1"], "guidance above 1"),
    ],
)
def test_a_bad_edit_is_refused(panoctrl_run, tmp_path, size, arguments, message):
    noise(*size).save(tmp_path / "a.png")
    with pytest.raises(SystemExit, match=message):
        run(panoctrl_run, "edit", tmp_path / "a.png", *arguments, "--output", tmp_path / "b.png")
    assert not (tmp_path / "b.png").exists()


def test_a_photo_lies_straight_ahead_and_keeps_its_pixels(pipeline):
    sphere = erp_rays(256, 512).permute(2, 0, 1)
    photo = to_image(perspective_views(sphere, 0, 0, 80, 300)[0, :, 50:250])
    canvas, known = on_sphere(photo, 80, 64)
    tall_deg = 2 * math.degrees(math.atan(math.tan(math.radians(40)) * 2 / 3))
    assert (known != bfov_mask([0, 0, 80, tall_deg], 64, 128)).sum() <= 8
    assert_close(
        to_signed(to_pixels(canvas))[:, known], erp_rays(64, 128).permute(2, 0, 1)[:, known], atol=0.02, rtol=0
    )
    (panorama,) = pipeline.generate(layout(("sofa", 180, 0)), height=64, image=photo, fov=80)
    assert not changed(panorama, canvas)[known].any() and changed(panorama, canvas)[~known].float().mean() > 0.9
    assert carried_layout(panorama).seed is None  # the file alone would not remake it


@pytest.mark.parametrize(
    ("size", "tags", "fov_deg"),
    [
        ((300, 200), {"FocalLengthIn35mmFilm": 18}, 90),
        ((200, 300), {"FocalLengthIn35mmFilm": 12}, 90),
        ((300, 200), {"FocalLength": 18.0, "FocalPlaneXResolution": 1000.0, "FocalPlaneResolutionUnit": 3}, 90),
        ((300, 200), {"FocalLengthIn35mmFilm": 0}, 69.4),
    ],
)
def test_the_field_of_view_comes_from_exif(tmp_path, capsys, size, tags, fov_deg):
    exif = Image.Exif()
    tags = tags | {"ExifImageWidth": 3600, "ExifImageHeight": 2400}
    exif.get_ifd(ExifTags.IFD.Exif).update({ExifTags.Base[name]: value for name, value in tags.items()})
    noise(*size).save(tmp_path / "a.jpg", exif=exif)
    assert horizontal_fov_deg(open_image(tmp_path / "a.jpg")) == pytest.approx(fov_deg, abs=0.1)
    assert ("--fov" in capsys.readouterr().err) == (fov_deg != 90)


def test_a_partial_panorama_is_completed_where_its_metadata_puts_it(panoctrl_run, tmp_path):
    area = {"Left": 750, "Top": 125, "ImageWidth": 500, "ImageHeight": 250}
    fields = {f"CroppedArea{name}Pixels": value for name, value in area.items()}
    Image.new("RGB", (100, 50), "red").save(
        tmp_path / "a.webp", lossless=True, xmp=xmp(**fields, FullPanoWidthPixels=1000, FullPanoHeightPixels=500)
    )
    run(panoctrl_run, "generate", "--image", tmp_path / "a.webp", "--output", tmp_path / "b.png")
    red = ~changed(open_image(tmp_path / "b.png"), Image.new("RGB", (64, 32), "red"))
    assert red[8:24, 48:].all() and red[8:24, :16].all() and red.float().mean() < 0.4


def test_a_larger_panorama_is_the_trained_one_refined_in_pieces_of_one_size(pipeline):
    sizes, room = [], layout(("sofa", 0, 0))
    with pipeline.network.denoiser.register_forward_pre_hook(lambda _, inputs: sizes.append(inputs[0].shape[-2:])):
        (small,), (large,) = (pipeline.generate(room, 3, height) for height in (32, 96))
    assert large.size == (192, 96) and set(sizes) == {(8, 16), (8, 8)}
    assert changed(large, resized(small, large.size)).any()


def test_seeds_and_counts(pipeline, panoctrl_run, tmp_path):
    room = layout(("sofa", -90, 0), caption="a sofa on my left")
    alone = [pipeline.generate(room, seed)[0] for seed in (5, 6)]
    for batch in (
        pipeline.generate(room, [5, 6]),
        pipeline.generate([room.model_copy(update={"seed": it}) for it in (5, 6)]),
    ):
        assert all((to_pixels(a).int() - to_pixels(b)).abs().max() <= 1 for a, b in zip(alone, batch, strict=True))
    with pytest.raises(InputError, match="3 seeds for 2 pictures"):
        pipeline.generate([room, room], [1, 2, 3])

    (tmp_path / "room.json").write_text(json.dumps(room.model_dump() | {"seed": 1}))
    run(
        panoctrl_run,
        "generate",
        "--layout",
        tmp_path / "room.json",
        "--seed",
        5,
        "--count",
        2,
        "--output",
        tmp_path / "out",
    )
    assert [carried_layout(open_image(path)).seed for path in sorted((tmp_path / "out").glob("*.jpg"))] == [5, 6]


def test_a_picture_alone_remakes_itself(real_data, tmp_path):
    model = real_data.parent / "released/v1/panoctrl"
    run(model, "generate", "a red sofa on my left", "--seed", 5, "--count", 2, "--output", tmp_path)
    run(model, "generate", "--layout", tmp_path / "0002.jpg", "--output", tmp_path / "again.png")
    run(model, "generate", "a red sofa on my left", "--seed", 6, "--output", tmp_path / "alone.png")
    assert not changed(open_image(tmp_path / "again.png"), open_image(tmp_path / "alone.png")).any()


def test_a_negative_prompt_turns_guidance_on_and_changes_the_picture(pipeline):
    room = layout(("sofa", 0, 0))
    plain, dark, bright = (
        pipeline.generate(room, guidance=2, negative=it)[0] for it in (None, "dark", "bright and red")
    )
    assert plain != dark != bright
    assert not changed(pipeline.generate(room, negative="dark")[0], dark).any()


def test_the_cube_is_addressed_as_graphics_libraries_address_one(tmp_path):
    to_image(erp_rays(64, 128).permute(2, 0, 1)).save(tmp_path / "rays.png")
    main(["cube", str(tmp_path / "rays.png"), "--output", str(tmp_path / "cube")])
    steps = (torch.arange(32) + 0.5) / 16 - 1
    s, t = torch.meshgrid(steps, steps, indexing="xy")
    one = torch.ones_like(s)
    # The table of OpenGL's and Vulkan's specifications, solved for the direction.
    directions = {
        "px": (one, -t, -s),
        "nx": (-one, -t, s),
        "py": (s, one, t),
        "ny": (s, -one, -t),
        "pz": (s, -t, one),
        "nz": (-s, -t, -one),
    }
    for name, direction in directions.items():
        face = to_signed(to_pixels(open_image(tmp_path / f"cube/{name}.png")))
        assert_close(face, torch.nn.functional.normalize(torch.stack(direction), dim=0), atol=0.02, rtol=0)


def test_the_colours_of_a_view_carry_round_the_room(real_data):
    pipeline = PanoCtrlPipeline.from_pretrained(real_data.parent / "released/v1/panoctrl")
    for floor in ((120, 85, 85), (85, 85, 120)):
        photo = Image.new("RGB", (96, 96), (180, 180, 180))
        photo.paste(floor, (0, 76, 96, 96))
        (panorama,) = pipeline.generate(layout(("window", 90, 5)), image=photo, fov=90)
        behind = to_pixels(panorama)[:, bfov_mask([180, -42, 90, 10], 96, 192)].float().mean(1)
        assert_close(behind, torch.tensor(floor).float(), atol=12, rtol=0)
