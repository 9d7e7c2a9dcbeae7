"""PanoCtrl's training step and sampler, against diffusers' own FLUX recipes."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import diffusers
import torch
import transformers as hf
from peft import LoraConfig
from torch.nn import functional as F
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.backbones import FLUX, FULL_SIZE, Scale, random_backbones
from benchmarks.bench import Bench, training_step
from benchmarks.full_size import Sizing, fake_stage
from benchmarks.timing import Line, Work, compare, seconds
from panoctrl.networks.control import ControlConfig, Objects, PanoControl
from panoctrl.pipeline import PanoCtrlPipeline
from panoctrl.records import PanoRecord
from shared.records.images import to_signed
from shared.storage.deferred import stacked

PROMPT = "A bright living room with a red sofa on my left, a tv behind me and a window straight ahead."
LAYOUT = PanoRecord.model_validate(
    {
        "caption": PROMPT,
        "objects": [
            {"category": name, "bfov": {"lon": lon, "lat": -10, "width": 50, "height": 35}}
            for name, lon in (("sofa", -90), ("tv", 180), ("window", 0))
        ],
    }
)
_CONTROLLED_BLOCKS = 8


def _in_proportion(scale: Scale, height: int) -> list[str]:
    settings: dict[str, Any] = {"height": height, "transformer.lora_rank": scale.wide(64)}
    if scale != FULL_SIZE:
        settings |= {"parser.width": scale.wide(512), "control.width": scale.wide(256)}
        settings["control.blocks"] = list(range(scale.deep(_CONTROLLED_BLOCKS)))
    return [f"--model.network.{name}={value}" for name, value in settings.items()]


def _stock_pipeline(bench: Bench, transformer: Any = None, t5: Any = None) -> Any:
    """Inference can share the large models with ours, since one GPU has no room for two of each."""
    with random_backbones(bench.scale, bench.device):
        load = partial(hf.PreTrainedModel.from_pretrained, FLUX, dtype=torch.bfloat16)
        pipeline = diffusers.FluxPipeline(
            diffusers.FlowMatchEulerDiscreteScheduler.from_pretrained(FLUX, subfolder="scheduler"),
            load(subfolder="vae"),
            load(subfolder="text_encoder"),
            hf.AutoTokenizer.from_pretrained(FLUX, subfolder="tokenizer"),
            t5 or load(subfolder="text_encoder_2"),
            hf.AutoTokenizer.from_pretrained(FLUX, subfolder="tokenizer_2"),
            transformer or load(subfolder="transformer"),
        )
    pipeline.set_progress_bar_config(disable=True)
    return pipeline


def _stock_steps(bench: Bench, batches: list[Any]) -> dict[str, Work]:
    """As diffusers' FLUX LoRA example trains, with its defaults and gradient checkpointing."""
    pipeline, rank = _stock_pipeline(bench), bench.scale.wide(64)
    flux, vae = pipeline.transformer.requires_grad_(False), pipeline.vae
    flux.add_adapter(LoraConfig(r=rank, lora_alpha=rank, target_modules=["to_q", "to_k", "to_v", "to_out.0"]))
    flux.train().enable_gradient_checkpointing()
    weights = [weight for weight in flux.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, 1e-4)

    @torch.no_grad()
    def encode(batch: Any) -> tuple[Any, ...]:
        latents = vae.encode(to_signed(stacked(batch.panoramas)).to(bench.device, torch.bfloat16)).latent_dist.sample()
        text = pipeline.encode_prompt([caption.text for caption in batch.captions], None, max_sequence_length=512)
        return (latents - vae.config.shift_factor) * vae.config.scaling_factor, *text

    def step(latents: torch.Tensor, text: torch.Tensor, pooled: torch.Tensor, text_ids: torch.Tensor) -> None:
        count, _, rows, columns = latents.shape
        ids = pipeline._prepare_latent_image_ids(count, rows // 2, columns // 2, bench.device, latents.dtype)
        packed = pipeline._pack_latents(latents, *latents.shape)
        noise, sigma = torch.randn_like(packed), torch.rand_like(packed[:, 0, 0])
        with bench.autocast():
            noisy = packed.lerp(noise, sigma[:, None, None])
            velocity = flux(noisy, text, pooled, sigma, ids, text_ids, torch.ones_like(sigma)).sample
        F.mse_loss(velocity.float(), (noise - packed).float()).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()

    fresh, cached = cycle(batches), cycle(list(map(encode, batches)))
    return {
        "the usual LoRA loop": lambda: step(*encode(next(fresh))),
        "that loop with cached inputs": lambda: step(*next(cached)),
    }


def training(bench: Bench) -> Iterator[Line]:
    for height, count in ((512, 1), (512, 4)) if bench.on_gpu else ((256, 1), (512, 1)):
        flags = [*_in_proportion(bench.scale, height), f"--data.batch_size={count}"]
        if bench.on_gpu:
            flags.append(
                "--model.network.text.model.offload=true"
            )  # cached anyway, and the baseline's copy needs the room
        module, batches = bench.stage("panoctrl", "paper", "joint", *flags)
        ours, task = {"ours": training_step(bench, module, batches)}, f"PanoCtrl step, {count} × {2 * height}×{height}"
        yield from compare(task, ours, _stock_steps(bench, batches), 5, warm_ups=3)
        del module, ours


def sampling(bench: Bench) -> Iterator[Line]:
    network = bench.network("panoctrl", "paper", "joint", *_in_proportion(bench.scale, 512))
    pipeline, stock = PanoCtrlPipeline(network), _stock_pipeline(bench, t5=network.text.t5)
    if bench.on_gpu:
        network.compile_blocks()
    for height in (512, 1024) if bench.on_gpu else (256, 512):
        ours = {
            "ours": partial(pipeline.generate, LAYOUT, height=height),
            "ours, all 28 steps": partial(pipeline.generate, LAYOUT, height=height, steps=28),
        }
        others = {"FluxPipeline": partial(stock, PROMPT, height=height, width=2 * height, num_inference_steps=28)}
        yield from compare(f"PanoCtrl sampling, {2 * height}×{height}", ours, others, 3)  # type: ignore[arg-type]


def _control_flops_share(folder: Path) -> float:
    """Over a whole forward pass at full size, on fake tensors."""
    module, _ = fake_stage("panoctrl", "paper", "joint", folder, "--data.batch_size=1")
    network = module.network.eval()
    with torch.no_grad(), Sizing(), torch.autocast("cpu", torch.bfloat16):
        text = network.text([PROMPT])
        with FlopCounterMode(display=False) as counter:
            control = network.prepare(_eight_objects(512, 4096, torch.device("cpu")), 512)
            network.velocity(torch.zeros(1, 16, 64, 128), torch.ones(1), text, control, torch.ones(1).bool())
    by_module = {name: sum(counts.values()) for name, counts in counter.get_flop_counts().items()}
    added = sum(flops for name, flops in by_module.items() if re.fullmatch(r"PanoControl(\.layers\.\d+)?", name))
    return added / (counter.get_total_flops() - added)


def _eight_objects(parser_width: int, text_width: int, device: torch.device) -> Objects:
    bfov = torch.tensor([[[45.0 * step, 0, 50, 40] for step in range(8)]])
    parts = (torch.randn(1, 8, parser_width), torch.randn(1, 8, text_width), torch.zeros(1, 8).long(), bfov)
    return Objects(*(part.to(device) for part in (*parts, torch.ones(1, 8).bool())))


@torch.no_grad()
def control_cost(bench: Bench) -> Iterator[Line]:
    """One block of each kind at FLUX.1-dev's full width is timed, and counted as often as the model has it."""
    with bench.device:
        flux = diffusers.FluxTransformer2DModel(num_layers=1, num_single_layers=1).bfloat16()
        controller = PanoControl(ControlConfig(), 3072, 512, 4096, 1).eval()
        image, text, time = (torch.randn(*shape, 3072).bfloat16() for shape in ((1, 2048), (1, 128), (1,)))
        rotary = flux.pos_embed(torch.zeros(2176, 3))
    with bench.autocast():
        prepare = partial(controller, _eight_objects(512, 4096, bench.device), 32, 64)
        parts = [
            (19, partial(flux.transformer_blocks[0], image, text, time, rotary)),
            (38, partial(flux.single_transformer_blocks[0], image, text, time, rotary)),
            (_CONTROLLED_BLOCKS, partial(controller.layers["0"], text, image, prepare())),
            (1, prepare),
        ]
        rounds = torch.tensor([[count * seconds(work) for count, work in parts] for _ in range(6)])
    bare, added = rounds[1:].median(0).values.view(2, 2).sum(1).tolist()
    task = "PanoControl at FLUX.1-dev's size, 8 objects"
    yield {"Work": task, "Contender": "time added", "Median": f"{added:.3f} s to {bare:.3f} s ({added / bare:.1%})"}
    yield {"Work": task, "Contender": "FLOPs added", "Median": f"{_control_flops_share(bench.folder):.2%}"}
