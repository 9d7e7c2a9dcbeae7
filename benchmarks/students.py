"""Transformers deeper than a demo's, which learn to draw its latents.

Each is given what the trained demo adds to the image tokens for a scene, and those of one seed see the same
batches and noise.
"""

import random
from dataclasses import replace
from typing import Any, NamedTuple
from unittest.mock import patch

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from torch.nn import functional as F

from benchmarks.demos import Demo
from shared.backbones.backbone import Backbone
from shared.backbones.family import BeforeBlock, Sizes
from shared.backbones.flow import Flow, Noised
from shared.backbones.text import Embedding
from shared.networks.devices import fast_autocast, has_native_bf16
from shared.networks.layers import zeroed
from shared.progress import progress
from shared.training.optimizer import OptimizerConfig, build_optimizer, rate_factor


class Scenes(NamedTuple):
    latents: Tensor  # (N, C, h, w)
    control: Tensor  # (N, tokens, width)


@torch.no_grad()
def scenes_of(demo: Demo, split: str, count: int) -> Scenes:
    drawn, backbone, controls = demo.scenes(split, count), demo.backbone, []

    def note(latents: Tensor, _: Tensor, __: Embedding, before_block: BeforeBlock, *___: Any, **____: Any) -> Tensor:
        text, image = (latents.new_zeros(len(latents), it, backbone.width) for it in (1, latents[0, 0].numel() // 4))
        for index in range(len(backbone.blocks())):
            text, image = before_block(index, text, image)
        controls.append(image)
        return latents

    with (
        patch.object(backbone, "predict", note),
        # Neither the pictures nor the spatial text has a part in the control.
        patch.object(demo.network.autoencoder, "decode", lambda latents: torch.zeros(len(latents), 3, 2, 4)),
        patch.object(demo.pipeline, "write_lines", lambda prompts, _: [[] for _ in prompts], create=True),
    ):
        demo.pipeline.generate([record for _, record in drawn], steps=1, guidance=1)
    return Scenes(demo.latents(drawn), torch.cat(controls))


class Student(Backbone):
    def __init__(
        self,
        demo: Backbone,
        scenes: Scenes,
        heads: int,
        depth: int,
        coarse_blocks: list[int] | None = None,
        blind: bool = False,
    ) -> None:
        """A `blind` one is not shown the control, as a published transformer was not."""
        dual = max(depth // 3, 1) if "num_single_layers" in demo.transformer_config.config else depth
        layers = {"num_attention_heads": heads, "num_layers": dual}
        layers |= {"num_single_layers": depth - dual} if dual < depth else {}
        config = replace(
            demo.transformer_config, config=demo.transformer_config.config | layers, coarse_blocks=coarse_blocks
        )
        super().__init__(demo.family, config, Sizes(scenes.latents.shape[1], 8, 8), scenes.latents.shape[-1])
        self.control = zeroed(nn.Linear(demo.width, self.width)).requires_grad_(not blind)

    def forward(self, latents: Tensor, sigma: Tensor, control: Tensor) -> Tensor:
        def before_block(_: int, text: Tensor, image: Tensor) -> tuple[Tensor, Tensor]:
            return text, image + self.control(F.layer_norm(control, control.shape[-1:]))

        nothing = latents.new_zeros(len(latents), 8, 8)
        with fast_autocast(latents.device):
            return self.predict(latents, sigma, Embedding(nothing, None, nothing[:, 0]), before_block, controlled={0})

    def losses(self, noised: Noised, control: Tensor) -> Tensor:
        return (self(noised.latents, noised.sigma, control) - noised.velocity).square().mean((1, 2, 3))

    def adapting(self, pretrained: Student, rank: int) -> Student:
        """Take its weights. Only adapters and new layers will train."""
        self.load_state_dict(pretrained.state_dict(), strict=False)
        adapters = LoraConfig(r=rank, lora_alpha=rank, target_modules=self.family.lora_targets)
        inject_adapter_in_model(adapters, self.transformer)
        return self


def trained(
    student: Student, scenes: Scenes, config: OptimizerConfig, flow: Flow, steps: int, size: int, seed: int
) -> Student:
    """`size` is that of a batch."""
    device = scenes.latents.device
    optimizer = build_optimizer(student.to(device), config, has_native_bf16(device))
    rng = random.Random(seed)
    for step in progress(range(steps), "Training"):
        rows = rng.choices(range(len(scenes.latents)), k=size)
        noised = flow.add_noise(scenes.latents[rows], [rng.getrandbits(32) for _ in rows])
        student.losses(noised, scenes.control[rows]).mean().backward()
        nn.utils.clip_grad_norm_(student.parameters(), 1.0)
        optimizer.scale_rates(rate_factor(step, steps, config))
        optimizer.step()
        optimizer.zero_grad()
    return student
