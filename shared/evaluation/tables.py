"""Scores by group, as JSON and as tables in the papers' shape."""

import json
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import Tensor

from shared.evaluation.metrics import SampleMetric, Score
from shared.evaluation.ranks import Ranks
from shared.records.files import is_stream, write_text

EVERYTHING = "all"


def markdown_table(lines: Sequence[dict[str, str]]) -> str:
    columns = list(dict.fromkeys(column for line in lines for column in line))
    cells = [[" ".join(line.get(column, "").split()).replace("|", r"\|") for column in columns] for line in lines]
    widths = [max(map(len, column)) for column in zip(columns, *cells, strict=True)]
    rows = [columns, ["-" * width for width in widths], *cells]
    return "".join(f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in rows)


@dataclass
class Evaluation:
    system: str
    judges: dict[str, str]  # by role
    scores: dict[str, dict[str, Score]]  # by group, then by metric
    tables: dict[str, list[str]]  # each title's metrics

    def values(self, group: str = EVERYTHING, tables: int | None = None) -> dict[str, float]:
        """Without intervals, from the first so many tables."""
        row = self.scores[group]
        names = [name for names in list(self.tables.values())[:tables] for name in names if name in row]
        return {"samples": max((row[name].samples for name in names), default=0)} | {n: row[n].value for n in names}

    def as_dict(self) -> dict[str, Any]:
        scores = {group: {name: score._asdict() for name, score in row.items()} for group, row in self.scores.items()}
        return {"system": self.system, "judges": self.judges, "interval": "95% bootstrap", "scores": scores}

    def lines(self, title: str) -> list[dict[str, str]]:
        lines = []
        for group, row in self.scores.items():
            if shown := {name: row[name] for name in self.tables[title] if name in row}:
                cells = {name: _cell(score) for name, score in shown.items()}
                lines.append({"group": group, "n": str(max(score.samples for score in shown.values())), **cells})
        return lines

    def credits(self) -> str:
        judges = "".join(f"- {role}: {name}\n" for role, name in self.judges.items())
        return f"± is half the 95% bootstrap interval. The JSON file has each score's own count.\n\n{judges}"

    def markdown(self) -> str:
        tables = [f"## {title}\n\n{markdown_table(lines)}\n" for title in self.tables if (lines := self.lines(title))]
        return f"# {self.system}\n\n{''.join(tables)}{self.credits()}"

    def write(self, output: Path | None) -> None:
        """To a .json file with a .md beside it, or into a folder. With neither, the JSON goes to standard output."""
        print(self.markdown(), file=sys.stdout if output else sys.stderr)
        if output is None:
            print(json.dumps(self.as_dict()))
            return
        for path, text in zip(
            score_files(output), (json.dumps(self.as_dict(), indent=2), self.markdown()), strict=False
        ):
            write_text(path, text)


def is_scores_file(output: Path) -> bool:
    return output.suffix.lower() == ".json" or is_stream(output)


def score_files(output: Path) -> list[Path]:
    """The JSON and, unless that is a pipe or a device, the Markdown."""
    path = output if is_scores_file(output) else output / "scores.json"
    return [path] if is_stream(path) else [path, path.with_suffix(".md")]


def _cell(score: Score) -> str:
    digits = 3 if abs(score.value) < 1 else 2
    return f"{score.value:.{digits}f} ±{(score.high - score.low) / 2:.{digits}f}"


class Scorecard:
    """A copy of every metric for each group of pictures."""

    def __init__(self, groups: Sequence[Sequence[str]], ranks: Ranks) -> None:
        """`groups[n]` are those that picture n belongs to, beside the group of all."""
        self.groups, self.across_ranks = [[*names, EVERYTHING] for names in groups], ranks.count > 1
        ordered = [EVERYTHING, *sorted({name for names in groups for name in names})]
        self.metrics: dict[str, dict[str, SampleMetric]] = {group: {} for group in ordered}
        self.tables: dict[str, list[str]] = {}

    def declare(self, table: str, name: str, metric: SampleMetric) -> None:
        """Every rank must declare the same metrics in the same order."""
        self.tables.setdefault(table, []).append(name)
        metric.sync_on_compute = metric._to_sync = self.across_ranks
        for metrics in self.metrics.values():
            metrics.setdefault(name, metric.clone())  # type: ignore[arg-type]

    def update(self, picture: int, name: str, values: Tensor) -> None:
        for group in self.groups[picture]:
            self.metrics[group][name].update(picture, values)

    def compute(self, system: str, judges: dict[str, str]) -> Evaluation:
        """A score with too few samples is left out."""
        scores: dict[str, dict[str, Score]] = {group: {} for group in self.metrics}
        for group, metrics in self.metrics.items():
            for name, metric in metrics.items():
                value, low, high, samples = metric.compute().tolist()
                if math.isfinite(value + low + high):
                    scores[group][name] = Score(value, low, high, int(samples))
        return Evaluation(system, judges, scores, self.tables)
