"""What coarse blocks cost in quality: python -m benchmarks.coarse_quality {panoctrl,object_uni} MODEL

MODEL is a trained demo. It has too few blocks to tell, so deeper students are trained on its world.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor

from benchmarks.bench import coarse_span
from benchmarks.demos import PACKAGES, Demo
from benchmarks.likeness import Likeness
from benchmarks.students import Scenes, Student, scenes_of, trained
from benchmarks.timing import Table
from shared.backbones.flow import Flow, Sampling, seeded_noise
from shared.evaluation.tables import markdown_table
from shared.training.hardware import tune_for_cpu
from shared.training.optimizer import OptimizerConfig

DEPTH, LORA_RANK, HELD_OUT_DRAWS, STEPS = 12, 8, 4, 28
FROM_SCRATCH, ADAPTING = OptimizerConfig(3e-3, "muon"), OptimizerConfig(1e-3, "adamw")
MEASURES = "Flow loss", "Distance", "Fréchet"
_HELD_OUT_SEED = 1 << 40

# For each name: what makes its student from a seed, and its share of the steps.
Contenders = dict[str, tuple[Callable[[int], Student], float]]
Trained = dict[str, list[Student]]  # one for each seed


class Examiner:
    """Scores students on held-out scenes."""

    def __init__(self, demo: Demo, held_out: Scenes) -> None:
        self.control, self.likeness = held_out.control, Likeness(demo.network.autoencoder, held_out.latents)
        self.flow = Flow(replace(demo.network.flow.config, steps=STEPS, stride=2, guidance=1), demo.backbone.family)
        count, shape = len(held_out.latents), held_out.latents.shape[1:]
        seeds = torch.arange(HELD_OUT_DRAWS * count).view(-1, count) + _HELD_OUT_SEED
        self.draws = [self.flow.add_noise(held_out.latents, row) for row in seeds.tolist()]
        self.noise = seeded_noise(shape, range(count), held_out.latents.device)

    def drawn(self, student: Student) -> Tensor:
        return self.flow.sample(lambda noisy, sigma, _: student(noisy, sigma, self.control), self.noise, Sampling())

    @torch.no_grad()
    def scores(self, student: Student) -> list[float]:
        loss = torch.stack([student.eval().losses(noised, self.control) for noised in self.draws]).mean()
        distances, frechet = self.likeness.distances(self.drawn(student))
        return [loss.item(), distances.mean().item(), frechet]

    def __call__(self, contenders: Trained) -> Table:
        """Each measure's mean over the seeds, and for each seed its change from the first contender's."""
        scores = torch.tensor([list(map(self.scores, students)) for students in contenders.values()]).mT
        return [
            {"Transformer": name}
            | {
                measure: f"{values.mean():.4f} ({', '.join(f'{it:+.1%}' for it in values / first - 1)})"
                for measure, values, first in zip(MEASURES, own, scores[0], strict=True)
            }
            for name, own in zip(contenders, scores, strict=True)
        ]


@dataclass
class School:
    demo: Demo
    scenes: Scenes
    heads: int
    steps: int
    batch: int
    seeds: int

    def __call__(self, contenders: Contenders, config: OptimizerConfig) -> Trained:
        def student(make: Callable[[int], Student], share: float, seed: int) -> Student:
            torch.manual_seed(seed)
            flow = self.demo.network.flow
            return trained(make(seed), self.scenes, config, flow, round(share * self.steps), self.batch, seed)

        return {name: [student(*it, seed) for seed in range(self.seeds)] for name, it in contenders.items()}


def measure(school: School, examiner: Examiner) -> Iterator[Table]:
    """At full size a coarse step costs about half a whole one. So do half the steps, and so do fewer blocks."""
    student, span = partial(Student, school.demo.backbone, school.scenes, school.heads), coarse_span(DEPTH)
    contenders: Contenders = {
        f"{DEPTH} blocks": (lambda _: student(DEPTH), 1),
        "half the steps": (lambda _: student(DEPTH), 0.5),
        "5 blocks": (lambda _: student(5), 1),
        "coarse blocks": (lambda _: student(DEPTH, span), 1),
        "blind": (lambda _: student(DEPTH, blind=True), 1),
    }
    from_scratch = school(contenders, FROM_SCRATCH)
    yield examiner(from_scratch)

    def adapting(coarse_blocks: list[int] | None) -> Callable[[int], Student]:
        return lambda seed: student(DEPTH, coarse_blocks).adapting(from_scratch["blind"][seed], LORA_RANK)

    contenders = {
        "LoRA": (adapting(None), 1),
        "LoRA, half the steps": (adapting(None), 0.5),
        "LoRA, coarse blocks": (adapting(span), 1),
    }
    yield examiner(school(contenders, ADAPTING))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.coarse_quality", description=__doc__)
    parser.add_argument("package", choices=PACKAGES)
    parser.add_argument("model")
    parser.add_argument("--heads", type=int, default=2, help="of the demo's width each")
    parser.add_argument("--steps", type=int, default=300, help="from scratch, and again to adapt")
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--scenes", type=int, default=600, help="to train on")
    parser.add_argument("--held-out", type=int, default=32)
    arguments = parser.parse_args()
    tune_for_cpu()
    demo = Demo(arguments.package, arguments.model)
    scenes = scenes_of(demo, "train", arguments.scenes)
    school = School(demo, scenes, arguments.heads, arguments.steps, arguments.batch, arguments.seeds)
    for table in measure(school, Examiner(demo, scenes_of(demo, "test", arguments.held_out))):
        print(markdown_table(table), flush=True)


if __name__ == "__main__":
    main()
