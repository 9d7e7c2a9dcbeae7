"""What an OPR judge can tell apart on true panoramas: python -m benchmarks.score_presence VLM LABELLED.jsonl

Each panorama's most salient objects are asked for in their own sector, and in two where no object of their category
is centred: one beside it, and one far enough that none reaches into the view.
"""

import random
import sys

import torch
from scipy.stats import mannwhitneyu
from tqdm import tqdm

from panoctrl.data.salience import salient_objects
from panoctrl.evaluation.sectors import VIEW_FOV_DEG, chances_present, sector_views
from panoctrl.records import PanoRecord, wrap_lon
from shared.geometry import SECTORS
from shared.judges.chat import ChatModel
from shared.records.files import read_records
from shared.records.images import open_image

_OBJECTS_PER_PANORAMA = 2


def main(judge: str, manifest: str) -> None:
    vlm, rng = ChatModel(judge, must_see=True), random.Random(0)
    chances: dict[str, list[float]] = {"true": [], "neighbouring": [], "far": []}
    for record in tqdm(read_records(manifest, PanoRecord)):
        panorama = open_image(record.image_path())
        for thing in salient_objects(
            [it for it in record.objects if it.bfov.sector in SECTORS[:8]], _OBJECTS_PER_PANORAMA
        ):
            alike = [it.bfov for it in record.objects if it.category == thing.category]
            own = SECTORS.index(thing.bfov.sector)
            beside = {SECTORS[(own + step) % 8] for step in (-1, 1)} - {bfov.sector for bfov in alike}
            far = [
                sector
                for index, sector in enumerate(SECTORS[:8])
                if all(abs(wrap_lon(it.lon - 45 * index)) > (VIEW_FOV_DEG + it.width) / 2 for it in alike)
            ]
            for kind, sectors in zip(chances, ([thing.bfov.sector], sorted(beside), far), strict=True):
                if sectors:
                    views = sector_views(panorama, [rng.choice(sectors)])
                    chances[kind] += chances_present(vlm, views, [thing.category]).tolist()
    for kind, values in chances.items():
        ranked_lower = mannwhitneyu(chances["true"], values).statistic / len(chances["true"]) / len(values)
        said_yes = (torch.tensor(values) > 0.5).float().mean()
        print(f"{kind} sector: yes to {said_yes:.1%} of {len(values)}; area under ROC against true {ranked_lower:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
