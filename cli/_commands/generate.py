"""`cnsolve generate`: a new dataset."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from cnsolve.cli import _options as options
from cnsolve.cli._output.datasets import dataset_line
from cnsolve.cli._output.progress import stage_bars


def _sampling(name: str, metavar: str | None, help: str, default: str | bool = True) -> Any:
    return Option(
        name, metavar=metavar, help=help, show_default=default, rich_help_panel="Sampling"
    )


@dataclass(frozen=True)
class Sampling:
    plies: Annotated[
        str | None,
        _sampling("--plies", "LO:HI", "The numbers of discs on the boards.", "8:36 on 7x6"),
    ] = None
    sampler: Annotated[
        str, _sampling("--sampler", "NAME", "careful, random, all, or an agent such as minimax.")
    ] = "careful"
    randomness: Annotated[
        float | None,
        _sampling("--randomness", "CHANCE", "The chance of a random move.", "0.1 for agents"),
    ] = None
    openings: Annotated[
        Path | None, _sampling("--openings", "FILE", "Start from the positions in this file.")
    ] = None
    rows_per_game: Annotated[
        int | None, _sampling("--rows-per-game", "N", "Take at most this many from one game.")
    ] = None
    no_win_in_one: Annotated[
        bool, _sampling("--no-win-in-one", None, "Leave out positions with a win at once.")
    ] = False
    decisive: Annotated[
        bool, _sampling("--decisive", None, "Only positions where the move changes the outcome.")
    ] = False
    balance: Annotated[bool, _sampling("--balance", None, "As many wins as draws and losses.")] = (
        False
    )
    exclude: Annotated[
        list[Path] | None,
        _sampling("--exclude", "DATASET", "Avoid this dataset's positions. May be repeated."),
    ] = None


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
    zero_based: options.ZeroBased = False,
    scheduler: options.Scheduler = None,
    *,
    sampling: Sampling,
    game: options.Game,
    engine: options.Engine,
    resources: options.Resources,
) -> None:
    """Write a dataset of distinct positions with a score for every move. Run again to resume."""
    from cnsolve import data

    given = {name: value for name, value in vars(sampling).items() if value is not None}
    with stage_bars() as progress:
        dataset = data.generate(
            out,
            rows,
            geometry=game.geometry,
            seed=seed,
            zero_based=zero_based,
            **given,
            **vars(engine),
            split=split,
            shard_rows=shard_rows,
            overwrite=overwrite,
            **resources.keywords,
            scheduler=scheduler,
            progress=progress,
        )
    print(dataset_line(dataset))
