"""Every option that more than one command takes, declared once."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from cnsolve._game.geometry import Geometry
from cnsolve._support.errors import OptionError

DEFAULT_BOARD = "7x6"
DEFAULT_CONNECT = 4

_GAME = "Game"
_ENGINE = "Engine"
_RESOURCES = "Resources"

Board = Annotated[
    str,
    Option("--board", metavar="WIDTHxHEIGHT", help="The board's size.", rich_help_panel=_GAME),
]
Connect = Annotated[
    int,
    Option("--connect", metavar="N", help="The discs in a winning line.", rich_help_panel=_GAME),
]
ZeroBased = Annotated[
    bool,
    Option("--zero-based", help="Count columns from 0, not from 1.", rich_help_panel=_GAME),
]

Weak = Annotated[
    bool,
    Option("--weak", "-w", help="Find only win, draw or loss: 1, 0, -1.", rich_help_panel=_ENGINE),
]
Depth = Annotated[
    int | None,
    Option(
        "--depth",
        metavar="PLIES",
        help="Estimate with the depth-limited engine, looking this far ahead.",
        rich_help_panel=_ENGINE,
    ),
]
Heuristic = Annotated[
    str | None,
    Option(
        "--heuristic",
        metavar="NAME",
        help="How the depth-limited engine values a position at its horizon.",
        rich_help_panel=_ENGINE,
    ),
]
Book = Annotated[
    Path | None,
    Option("--book", metavar="PATH", help="Use this opening book.", rich_help_panel=_ENGINE),
]
NoBook = Annotated[bool, Option("--no-book", help="Use no opening book.", rich_help_panel=_ENGINE)]

Threads = Annotated[
    int | None,
    Option(
        "--threads",
        metavar="N",
        help="How many threads search.",
        show_default="the cores this process may use",
        rich_help_panel=_RESOURCES,
    ),
]
Memory = Annotated[
    str | None,
    Option(
        "--memory",
        metavar="SIZE",
        help="The most that the table of searched positions grows to, such as 512MB.",
        show_default="a quarter of memory, at most 2GB",
        rich_help_panel=_RESOURCES,
    ),
]
Scheduler = Annotated[
    str | None,
    Option(
        "--scheduler",
        metavar="ADDRESS",
        help="Label on the Dask cluster at this address.",
        rich_help_panel=_RESOURCES,
    ),
]

Rows = Annotated[int | None, Option("--rows", metavar="N", help="How many rows.")]
Column = Annotated[
    str | None,
    Option("--column", metavar="NAME", help="The column with the positions, or its number."),
]

Json = Annotated[bool, Option("--json", help="Print JSON.")]
_SEED = Option("--seed", metavar="N", help="The same seed gives the same choices.")
Seed = Annotated[int, _SEED]
OptionalSeed = Annotated[int | None, _SEED]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an existing output.")]


def given_geometry(context: Context, board: str, connect: int) -> Geometry | None:
    """The geometry if the user named one, for commands whose files may name their own."""
    sources = (context.get_parameter_source(name) for name in ("board", "connect"))
    is_given = any(source and source.name != "DEFAULT" for source in sources)
    return Geometry.parse(board, connect) if is_given else None


def book_choice(book: Path | None, no_book: bool) -> Path | bool:
    """The `book` argument of `Solver` that `--book` and `--no-book` stand for."""
    if book and no_book:
        raise OptionError("give --book or --no-book, not both")
    return book or not no_book
