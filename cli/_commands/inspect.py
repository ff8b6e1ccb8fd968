"""`cnsolve inspect`, `verify` and `grade`: the commands that read datasets."""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option

from cnsolve._support.extras import require
from cnsolve.cli import _options as options
from cnsolve.cli._output.messages import printable
from cnsolve.cli._output.progress import stage_bars

if TYPE_CHECKING:
    from cnsolve.data import Accuracy, Summary

_Dataset = Annotated[
    Path, Argument(metavar="DATASET", help="A Parquet file, or a folder of shards.")
]


def inspect(
    context: Context,
    dataset: _Dataset,
    plot: Annotated[
        Path | None,
        Option("--plot", metavar="FILE", help="Draw the outcomes by ply, as .png, .svg or .pdf."),
    ] = None,
    as_json: options.Json = False,
    board: options.Board = options.DEFAULT_BOARD,
    connect: options.Connect = options.DEFAULT_CONNECT,
) -> None:
    """Show how a dataset was made, and count its rows by ply, outcome and split."""
    from cnsolve import data

    if plot:
        require("plot", "matplotlib")
        from cnsolve.cli._output import plots

        plots.check_format(plot)
    opened = data.Dataset(dataset, geometry=options.given_geometry(context, board, connect))
    with stage_bars() as progress:
        summary = data.inspect(opened, progress=progress)
    if plot:
        plots.draw_outcomes(summary, plot)
    print(json.dumps(summary.to_dict()) if as_json else _summary_text(summary))


def verify(
    context: Context,
    dataset: _Dataset,
    sample: Annotated[
        int, Option("--sample", metavar="N", help="How many rows to solve again.")
    ] = 1000,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    board: options.Board = options.DEFAULT_BOARD,
    connect: options.Connect = options.DEFAULT_CONNECT,
    book: options.Book = None,
    no_book: options.NoBook = False,
    threads: options.Threads = None,
    memory: options.Memory = None,
) -> None:
    """Check a dataset's checksums, boards and labels, and solve a sample again."""
    from cnsolve import data

    with stage_bars() as progress:
        result = data.verify(
            dataset,
            geometry=options.given_geometry(context, board, connect),
            sample=sample,
            seed=seed,
            threads=threads,
            memory=memory,
            book=options.book_choice(book, no_book),
            progress=progress,
        )
    verdict = "OK" if result.ok else "FAILED"
    lines = [
        *map(printable, result.faults),
        f"{verdict}: {result.rows:,} rows checked, {result.solved_again:,} solved again",
    ]
    print(json.dumps(result.to_dict()) if as_json else "\n".join(lines))
    if not result.ok:
        raise Exit(1)


def grade(
    context: Context,
    dataset: _Dataset,
    agent: Annotated[
        str | None, Option("--agent", metavar="NAME", help="The agent to grade, such as minimax.")
    ] = None,
    predictions: Annotated[
        Path | None, Option("--predictions", metavar="FILE", help="A model's moves to grade.")
    ] = None,
    prediction_column: Annotated[
        str | None,
        Option("--prediction-column", metavar="NAME", help="The column with the predictions."),
    ] = None,
    column: options.Column = None,
    subset: Annotated[
        str | None,
        Option("--subset", metavar="SPLIT", help="Grade only on train, validation or test."),
    ] = None,
    rows: options.Rows = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    board: options.Board = options.DEFAULT_BOARD,
    connect: options.Connect = options.DEFAULT_CONNECT,
    zero_based: options.ZeroBased = False,
    book: options.Book = None,
    no_book: options.NoBook = False,
    threads: options.Threads = None,
    memory: options.Memory = None,
) -> None:
    """Measure how often an agent, or a model's predictions, find the best move in a dataset."""
    from cnsolve import data

    with stage_bars() as progress, redirect_stdout(sys.stderr):  # The user's agent may print.
        result = data.grade(
            data.Dataset(dataset, geometry=options.given_geometry(context, board, connect)),
            agent=agent,
            predictions=predictions,
            split=subset,
            rows=rows,
            column=column,
            prediction_column=prediction_column,
            zero_based=zero_based,
            seed=seed,
            threads=threads,
            memory=memory,
            book=options.book_choice(book, no_book),
            progress=progress,
        )
    headings = ["ply", "rows", "best move", "(random)", "keeps outcome", "(random)", "illegal"]
    lines = [*result.by_ply.items(), ("all", result.overall)]
    table = _table([headings, *([str(ply), *_accuracy_cells(each)] for ply, each in lines)])
    print(json.dumps(result.to_dict()) if as_json else table)


def _accuracy_cells(accuracy: "Accuracy") -> list[str]:
    shares = (
        *(accuracy.best_move, accuracy.random_best_move),
        *(accuracy.keeps_outcome, accuracy.random_keeps_outcome, accuracy.illegal),
    )
    return [f"{accuracy.rows:,}", *("-" if each is None else f"{each:.1%}" for each in shares)]


def _summary_text(summary: "Summary") -> str:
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
        lines += ["", _table([list(summary.by_ply[0]), *counts])]
    return "\n".join(lines)


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in rows)
