"""Score a PanoCtrl parser on labelled prompts: python benchmarks/parse_prompts.py MODEL PROMPTS.jsonl

Each line is {"prompt": "...", "objects": [{"category": "sofa", "sector": "left"}]}.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from panoctrl import PanoCtrlPipeline


def main(model: str, prompts: str) -> None:
    cases = [json.loads(line) for line in Path(prompts).read_text(encoding="utf-8").splitlines() if line.strip()]
    layouts = PanoCtrlPipeline.from_pretrained(model).parse([case["prompt"] for case in cases])
    asked = parsed = extra = 0
    for case, layout in zip(cases, layouts, strict=True):
        wanted = Counter((thing["category"], thing["sector"]) for thing in case["objects"])
        found = Counter((thing.category, thing.bfov.sector) for thing in layout.objects)
        asked, parsed, extra = (
            asked + wanted.total(),
            parsed + (wanted & found).total(),
            extra + (found - wanted).total(),
        )
        if wanted != found:
            print(f"{case['prompt']!r}: missed {list(wanted - found)}, added {list(found - wanted)}")
    print(f"{parsed} of {asked} pairs parsed ({parsed / asked:.1%}), {extra} extra ({extra / asked:.1%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
