"""A Gradio page that only this machine can reach."""

import html
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import gradio as gr
from PIL import Image

from shared.errors import InputError
from shared.records.files import write_records
from shared.records.images import save_image
from shared.records.schema import Record

Values = dict[Any, Any]  # by component

SHOWN_PX = 768
_MAX_UPLOAD = "200mb"
_CSS = ".picture img { width: 100%; object-fit: contain } .picture .image-frame { width: 100% }"


class Page(gr.Blocks):
    def __init__(self, title: str, head: str = "") -> None:
        super().__init__(title=title, analytics_enabled=False, fill_width=True)
        self._head = head
        self._downloads = tempfile.TemporaryDirectory(prefix="objectspace-")

    def on(
        self,
        events: Sequence[Any],
        handler: Callable[[Values, Any], Values],
        inputs: Iterable[Any],
        outputs: Iterable[Any],
        model: bool = False,
    ) -> None:
        """`handler` gets the inputs' values and the event's details. Those that use the `model` take turns."""

        def explained(given: Values, event: gr.EventData) -> Values:
            try:
                return handler(given, event)
            except InputError as error:
                raise gr.Error(html.escape(str(error)), print_exception=False) from error  # Gradio shows it as HTML

        gr.on(
            events,
            explained,
            set(inputs),
            list(outputs),
            api_visibility="private",
            concurrency_id="model" if model else "edits",
            show_progress="full" if model else "hidden",
            trigger_mode="always_last",
        )

    def offer(self, files: dict[str, Image.Image | Record]) -> list[str]:
        """Save them by name for download, in a new folder that is removed when the program ends."""
        folder = Path(tempfile.mkdtemp(dir=self._downloads.name))
        for name, content in files.items():
            if isinstance(content, Record):
                write_records([content], folder / name)
            else:
                save_image(content, folder / name)
        return [str(folder / name) for name in files]

    def serve(self, port: int | None = None, wait: bool = True) -> str:
        """Returns its address. Every setting that could open it to others is fixed, whatever the environment says."""
        warnings.filterwarnings("ignore", module="gradio.queueing")  # about its own use of pandas, at every click
        _, address, _ = self.launch(
            server_name="127.0.0.1",
            server_port=port,
            share=False,
            ssr_mode=False,
            mcp_server=False,
            enable_monitoring=False,
            max_file_size=_MAX_UPLOAD,
            theme=gr.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"]),  # no web fonts
            css=_CSS,
            head=self._head,
            footer_links=[],
            quiet=True,
            prevent_thread_lock=True,
        )
        print(f"Open {address} in a browser. Ctrl+C stops it.", file=sys.stderr, flush=True)
        if wait:
            self.block_thread()
        return address


def picture(heading: str, name: str) -> gr.Image:
    """An output that fills its column, with `name` as its id. Nothing covers it, so all of it takes clicks."""
    gr.Markdown(heading)
    return gr.Image(show_label=False, elem_id=name, elem_classes="picture", interactive=False, format="png", buttons=[])


def at_shown_size(image: Image.Image) -> Image.Image:
    scale = SHOWN_PX / max(image.size)
    return image.resize((max(round(image.width * scale), 1), max(round(image.height * scale), 1)), reducing_gap=3)


def downloads() -> gr.File:
    return gr.File(label="Download", interactive=False, file_count="multiple")


def seed_box() -> gr.Number:
    return gr.Number(0, label="Seed, for another picture", precision=0, minimum=0, maximum=2**32)
