"""`cnsolve count`: how many positions play can reach."""

import json
from typing import Annotated

import typer

from cnsolve._game.geometry import Geometry
from cnsolve.cli import _options as options
from cnsolve.cli._output.messages import progress_bar

_COLUMN_WIDTH = 13


def count(
    plies: Annotated[
        int | None,
        typer.Option("--plies", metavar="N", help="The last ply to count.", show_default="all"),
    ] = None,
    outcomes: Annotated[
        bool, typer.Option("--outcomes", help="Also count by result, for the first player.")
    ] = False,
    as_json: options.Json = False,
    board: options.Board = options.DEFAULT_BOARD,
    connect: options.Connect = options.DEFAULT_CONNECT,
    book: options.Book = None,
    no_book: options.NoBook = False,
    threads: options.Threads = None,
    memory: options.Memory = None,
) -> None:
    """Count the positions that play can reach, by ply."""
    from cnsolve._counting import count_positions
    from cnsolve._solver import Solver
    from cnsolve._support.resources import memory_budget, usable_memory

    geometry = Geometry.parse(board, connect)
    solver = Solver(
        geometry, threads=threads, memory=memory, book=options.book_choice(book, no_book)
    )
    room = memory_budget(memory) if memory else usable_memory() // 2
    with progress_bar("positions of this ply") as progress:
        rows = list(count_positions(geometry, plies, room, solver if outcomes else None, progress))
    if as_json:
        print(json.dumps(rows))
        return

    names = [name for name in rows[0] if name != "ply"]
    _print_row("ply", [name.replace("_", " ") for name in names])
    for row in rows:
        _print_row(str(row["ply"]), [f"{row[name]:,}" for name in names])
    _print_row("all", [f"{sum(row[name] for row in rows):,}" for name in names])


def _print_row(label: str, cells: list[str]) -> None:
    print(label.rjust(3), *(cell.rjust(_COLUMN_WIDTH) for cell in cells))
