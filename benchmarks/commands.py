"""Every command and pipeline call as a user meets it, after both demos: python -m benchmarks.commands [RUNS]"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

Line = dict[str, str]
_SIZES = (10, 100)
_AT_ONCE = ["-m object_uni --help", "-m panoctrl --help", "-c 'import object_uni, panoctrl'", "-m panoctrl parse --mdl"]
# Heavy imports wait, because a child's peak memory starts at its parent's.
_PREPARE = """
import sys
from pathlib import Path
from benchmarks.commands import write_inputs
write_inputs(*map(Path, sys.argv[1:]))
"""
_BY_SIZE = [
    "object_uni estimate --model {uni}/model --manifest scenes{n}.jsonl",
    "object_uni describe --model {uni}/model --manifest photos{n}.jsonl",
    "object_uni generate --model {uni}/model scenes{n}.jsonl --output scenes{n}",
    "object_uni rotate --model {uni}/model photo.png --box 20,20,90,90 --frames {n} --output turn.gif",
    "object_uni evaluate --model {uni}/model scenes{n}.jsonl",
    "panoctrl parse --model {pano}/model --prompts prompts{n}.txt",
    "panoctrl generate --model {pano}/model --prompts prompts{n}.txt --output rooms{n}",
    "panoctrl evaluate --model {pano}/model --judge {pano}/judge/model rooms{n}.jsonl",
]


def _python(arguments: str, folder: str, check: bool = True) -> str:
    started, quiet = time.perf_counter(), subprocess.DEVNULL
    child = subprocess.Popen([sys.executable, *shlex.split(arguments)], cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    assert not (check and status), f"python {arguments} failed"
    return f"{time.perf_counter() - started:.2f} s, {usage.ru_maxrss / 1024:,.0f} MiB"


def write_inputs(uni: Path, pano: Path, folder: Path) -> None:
    from object_uni.evaluation.answers import question
    from object_uni.records import SceneRecord
    from panoctrl.records import PanoRecord
    from shared.records.files import read_records, write_records

    scenes = read_records(next(uni.glob("world-*/test.jsonl")), SceneRecord)
    rooms = read_records(next(pano.glob("world-*/test.jsonl")), PanoRecord)
    (folder / "photo.png").write_bytes(scenes[0].image_path().read_bytes())
    for size in _SIZES:
        for name, records in (("scenes", scenes), ("photos", map(question, scenes)), ("rooms", rooms)):
            write_records(islice(cycle(records), size), folder / f"{name}{size}.jsonl")
        (folder / f"prompts{size}.txt").write_text("\n".join(room.caption or "" for room in rooms[:size]))


def _calls(uni: Path, pano: Path, folder: Path) -> Iterator[Line]:
    from benchmarks.timing import seconds
    from object_uni import ObjectUniPipeline
    from object_uni.records import SceneRecord
    from panoctrl import PanoCtrlPipeline
    from shared.records.files import read_records

    objects, rooms = ObjectUniPipeline.from_pretrained(uni / "model"), PanoCtrlPipeline.from_pretrained(pano / "model")
    scenes, photos = (read_records(folder / f"{name}{_SIZES[-1]}.jsonl", SceneRecord) for name in ("scenes", "photos"))
    prompts = (folder / f"prompts{_SIZES[-1]}.txt").read_text().splitlines()

    def timed(call: Callable[[Any], Any], inputs: Any) -> str:
        return f"{median(seconds(lambda: call(inputs)) for _ in range(3 if len(inputs) < _SIZES[-1] else 1)):.3f} s"

    calls: list[tuple[Any, Any]] = [(objects.estimate, photos), (objects.describe, photos), (objects.generate, scenes)]
    for call, inputs in (*calls, (rooms.parse, prompts), (rooms.generate, prompts)):
        yield {"Call": f"`{call.__qualname__}`"} | {str(size): timed(call, inputs[:size]) for size in (1, *_SIZES)}


def main(runs: str = "runs") -> None:
    uni, pano = (Path(runs).resolve() / package / "demo" for package in ("object_uni", "panoctrl"))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", _PREPARE, uni, pano, folder], check=True)
        quick = [{"python": f"`{command}`", "Takes": _python(command, folder, check=False)} for command in _AT_ONCE]
        places = {"uni": shlex.quote(str(uni)), "pano": shlex.quote(str(pano))}
        commands = [
            {"Command": f"`{' '.join(command.split()[:2])}`"}
            | {str(size): _python(f"-m {command.format(n=size, **places)}", folder) for size in _SIZES}
            for command in _BY_SIZE
        ]
        from shared.evaluation.tables import markdown_table

        print(*map(markdown_table, (quick, commands, list(_calls(uni, pano, Path(folder))))), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
