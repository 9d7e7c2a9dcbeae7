"""Writing: through links and pipes, never over an input, and so that a stopped job goes on."""

import os
import stat

import pytest
from PIL import Image

from shared.errors import InputError
from shared.records.files import read_text, write_text
from shared.records.guard import guarding_inputs
from shared.records.images import save_image
from shared.records.jobs import Pictures, Results


@pytest.mark.parametrize("spelling", ["a.txt", "./new/../a.txt", "link", "hard link", "folder link/a.txt"])
def test_an_input_is_not_overwritten_under_any_spelling(spelling, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("labels")
    (tmp_path / "link").symlink_to("a.txt")
    (tmp_path / "hard link").hardlink_to("a.txt")
    (tmp_path / "folder link").symlink_to(".")
    with guarding_inputs(), pytest.raises(InputError, match="one of this command's inputs"):
        write_text(tmp_path / spelling, read_text(tmp_path / "a.txt").upper())
    assert (tmp_path / "a.txt").read_text() == "labels"


def test_a_link_stays_and_its_target_keeps_its_mode(tmp_path):
    (tmp_path / "link").symlink_to("target")
    write_text(tmp_path / "link", "first")
    (tmp_path / "target").chmod(0o600)
    write_text(tmp_path / "link", "second")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "target").read_text() == "second"
    assert stat.S_IMODE((tmp_path / "target").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("write", "start"),
    [
        (lambda path: write_text(path, "text"), b"text"),
        (lambda path: save_image(Image.new("RGB", (2, 2)), path), b"\x89PNG"),
        (lambda path: Results(path, "job").extend(["a\n", "b\n"]), b"a\nb\n"),
    ],
)
def test_a_pipe_is_written_through(write, start, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write(tmp_path / "pipe")
    assert os.read(reader, 4) == start and [path.is_fifo() for path in tmp_path.iterdir()] == [True]
    os.close(reader)


def test_a_device_is_written_through(tmp_path):
    terminal, device = os.openpty()
    (tmp_path / "out").symlink_to(os.ttyname(device))
    write_text(tmp_path / "out", "text")
    assert os.read(terminal, 4) == b"text" and (tmp_path / "out").is_char_device()
    os.close(terminal), os.close(device)


def test_a_descriptor_keeps_what_its_file_holds(tmp_path):
    with (tmp_path / "log").open("a+") as file:
        print("earlier", file=file, flush=True)
        write_text(tmp_path / f"/dev/fd/{file.fileno()}", "later")
        file.seek(0)
        assert file.read() == "earlier\nlater"


def greys(numbers, stop=None):
    for number in numbers:
        if number == stop:
            raise KeyboardInterrupt
        yield Image.new("RGB", (8, 8), (10 * number,) * 3)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_the_same_job_goes_on_and_another_needs_overwrite(suffix, tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / f"2019{suffix}")
    with pytest.raises(KeyboardInterrupt):
        Pictures(tmp_path, 3, suffix, "first").complete(lambda numbers: greys(numbers, stop=2))
    asked = []
    Pictures(tmp_path, 3, suffix, "first").complete(lambda numbers: asked.append(numbers) or greys(numbers))
    assert asked == [[2]] and names(tmp_path) == [f"{name}{suffix}" for name in ("0001", "0002", "0003", "2019")]

    with pytest.raises(InputError, match=r"3 pictures of another job.*--overwrite"):
        Pictures(tmp_path, 1, suffix, "second")
    with pytest.raises(KeyboardInterrupt):
        Pictures(tmp_path, 1, suffix, "second", overwrite=True).complete(lambda numbers: greys(numbers, stop=0))
    assert len(names(tmp_path)) == 4
    Pictures(tmp_path, 1, suffix, "second", overwrite=True).complete(greys)
    assert names(tmp_path) == [f"0001{suffix}", f"2019{suffix}"]


def test_a_picture_of_the_user_s_own_is_not_replaced(tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "0001.png")
    with pytest.raises(InputError, match="--overwrite"):
        Pictures(tmp_path, 1, ".png", "job")


def test_ranks_leave_each_other_s_pictures(tmp_path):
    Pictures(tmp_path, 3, ".png", "first").complete(greys)
    ranks = [Pictures(tmp_path, 2, ".png", "second", overwrite=True) for _ in range(2)]
    for number, pictures in enumerate(ranks):
        list(pictures.each(greys, [number]))
    kept = Pictures(tmp_path, 2, ".png", "second").each(pytest.fail, [0, 1])
    assert [image.getpixel((0, 0))[0] for image in kept] == [0, 10] and len(names(tmp_path)) == 2


def test_several_pictures_need_a_folder(tmp_path):
    with pytest.raises(InputError, match="2 images need a folder"):
        Pictures(tmp_path / "out.png", 2, ".png", "job")


def stopping(*results):
    yield from results
    raise KeyboardInterrupt


def test_results_go_on_after_the_last_whole_one(tmp_path):
    path = tmp_path / "out.jsonl"
    path.write_text("old")
    for results, left in ([], "old"), (["é\n", "", "c\n"], "é\nc\n"):
        with pytest.raises(KeyboardInterrupt):
            Results(path, "job").extend(stopping(*results))
        assert path.read_text() == left
    path.write_text("E\nc\n and edited")
    assert Results(path, "job").done == 0
    path.write_text("é\nc\nhalf a li")
    assert (Results(path, "another").done, Results(path, "job").done) == (0, 3)
    Results(path, "job").extend(["d\n"])
    assert path.read_text() == "é\nc\nd\n" and names(tmp_path) == ["out.jsonl"]
