"""`cnsolve solve`: a position a line in, a score a line out."""

import io
import json
import sys
import time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from cnsolve._game.geometry import Geometry
from cnsolve._heuristics.catalogue import check_engine_choice
from cnsolve._support.batch_sizes import Pacer
from cnsolve._support.errors import OptionError
from cnsolve.cli import _options as options
from cnsolve.cli._output.messages import tell

if TYPE_CHECKING:
    from cnsolve._solver import Solver
    from cnsolve.cli._input.position_lines import Line
    from cnsolve.cli._output.answers import Printer, Question


class Form(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"


def solve(
    file: Annotated[str, typer.Argument(help="A position a line; - is stdin.")] = "-",
    all_moves: Annotated[
        bool, typer.Option("--all", "-a", help="Print a score for every column.")
    ] = False,
    form: Annotated[Form, typer.Option("--format", help="How to print the answers.")] = Form.TEXT,
    check: Annotated[
        bool, typer.Option("--check", help="Each line ends with its expected score or scores.")
    ] = False,
    stats: Annotated[
        bool, typer.Option("--stats", help="End stderr with positions, nodes and seconds, as JSON.")
    ] = False,
    board: options.Board = options.DEFAULT_BOARD,
    connect: options.Connect = options.DEFAULT_CONNECT,
    zero_based: options.ZeroBased = False,
    weak: options.Weak = False,
    depth: options.Depth = None,
    heuristic: options.Heuristic = None,
    book: options.Book = None,
    no_book: options.NoBook = False,
    threads: options.Threads = None,
    memory: options.Memory = None,
) -> None:
    """Score a position a line, from a file or a pipe."""
    from cnsolve._solver import Solver
    from cnsolve._support.resources import thread_count
    from cnsolve.cli._input.position_lines import LineReader
    from cnsolve.cli._output.answers import Printer, Question

    check_engine_choice(weak=weak, depth=depth, heuristic=heuristic)
    if depth is not None and check:
        raise OptionError("--depth gives estimates, so it cannot go with --check")
    geometry = Geometry.parse(board, connect)
    solver = Solver(
        geometry, threads=threads, memory=memory, book=options.book_choice(book, no_book)
    )
    question = Question(all_moves, weak, depth, heuristic)

    with _opened(file) as source:
        _prepare(solver, question)
        printer = Printer(form, question, geometry.width, zero_based)
        pacer = Pacer(thread_count(threads))
        positions, failures, started, seconds = 0, 0, 0.0, 0.0
        for lines in LineReader(geometry, zero_based, check).batches(source):
            started = started or time.perf_counter()
            for batch in pacer.batches(0, len(lines)):
                failures += _answer(solver, question, printer, lines[batch])
                seconds = time.perf_counter() - started
            positions += sum(line.position is not None for line in lines)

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


def _prepare(solver: "Solver", question: "Question") -> None:
    """Compiles, and refuses bad options, before any input is read or timed."""
    from cnsolve._game.position import Position

    Position.from_moves([], solver.geometry)
    question.answers(solver, [])
    if question.depth is not None:
        tell(f"these are estimated values at depth {question.depth}, not exact scores")


def _answer(solver: "Solver", question: "Question", printer: "Printer", lines: list["Line"]) -> int:
    """Prints the answers to these lines, and returns how many were bad or failed their check."""
    failures = 0
    for line, answer in zip(lines, question.answers(solver, lines), strict=True):
        printer.print(line, answer)
        if problem := line.error or question.mismatch(line, answer):
            tell(f"line {line.number}: {problem}")
            failures += 1
    sys.stdout.flush()
    return failures
