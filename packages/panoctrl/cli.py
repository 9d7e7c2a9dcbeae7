"""The `panoctrl` program."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from shared.errors import InputError
from shared.program import Program, seed_number

if TYPE_CHECKING:
    pass


def _prompts(arguments: Namespace) -> list[str]:
    from shared.records.files import read_text

    lines = read_text(arguments.prompts).split("\n") if arguments.prompts else [arguments.prompt]
    prompts = [line.strip() for line in lines if line.strip()]
    if not prompts:
        raise InputError(f"{arguments.prompts} holds no prompt" if arguments.prompts else "the prompt is empty")
    return prompts


def _parse(arguments: Namespace) -> None:
    from panoctrl.pipeline import PanoCtrlPipeline
    from shared.records.files import write_records

    prompts = _prompts(arguments)
    pipeline = PanoCtrlPipeline.from_pretrained(arguments.model, arguments.device)
    write_records(pipeline.parse(prompts, arguments.seed), arguments.output)


def _generate(arguments: Namespace) -> None:
    from panoctrl.pipeline import PanoCtrlPipeline
    from panoctrl.records import PanoRecord
    from shared.records.files import read_records
    from shared.records.images import output_paths, save_images

    conditions: list[str] | list[PanoRecord]
    conditions = read_records(arguments.layout, PanoRecord) if arguments.layout else _prompts(arguments)
    paths = output_paths(arguments.output, len(conditions), ".jpg")
    pipeline = PanoCtrlPipeline.from_pretrained(arguments.model, arguments.device)
    save_images(
        pipeline.generate_lazily(conditions, arguments.seed, arguments.height, arguments.steps, arguments.guidance),
        paths,
    )


def _import(arguments: Namespace) -> None:
    from panoctrl.data.importers import IMPORTERS
    from shared.records.files import write_imported

    write_imported(IMPORTERS[arguments.format](arguments.source, arguments.split, arguments.images), arguments.output)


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
    program.add_sampling_flags(generate)

    program.import_command(_import, ["coco", "360indoor"])
    program.run(argv)
