"""`cnsolve generate` and `cnsolve label`: the commands that write datasets."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from cnsolve._game.geometry import Geometry
from cnsolve.cli import _options as options
from cnsolve.cli._output.progress import stage_bars

if TYPE_CHECKING:
    from cnsolve.data import Dataset


def _sampling(name: str, metavar: str | None, help: str, default: str | bool = True) -> Any:
    return Option(
        name, metavar=metavar, help=help, show_default=default, rich_help_panel="Sampling"
    )


def generate(
    out: Annotated[
        Path, Argument(metavar="OUT", help="A file that ends in .parquet, or a folder for shards.")
    ],
    rows: options.Rows = None,
    seed: options.Seed = 0,
    split: Annotated[
        str | None,
        Option("--split", metavar="90/5/5", help="The shares of train, validation and test."),
    ] = None,
    shard_rows: Annotated[
        int | None,
        Option("--shard-rows", metavar="N", help="The rows in a shard.", show_default="1000000"),
    ] = None,
    overwrite: options.Overwrite = False,
    plies: Annotated[
        str | None,
        _sampling("--plies", "LO:HI", "The numbers of discs on the boards.", "8:36 on 7x6"),
    ] = None,
    sampler: Annotated[
        str, _sampling("--sampler", "NAME", "careful, random, all, or an agent such as minimax.")
    ] = "careful",
    randomness: Annotated[
        float | None,
        _sampling("--randomness", "CHANCE", "The chance of a random move.", "0.1 for agents"),
    ] = None,
    openings: Annotated[
        Path | None, _sampling("--openings", "FILE", "Start from the positions in this file.")
    ] = None,
    rows_per_game: Annotated[
        int | None, _sampling("--rows-per-game", "N", "Take at most this many from one game.")
    ] = None,
    no_win_in_one: Annotated[
        bool, _sampling("--no-win-in-one", None, "Leave out positions with a win at once.")
    ] = False,
    decisive: Annotated[
        bool, _sampling("--decisive", None, "Only positions where the move changes the outcome.")
    ] = False,
    balance: Annotated[
        bool, _sampling("--balance", None, "As many wins as draws and losses.")
    ] = False,
    exclude: Annotated[
        list[Path] | None,
        _sampling("--exclude", "DATASET", "Avoid this dataset's positions. May be repeated."),
    ] = None,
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
    scheduler: options.Scheduler = None,
) -> None:
    """Write a dataset of distinct positions with a score for every move. Run again to resume."""
    from cnsolve import data

    with stage_bars() as progress:
        dataset = data.generate(
            out,
            rows,
            geometry=Geometry.parse(board, connect),
            seed=seed,
            plies=plies,
            sampler=sampler,
            randomness=randomness,
            openings=openings,
            zero_based=zero_based,
            rows_per_game=rows_per_game,
            no_win_in_one=no_win_in_one,
            decisive=decisive,
            balance=balance,
            exclude=exclude or (),
            weak=weak,
            depth=depth,
            heuristic=heuristic,
            split=split,
            shard_rows=shard_rows,
            overwrite=overwrite,
            threads=threads,
            memory=memory,
            book=options.book_choice(book, no_book),
            scheduler=scheduler,
            progress=progress,
        )
    _print_result(dataset)


def label(
    context: Context,
    source: Annotated[
        Path, Argument(metavar="IN", help="Text, CSV, JSON Lines or Parquet; - for stdin.")
    ],
    out: Annotated[Path, Argument(metavar="OUT.parquet", help="The file to write.")],
    column: options.Column = None,
    skip_invalid: Annotated[
        bool, Option("--skip-invalid", help="Set bad rows aside in OUT.invalid.jsonl.")
    ] = False,
    overwrite: options.Overwrite = False,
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
    scheduler: options.Scheduler = None,
) -> None:
    """Add labels to your own positions, keeping their rows and columns. Run again to resume."""
    from cnsolve import data

    with stage_bars() as progress:
        dataset = data.label(
            source,
            out,
            geometry=options.given_geometry(context, board, connect),
            column=column,
            zero_based=zero_based,
            skip_invalid=skip_invalid,
            weak=weak,
            depth=depth,
            heuristic=heuristic,
            overwrite=overwrite,
            threads=threads,
            memory=memory,
            book=options.book_choice(book, no_book),
            scheduler=scheduler,
            progress=progress,
        )
    _print_result(dataset)


def _print_result(dataset: "Dataset") -> None:
    print(f"{dataset.path}: {dataset.rows:,} rows of {dataset.geometry}, {dataset.labels} labels")
