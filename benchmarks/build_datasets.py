"""Time both `build` commands on synthetic records, uncaptioned: python benchmarks/build_datasets.py [RECORDS]"""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

IMAGES = 10_000
CATEGORIES = [f"kind {number}" for number in range(122)]


def posed_object(rng: random.Random) -> dict:
    x, y = rng.randrange(30), rng.randrange(15)
    orientation = {"azimuth": rng.randrange(360), "polar": rng.randrange(40, 110), "rotation": rng.randrange(-20, 20)}
    return {"category": rng.choice(CATEGORIES), "box": [x, y, x + 30, y + 15], "orientation": orientation}


def spherical_object(rng: random.Random) -> dict:
    bfov = {"lon": rng.randrange(-180, 180), "lat": rng.randrange(-70, 70), "width": rng.randrange(5, 90), "height": 30}
    return {"category": rng.choice(CATEGORIES), "bfov": bfov}


def write_manifest(path: Path, records: int, draw: Callable[[random.Random], dict], counts: list[int]) -> None:
    rng = random.Random(0)
    with path.open("w") as file:
        for number in range(records):
            objects = [draw(rng) for _ in range(rng.choice(counts))]
            file.write(json.dumps({"image": f"{number % IMAGES}.jpg", "objects": objects}) + "\n")


def measure(package: str, *arguments: str | Path) -> None:
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", package, "build", *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{package} build failed")
    print(f"{package}: {time.monotonic() - started:.0f} s, peak memory {usage.ru_maxrss / 2**20:.2f} GiB", flush=True)


def main(records: int = 1_000_000) -> None:
    with TemporaryDirectory() as name:
        folder, rng = Path(name), random.Random(0)
        for number in range(min(IMAGES, records)):
            Image.frombytes("RGB", (16, 8), rng.randbytes(384)).resize((64, 32)).save(folder / f"{number}.jpg")
        # About as many objects in a record as in the papers' datasets.
        write_manifest(folder / "all.jsonl", records, posed_object, [1] * 8 + [2, 3])
        measure("object_uni", folder / "all.jsonl", "--output", folder / "unispatial", "--captioner", "none")
        write_manifest(folder / "all.jsonl", records, spherical_object, [1, 2, 3, 4] * 5 + [12])
        measure("panoctrl", folder / "all.jsonl", "--output", folder / "panoground", "--captions", "0")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
