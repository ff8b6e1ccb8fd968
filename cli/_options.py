"""The options that several commands take, each declared once. Most come in a group."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from cnsolve._game.geometry import Geometry
from cnsolve._support.errors import OptionError

if TYPE_CHECKING:
    from cnsolve._solver import Solver

_GAME = "Game"
_ENGINE = "Engine"
_RESOURCES = "Resources"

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
NoBook = Annotated[bool, Option("--no-book", help="Use no opening book.", rich_help_panel=_ENGINE)]
Nodes = Annotated[
    int | None,
    Option("--nodes", metavar="N", help="Search at most this many nodes for a position."),
]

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

Dataset = Annotated[
    Path, Argument(metavar="DATASET", help="A Parquet file, or a folder of shards.")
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


@dataclass(frozen=True)
class Game:
    context: Context
    board: Annotated[
        str,
        Option("--board", metavar="WIDTHxHEIGHT", help="The board's size.", rich_help_panel=_GAME),
    ] = "7x6"
    connect: Annotated[
        int,
        Option(
            "--connect", metavar="N", help="The discs in a winning line.", rich_help_panel=_GAME
        ),
    ] = 4

    @property
    def geometry(self) -> Geometry:
        return Geometry.parse(self.board, self.connect)

    @property
    def given_geometry(self) -> Geometry | None:
        """None unless the user named one, for commands whose files may name their own."""
        sources = (self.context.get_parameter_source(name) for name in ("board", "connect"))
        return self.geometry if any(each and each.name != "DEFAULT" for each in sources) else None


@dataclass(frozen=True)
class Engine:
    """Which engine answers, in commands that give each position to just one."""

    weak: Weak = False
    depth: Depth = None
    heuristic: Heuristic = None


@dataclass(frozen=True)
class Resources:
    book: Annotated[
        Path | None,
        Option("--book", metavar="PATH", help="Use this opening book.", rich_help_panel=_ENGINE),
    ] = None
    no_book: NoBook = False
    threads: Threads = None
    memory: Memory = None

    @property
    def keywords(self) -> dict[str, Any]:
        """As the library's functions take them."""
        if self.book and self.no_book:
            raise OptionError("give --book or --no-book, not both")
        book = self.book or not self.no_book
        return {"threads": self.threads, "memory": self.memory, "book": book}

    def solver(self, geometry: Geometry) -> "Solver":
        from cnsolve._solver import Solver

        return Solver(geometry, **self.keywords)
