"""Precision and recall of `panoctrl annotate`: python benchmarks/score_annotations.py TRUE.jsonl FOUND.jsonl

A box is right if it is the one-to-one match of a true box of its category, with enough spherical IoU.
Only the categories that both manifests use are scored: a detector cannot be right about one that was never labelled.
"""

import sys
from collections import Counter

import torch
from scipy.optimize import linear_sum_assignment

from panoctrl.records import PanoRecord, bfov_tensor
from shared.geometry import spherical_iou
from shared.records.files import read_records


def main(true_manifest: str, found_manifest: str) -> None:
    truths, founds = (
        {r.image_path().resolve(): r.objects for r in read_records(path, PanoRecord)}
        for path in (true_manifest, found_manifest)
    )
    true_counts, found_counts = (
        Counter(thing.category for image in founds for thing in side[image]) for side in (truths, founds)
    )
    shared = sorted(true_counts.keys() & found_counts.keys())
    overlaps = []
    for image, found in founds.items():
        for category in shared:
            true, guessed = (
                bfov_tensor([it for it in side if it.category == category]) for side in (truths[image], found)
            )
            if len(true) and len(guessed):
                iou = spherical_iou(true[:, None], guessed)
                overlaps += iou[linear_sum_assignment(iou, maximize=True)].tolist()
    labelled, detected = (sum(counts[name] for name in shared) for counts in (true_counts, found_counts))
    print(f"{len(founds)} panoramas, scored on {', '.join(shared)}")
    print(f"{labelled} of {true_counts.total()} true boxes and {detected} of {found_counts.total()} found ones")
    for least in (0.5, 0.3):
        right = int((torch.tensor(overlaps) >= least).sum())
        print(f"IoU {least}: precision {right / detected:.1%}, recall {right / labelled:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
