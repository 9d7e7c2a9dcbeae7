"""The `panoctrl` program."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shared.errors import InputError
from shared.judges.names import DETECTOR, INCEPTION, VLM
from shared.program import Program, choices_of, count, model_or_none, seed_number, settings_from, share
from shared.progress import waiting

if TYPE_CHECKING:
    from panoctrl.pipeline import PanoCtrlPipeline

_MAX_VIEW_PX = 2048


def _pipeline(arguments: Namespace) -> "PanoCtrlPipeline":
    with waiting("Loading the model"):
        from panoctrl.pipeline import PanoCtrlPipeline

        return PanoCtrlPipeline.from_pretrained(arguments.model, arguments.device)


def _prompts(arguments: Namespace) -> dict[str, str]:
    """By where each stands."""
    from shared.records.files import read_text

    lines = {"the prompt": arguments.prompt}
    if arguments.prompts:
        lines = {f"{arguments.prompts}:{n}": line for n, line in enumerate(read_text(arguments.prompts).split("\n"), 1)}
    prompts = {origin: " ".join(line.split()) for origin, line in lines.items() if line.strip()}
    if not prompts:
        raise InputError(f"{arguments.prompts} holds no prompt" if arguments.prompts else "the prompt is empty")
    return prompts


def _parse(arguments: Namespace) -> None:
    from shared.records.files import write_records

    prompts = _prompts(arguments)
    write_records(_pipeline(arguments).parse(list(prompts.values()), arguments.seed, list(prompts)), arguments.output)


def _generate(arguments: Namespace) -> None:
    from panoctrl.records import PanoRecord
    from shared.records.files import read_records
    from shared.records.jobs import Pictures, job_key

    prompts = {} if arguments.layout else _prompts(arguments)
    conditions: Any = read_records(arguments.layout, PanoRecord) if arguments.layout else list(prompts.values())
    job = job_key(arguments.model, choices_of(arguments), *conditions)
    pictures = Pictures(arguments.output, len(conditions), ".jpg", job, arguments.overwrite)

    def make(numbers: list[int]) -> Any:
        pipeline, chosen = _pipeline(arguments), [conditions[number] for number in numbers]
        sampling = arguments.height, arguments.steps, arguments.guidance
        if not prompts:
            return pipeline.generate_lazily(chosen, arguments.seed, *sampling)
        origins = list(prompts)
        layouts = pipeline.parse(chosen, arguments.seed, [origins[number] for number in numbers])
        return pipeline.draw(layouts, [arguments.seed or 0] * len(layouts), *sampling)

    pictures.complete(make)


def _import(arguments: Namespace) -> None:
    from panoctrl.data.importers import IMPORTERS
    from shared.records.files import write_imported

    write_imported(IMPORTERS[arguments.format](arguments.source, arguments.split, arguments.images), arguments.output)


def _annotate(arguments: Namespace) -> None:
    from panoctrl.data.annotate import AnnotateSettings, annotate

    annotate(arguments.source, arguments.output, settings_from(arguments, AnnotateSettings))


def _build(arguments: Namespace) -> None:
    from panoctrl.data.build import BuildSettings, build

    build(arguments.manifests, arguments.output, settings_from(arguments, BuildSettings))


def _export_lora(arguments: Namespace) -> None:
    from panoctrl.networks.lora import export_lora

    export_lora(arguments.model, arguments.output)


def _view_side(text: str) -> int:
    if count(text) > _MAX_VIEW_PX:
        raise ArgumentTypeError(f"must be at most {_MAX_VIEW_PX}")
    return int(text)


def _add_sources(parser: ArgumentParser, layout: bool = False) -> None:
    sources = parser.add_mutually_exclusive_group(required=True)
    sources.add_argument("prompt", nargs="?", metavar="PROMPT")
    sources.add_argument("--prompts", type=Path, help="a text file with one prompt a line")
    if layout:
        sources.add_argument("--layout", type=Path, help="records as parse prints them; boxes win over the caption")


def main(argv: list[str] | None = None) -> None:
    program = Program("panoctrl", "panoctrl", "Text to a 360° panorama, with each object where the prompt says.")

    parse = program.command("parse", _parse, "print each prompt's layout", model=True)
    _add_sources(parse)
    parse.add_argument("--seed", type=seed_number, help="draw a layout instead of giving the likeliest")
    parse.add_argument("--output", type=Path, help="default: standard output")

    generate = program.command("generate", _generate, "make panoramas from prompts or layouts", model=True)
    _add_sources(generate, layout=True)
    generate.add_argument("--output", type=Path, required=True, help="an image, or a folder for several")
    generate.add_argument("--height", type=int, help="in pixels; the width is twice that (default: as trained)")
    program.add_overwrite_flag(generate)
    program.add_sampling_flags(generate)

    program.app_command(_pipeline)
    program.import_command(_import, ["360indoor", "coco", "folder", "matterport", "pandora"])

    annotate = program.command("annotate", _annotate, "find the objects in panoramas and caption them", device=True)
    annotate.add_argument("source", type=Path, help="a folder of panoramas, or a manifest")
    annotate.add_argument("--output", type=Path, required=True, help="a manifest; the review page goes beside it")
    annotate.add_argument("--detector", default=DETECTOR, help="default: %(default)s")
    annotate.add_argument("--threshold", type=share, help="the least score of a detection (default: by its kind)")
    annotate.add_argument("--view-px", type=_view_side, default=800, help="side of the detector's views (default: 800)")
    program.add_captioner_flag(annotate)
    annotate.add_argument("--reworder", type=model_or_none, help="a hub language model that rewords the captions")

    build = program.build_command(_build, "deduplicate, split and caption manifests into a dataset")
    build.add_argument("--max-objects", type=count, default=8, help="the model's number of queries (default: 8)")
    build.add_argument(
        "--captions",
        type=int,
        choices=range(17),
        metavar="0..16",
        default=3,
        help="records for each panorama; 0 writes no captions (default: 3)",
    )
    build.add_argument("--reject", type=Path, action="append", default=[], help="a list that a review page saved")

    evaluate = program.evaluate_command()
    evaluate.add_argument("--from-layouts", action="store_true", help="give the model the true boxes too")
    for flag, default, use in (
        ("--vlm", VLM, "OPR"),
        ("--detector", DETECTOR, "SLE"),
        ("--inception", INCEPTION, "FID and IS: a file of weights"),
        ("--faed", None, "FAED: PanFusion's faed.ckpt, or a model from `train --recipe faed`"),
    ):
        evaluate.add_argument(
            flag, type=model_or_none, default=default, help=f"for {use}, or none (default: {default})"
        )

    export = program.command("export-lora", _export_lora, "write a model's LoRA in diffusers' format")
    export.add_argument("--model", required=True, help="a run's model/ folder, or a hub id")
    export.add_argument("--output", type=Path, required=True, help="a .safetensors file")
    program.run(argv)
