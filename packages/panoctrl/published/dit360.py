"""DiT360 (Feng et al.), or another panorama LoRA, with each object's words bound to its box by attention masks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import torch
from torch import Tensor

from panoctrl.published.briefs import Brief
from panoctrl.published.generator import Generator, Settings
from shared.backbones.family import PATCH
from shared.backbones.flow import Sampling
from shared.backbones.regions import Regions, columns_repeated
from shared.geometry import MAX_SPAN_DEG, bfov_aggregation_weights

# Those of its authors' inference.py. A base with no distilled guidance, such as klein-base, gets its own usual one.
SETTINGS = Settings(height=1024, steps=28, guidance=4.0, distilled_guidance=2.8, parameters=17e9, working_bytes=5e9)


@dataclass(frozen=True)
class Schedule:
    """Shares of the steps, from the first. After both, the caption alone is read, with no mask."""

    isolated: float = 0.15  # each box sees only itself and its own words
    bound: float = 1.0  # each box sees the whole picture, but only its own words
    boost: float = 2.0  # added to the attention logits from each box to its own words


def _wrapped(grid: Tensor, columns: int) -> Tensor:
    return torch.cat([grid[..., -columns:], grid, grid[..., :columns]], -1)


@dataclass
class DiT360:
    generator: Generator
    schedule: Schedule = Schedule()
    preface: str = "This is a panorama."

    def _prompt(self, *parts: str) -> str:
        words = ", ".join(filter(None, parts))
        words = words if words.startswith(self.preface[:-1]) else f"{self.preface} {words}"
        return self.generator.text.shortened(words.strip())

    def _regions(self, briefs: Sequence[Brief], rows: int) -> Regions:
        prompts = [[self._prompt(phrase, it.setting) for phrase in ("", *it.phrases)] for it in briefs]
        covered = []
        for brief in briefs:
            spans_deg = brief.bfovs[:, 2:].clamp(1, MAX_SPAN_DEG)
            shares = bfov_aggregation_weights(torch.cat([brief.bfovs[:, :2], spans_deg], 1), 1, rows, 2 * rows)[..., 0]
            # A box that is smaller than a token gets the nearest.
            inside = shares >= (shares.amax(1, keepdim=True) / 2).clamp_min(1e-6)
            covered.append(_wrapped(inside.unflatten(1, (rows, -1)), 1).flatten(1))
        return Regions.of(self.generator.text, prompts, covered)

    @torch.no_grad()
    def draw(self, briefs: Sequence[Brief], seeds: Sequence[int], rows: int, sampling: Sampling) -> Tensor:
        """(B, 3, H, 2H) for `rows` of tokens. With no objects, it is the authors' own sampling."""
        generator, schedule = self.generator, self.schedule
        captions = [self._prompt(it.caption) for it in briefs]
        plain = generator.prompted(captions, sampling)
        regions = self._regions(briefs, rows) if any(it.phrases for it in briefs) else None
        if regions:
            regions.prompt = regions.prompt._replace(pooled=generator.text(captions).embedding.pooled)
        steps, calls = sampling.steps or generator.flow.config.steps, count()

        def velocity(latents: Tensor, sigma: Tensor, conditioned: bool) -> Tensor:
            if not (regions and conditioned) or (done := next(calls) / steps) >= max(schedule.bound, schedule.isolated):
                return plain(latents, sigma, conditioned)
            with regions.masking(generator.backbone, done < schedule.isolated, schedule.boost):
                return generator.velocity(latents, sigma, regions.prompt)

        # As in its training, each edge's column of tokens is there again beyond the other edge.
        with columns_repeated(generator.backbone, 2 * rows):
            latents = generator.flow.sample(velocity, _wrapped(generator.noise(rows, 2 * rows, seeds), PATCH), sampling)
        return generator.autoencoder.decode(latents[..., PATCH:-PATCH], whole=regions is not None)
