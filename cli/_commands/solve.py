"""`cnsolve solve`: a position a line in, a score a line out."""

import io
import json
import sys
from enum import StrEnum
from pathlib import Path
from time import perf_counter
from typing import Annotated, cast

import typer

from cnsolve._support.batch_sizes import BatchSizer
from cnsolve._support.errors import OptionError
from cnsolve.cli import _options as options
from cnsolve.cli._command import flag
from cnsolve.cli._output.messages import tell


class Form(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"


def solve(
    file: Annotated[str, typer.Argument(help="A position a line; - is stdin.")] = "-",
    all_moves: Annotated[bool, flag("--all -a", "Print a score for every column.")] = False,
    form: Annotated[Form, flag("--format", "How to print the answers.")] = Form.TEXT,
    check: Annotated[
        bool, flag("--check", "Each line ends with its expected score or scores.")
    ] = False,
    stats: Annotated[
        bool, flag("--stats", "End stderr with positions, nodes and seconds, as JSON.")
    ] = False,
    time: Annotated[
        float | None, flag("--time SECONDS", "Give up on a position after this long; 0 for never.")
    ] = None,
    nodes: options.Nodes = None,
    zero_based: options.ZeroBased = False,
    *,
    game: options.Game,
    spelling: options.Spelling,
    engine: options.Engine,
    resources: options.Resources,
) -> None:
    """Print the score of each position in a file or a pipe, one position per line."""
    from cnsolve._game.position import Position
    from cnsolve._game.reading.spelling import Reading
    from cnsolve._support.resources import thread_count
    from cnsolve.cli._input.position_lines import LineReader, Lines
    from cnsolve.cli._solving.answers import answers_to, problems
    from cnsolve.cli._solving.printer import Printer
    from cnsolve.cli._solving.question import Question

    if engine.depth is not None and check:
        raise OptionError("--depth gives estimates, so it cannot go with --check")
    question = Question(all_moves, **vars(engine), time=time, nodes=nodes)
    reading = Reading.of(game.geometry, zero_based, **vars(spelling))
    solver = resources.solver(game.geometry)

    with _opened(file) as source:
        # This compiles, and refuses bad options, before any input is read or timed.
        Position.from_moves([], game.geometry)
        answers_to(question, solver, Lines.none(game.geometry))
        if engine.depth is not None:
            tell(f"these are estimated values at depth {engine.depth}, not exact scores")
        printer = Printer(form, question, game.geometry, zero_based)
        sizer = BatchSizer(thread_count(resources.threads))
        positions, failures, unsolved, started, seconds = 0, 0, 0, 0.0, 0.0
        for lines in LineReader(reading, check).batches(source):
            started = started or perf_counter()
            for batch in sizer.batches(0, len(lines)):
                answers = answers_to(question, solver, lines[batch])
                printer.print(answers)
                for problem in problems(answers):
                    tell(problem)
                    failures += 1
                unsolved += answers.unsolved()
                seconds = perf_counter() - started
            positions += lines.errors.count(None)

    if unsolved:
        tell(f"{unsolved:,} of {positions:,} positions were not solved within the budget")
    if stats:
        figures = {"positions": positions, "nodes": solver.nodes, "seconds": round(seconds, 6)}
        print(json.dumps(figures), file=sys.stderr)
    if failures:
        raise typer.Exit(1)


def _opened(file: str) -> io.BufferedReader:
    if file != "-":
        return Path(file).open("rb")
    if sys.stdin.isatty():
        tell("type a position a line, such as 4453; Ctrl-D ends")
    return cast(io.BufferedReader, sys.stdin.buffer)
