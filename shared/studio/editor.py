"""A list of objects, sliders for the chosen one, and a preview that follows them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

import gradio as gr
from PIL import Image

from shared.studio.page import Page, Values

# Never reused, so that a late event from the sliders cannot reach another object.
_keys = count(1)


class Dial(NamedTuple):
    label: str
    low: float
    high: float
    hint: str | None = None

    def slider(self) -> gr.Slider:
        return gr.Slider(self.low, self.high, step=1, label=self.label, info=self.hint, interactive=True, buttons=[])


@dataclass(frozen=True)
class Item:
    name: str
    values: tuple[float, ...]  # one for each dial
    source: Any = None  # what the dials do not hold
    key: int = field(default_factory=lambda: next(_keys))


class Arrangement(NamedTuple):
    items: list[Item]
    chosen: int | None  # a row of `items`


class Editor:
    """Creates its controls where it is called. The first two dials are a place, which a click on the preview sets."""

    def __init__(
        self,
        page: Page,
        preview: gr.Image,
        dials: Sequence[Dial],
        draw: Callable[[Arrangement], Image.Image],
        place_at: Callable[[float, float], tuple[float, float]],
    ) -> None:
        self.preview, self.draw, self.place_at = preview, draw, place_at
        self.items, self.key = gr.State([]), gr.Number(0, precision=0, visible="hidden")
        self.choice = gr.Radio([], label="Objects", interactive=True)
        self.remove = gr.Button("Remove the chosen object", size="sm")
        self.sliders = [dial.slider() for dial in dials]
        self.inputs = [self.items, self.key, *self.sliders]
        self.outputs = [*self.inputs, self.choice, preview]

        page.on([slider.input for slider in self.sliders], self._slide, self.inputs, [self.items, preview])
        page.on([self.choice.input], self._choose, [*self.inputs, self.choice], self.outputs)
        page.on([preview.select], self._move, self.inputs, self.outputs)
        page.on([self.remove.click], self._remove, self.inputs, self.outputs)

    def read(self, given: Values) -> Arrangement:
        """As the user sees it, even if the last move of a slider is still on its way."""
        items = list(given[self.items])
        chosen = _row(items, given[self.key])
        if chosen is not None:
            values = tuple(
                before if given[slider] is None else min(max(given[slider], slider.minimum), slider.maximum)
                for slider, before in zip(self.sliders, items[chosen].values, strict=True)
            )
            items[chosen] = replace(items[chosen], values=values)
        return Arrangement(items, chosen)

    def show(self, items: list[Item], chosen: int | None = 0) -> Values:
        chosen = chosen if items else None
        item = None if chosen is None else items[chosen]
        names = [(f"{row}. {it.name}", it.key) for row, it in enumerate(items, 1)]
        return {
            self.items: items,
            self.key: item.key if item else 0,
            self.choice: gr.Radio(names, value=item.key if item else None),
            self.preview: self.draw(Arrangement(items, chosen)),
            **dict(zip(self.sliders, item.values if item else (), strict=False)),
        }

    def _slide(self, given: Values, _: Any) -> Values:
        arrangement = self.read(given)
        return {self.items: arrangement.items, self.preview: self.draw(arrangement)}

    def _choose(self, given: Values, _: Any) -> Values:
        items = self.read(given).items
        return self.show(items, _row(items, given[self.choice]))

    def _move(self, given: Values, click: Any) -> Values:
        return self.show(*self.read(given | dict(zip(self.sliders, self.place_at(*click.index), strict=False))))

    def _remove(self, given: Values, _: Any) -> Values:
        items, chosen = self.read(given)
        return self.show([item for row, item in enumerate(items) if row != chosen])


def _row(items: list[Item], key: int | None) -> int | None:
    return next((row for row, item in enumerate(items) if item.key == key), None)
