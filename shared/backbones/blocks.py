"""How a transformer's blocks are run."""

from collections.abc import Iterable

import torch
from torch import nn


def compile_blocks(blocks: Iterable[nn.Module]) -> None:
    """Blocks of one class share their compiled code. Hooks, such as FSDP's, stay outside it."""
    for block in blocks:
        block.forward = torch.compile(block.forward, fullgraph=True)
