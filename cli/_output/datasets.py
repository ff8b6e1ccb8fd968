"""Datasets and their grades, as a person reads them."""

import json
from typing import TYPE_CHECKING

from cnsolve.cli._output.messages import printable
from cnsolve.cli._output.tables import plain_table

if TYPE_CHECKING:
    from cnsolve.data import Accuracy, Dataset, Grade, Summary


def dataset_line(dataset: "Dataset") -> str:
    rows = f"{dataset.rows:,} rows of {dataset.geometry}"
    return f"{printable(str(dataset.path))}: {rows}, {dataset.labels} labels"


def grade_table(grade: "Grade") -> str:
    headings = ["ply", "rows", "best move", "(random)", "keeps outcome", "(random)", "illegal"]
    lines = [*grade.by_ply.items(), ("all", grade.overall)]
    return plain_table([headings, *([str(ply), *_accuracy_cells(each)] for ply, each in lines)])


def _accuracy_cells(accuracy: "Accuracy") -> list[str]:
    shares = (
        *(accuracy.best_move, accuracy.random_best_move),
        *(accuracy.keeps_outcome, accuracy.random_keeps_outcome, accuracy.illegal),
    )
    return [f"{accuracy.rows:,}", *("-" if each is None else f"{each:.1%}" for each in shares)]


def summary_text(summary: "Summary") -> str:
    from cnsolve._support.resources import format_size

    def share(count: int) -> str:
        return f"{count:,} ({count / max(summary.rows, 1):.1%})"

    def shares(counts: dict[str, int] | None) -> str:
        return ", ".join(f"{name} {share(count)}" for name, count in (counts or {}).items())

    made = summary.provenance
    settings = {"seed": made["seed"], **made["options"]} if made else {}
    facts = {
        "Rows": f"{summary.rows:,}",
        "Files": f"{summary.files:,}, {format_size(summary.bytes)}",
        "Game": str(summary.geometry),
        "Labels": summary.labels,
        "Made by": f"cnsolve {made.get('version')} {made['command']}" if made else "unknown",
        "Options": ", ".join(
            f"{name} {json.dumps(value)}"
            for name, value in settings.items()
            if value is not None and value is not False and value != []
        ),
        "Outcomes": shares(summary.by_outcome),
        "Splits": shares(summary.by_split),
        "Ties": share(summary.ties),
        "Decisive": "" if summary.decisive is None else share(summary.decisive),
        "Duplicates": share(summary.duplicates),
    }
    lines = [printable(f"{name:<11} {fact}") for name, fact in facts.items() if fact]
    if summary.by_ply:
        counts = ([f"{count:,}" for count in row.values()] for row in summary.by_ply)
        lines += ["", plain_table([list(summary.by_ply[0]), *counts])]
    return "\n".join(lines)
