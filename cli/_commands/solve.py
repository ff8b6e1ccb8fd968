"""`cnsolve solve`: a position a line in, a score a line out."""

import io
import json
import sys
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from time import perf_counter
from typing import IO, Annotated, cast

from typer import Exit

from cnsolve._support.batch_sizes import BatchSizer
from cnsolve._support.errors import DatasetError, OptionError, PositionError
from cnsolve.cli import _options as options
from cnsolve.cli._command import argument, flag
from cnsolve.cli._output.messages import tell
from cnsolve.cli._output.progress import search_status


class Form(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"


def solve(
    file: Annotated[
        str, argument("[FILE]", "Positions, one a line, or any file that label reads; - is stdin.")
    ] = "-",
    all_moves: Annotated[bool, flag("--all -a", "Print a score for every column.")] = False,
    form: Annotated[Form, flag("--format", "How to print the answers.")] = Form.TEXT,
    check: Annotated[bool, flag("--check", "Each line ends with the expected scores.")] = False,
    stats: Annotated[bool, flag("--stats", "End stderr with the nodes and time, as JSON.")] = False,
    time: Annotated[
        float | None, flag("--time SECONDS", "Give up on a position after this long; 0 for never.")
    ] = None,
    nodes: options.Nodes = None,
    *,
    game: options.GameFlags,
    table: options.TableFlags,
    engine: options.EngineFlags,
    resources: options.ResourceFlags,
) -> None:
    """Print the score of each position in a file or a pipe."""
    from cnsolve._game.reading.spelling import Reading
    from cnsolve._support.resources import thread_count
    from cnsolve.cli._input.position_lines import LineBatch, LineReader
    from cnsolve.cli._solving.answers import Question, problems
    from cnsolve.cli._solving.printer import Printer
    from cnsolve.data._reading.files import source_at

    if engine.depth is not None and check:
        raise OptionError("--depth gives estimates, so it cannot go with --check")
    question = Question(all_moves, **vars(engine), time=time, nodes=nodes)

    with ExitStack() as stack:
        stream = _opened(file, stack)
        source = None if stream else stack.enter_context(source_at(file))
        geometry = source.geometry(game.given_geometry) if source else game.geometry
        written = dict(vars(table))
        column, solver = written.pop("column"), resources.solver(geometry)
        reading = Reading.of(geometry, **written)
        reader = LineReader(reading, column, check, form == Form.JSONL)
        # This compiles, and refuses bad options, before any input is read or timed.
        question.answers(solver, LineBatch.none(geometry))
        batches = reader.file(source) if source else reader.pipe(cast(io.BufferedReader, stream))
        if engine.depth is not None:
            tell(f"these are estimated values at depth {engine.depth}, not exact scores")
        printer = Printer(form, question, reading.notation)
        sizer = BatchSizer(thread_count(resources.threads))
        positions, failures, unsolved, started, seconds = 0, 0, 0, 0.0, 0.0
        for lines in batches:
            started = started or perf_counter()
            for batch in sizer.batches(0, len(lines)):
                with search_status(solver):
                    answers = question.answers(solver, lines[batch])
                printer.print(answers)
                for problem in problems(answers):
                    tell(problem)
                    failures += 1
                unsolved += answers.unsolved
                seconds = perf_counter() - started
            positions += lines.errors.count(None)

    if check and not started:
        raise PositionError("there are no positions to check")
    if unsolved:
        tell(f"{unsolved:,} of {positions:,} positions were not solved within the budget")
    if stats:
        figures = {"positions": positions, "nodes": solver.nodes, "seconds": round(seconds, 6)}
        print(json.dumps(figures), file=sys.stderr)
    if failures:
        raise Exit(1)


def _opened(file: str, stack: ExitStack) -> IO[bytes] | None:
    """The input if it is a pipe or a terminal, which cannot be looked over first."""
    path = Path(file)
    if file == "-":
        if sys.stdin.isatty():
            tell("type a position a line, such as 4453; Ctrl-D ends")
        return None if sys.stdin.buffer.seekable() else sys.stdin.buffer
    if not path.exists():
        raise DatasetError(f"there is no file {file}; for one position, use `cnsolve analyse`")
    return None if path.is_file() or path.is_dir() else stack.enter_context(path.open("rb"))
