"""`cnsolve book`: building and describing opening books."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cnsolve._game.geometry import Geometry
from cnsolve.cli import _options as options
from cnsolve.cli._output.messages import printable, progress_bar

if TYPE_CHECKING:
    from cnsolve._books.book_file import Book

book = typer.Typer(help="Build opening books, and list those installed.", no_args_is_help=True)


@book.command()
def build(
    plies: Annotated[
        int, typer.Option("--plies", metavar="N", help="Solve every position with N discs.")
    ],
    out: Annotated[
        Path | None,
        typer.Argument(help="The file to write.", show_default="in your data folder"),
    ] = None,
    board: options.Board = options.DEFAULT_BOARD,
    connect: options.Connect = options.DEFAULT_CONNECT,
    overwrite: options.Overwrite = False,
    book: options.Book = None,
    no_book: options.NoBook = False,
    threads: options.Threads = None,
    memory: options.Memory = None,
) -> None:
    """Build an opening book. Running it again resumes it."""
    from cnsolve._books.book_file import default_path
    from cnsolve._books.building import build_book
    from cnsolve._solver import Solver

    geometry = Geometry.parse(board, connect)
    path = out or default_path(geometry, plies)
    # A book that is being replaced may be damaged, and is no help to its replacement.
    choice = options.book_choice(book, no_book or (overwrite and not book))
    solver = Solver(geometry, threads=threads, memory=memory, book=choice)
    with progress_bar("positions") as progress:
        built = build_book(solver._exact, plies, path, overwrite, progress)
    print(_in_words(built))


@book.command()
def info(
    path: Annotated[
        Path | None, typer.Argument(help="A book's file.", show_default="all that are installed")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Check and describe a book, or all that are installed."""
    from cnsolve._books import book_file

    if path:
        books = [book_file.read_book(path)]
    else:
        books = [book_file.published_book(), *map(book_file.read_book, book_file.installed_paths())]
    if as_json:
        print(json.dumps([_facts(each) for each in books]))
    else:
        print("\n".join(map(_in_words, books)))


def _facts(book: "Book") -> dict[str, object]:
    return {
        "path": str(book.path),
        **asdict(book.geometry),
        "plies": book.plies,
        "positions": len(book.records),
        "bytes": book.path.stat().st_size,
    }


def _in_words(book: "Book") -> str:
    where = printable(str(book.path))
    return f"{book.geometry}, ply {book.plies}, {len(book.records):,} positions: {where}"
