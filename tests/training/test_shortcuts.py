"""The fast paths of inference against the plain ones."""

import random

import pytest
import torch
from recipes import build_stage

from object_uni.data.invented import invented_layout
from object_uni.language.spatial import spatial_lines
from object_uni.networks.reader import Prompt
from shared.backbones.family import Family
from shared.backbones.flow import Flow, FlowConfig, Sampling


def test_a_checked_draft_is_what_greedy_decoding_writes(hub, tmp_path, monkeypatch):
    reader = build_stage(hub, "object_uni", "demo", "understanding", tmp_path).model.network.reader
    learned, unseen = (invented_layout(random.Random(seed), ["car", "sofa"], 4) for seed in (0, 1))
    optimizer = torch.optim.Adam(reader.adaptable_parameters(), 3e-3)
    for _ in range(40):
        reading = reader([Prompt(layout=learned, lines=spatial_lines(learned))])
        torch.nn.functional.cross_entropy(reading.token_logits, reading.token_ids).backward()
        optimizer.step()
        optimizer.zero_grad()
    prompts, decoded = [Prompt(layout=unseen), Prompt(layout=learned)], []
    greedy, decode = reader.eval().decode(prompts), reader.decode
    monkeypatch.setattr(reader, "decode", lambda asked: decoded.append(len(asked)) or decode(asked))
    assert reader.write(prompts, [spatial_lines(unseen), spatial_lines(learned)]) == greedy
    assert decoded == [1]


@pytest.mark.parametrize(("steps", "calls"), [(None, 14), (28, 28)])
def test_a_stride_halves_the_passes_and_follows_a_straight_velocity(steps, calls):
    sigmas, noise = [], torch.randn(1, 2, 4, 4)

    def velocity(latents, sigma, conditioned):
        sigmas.append(sigma)
        return torch.ones_like(latents) + sigma

    plain = Flow(FlowConfig(steps=28), Family()).sample(velocity, noise, Sampling())
    sigmas.clear()
    torch.testing.assert_close(
        Flow(FlowConfig(steps=28, stride=2), Family()).sample(velocity, noise, Sampling(steps)),
        plain,
        atol=1e-3,
        rtol=0,
    )
    assert len(sigmas) == calls
