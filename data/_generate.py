"""Generating a dataset in three stages: choose the positions, label them, and write them out."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from cnsolve._game.geometry import STANDARD, Geometry, checked_geometry
from cnsolve._game.keys import hashes_of, keys_of
from cnsolve._game.random_numbers import stream_of
from cnsolve._game.reading.spelling import Reading, Symbols
from cnsolve._support.errors import DatasetError, OptionError
from cnsolve._support.limits import whole_number
from cnsolve._support.progress import StageProgress, notices, unreported
from cnsolve._support.resources import thread_count
from cnsolve._support.threads import beside
from cnsolve.data._dataset import Dataset, PathLike
from cnsolve.data._labelling.labeller import Labeller, Resources
from cnsolve.data._labelling.stage import Labels, runner_for
from cnsolve.data._sampling.openings import Openings, opening_lines
from cnsolve.data._sampling.recipe import (
    CAREFUL,
    PlyRange,
    Recipe,
    ply_range,
    randomness_of,
    row_count,
    sampler_name,
    win_range,
)
from cnsolve.data._sampling.selection import Selection
from cnsolve.data._sampling.stage import Sampling
from cnsolve.data._storage.manifest import parquet_files
from cnsolve.data._storage.output import FileOutput, FolderOutput, names_one_file
from cnsolve.data._storage.provenance import new_provenance
from cnsolve.data._storage.schema import GAME, to_numpy
from cnsolve.data._storage.shuffle import RANK, in_rank_order
from cnsolve.data._storage.splits import (
    BY_GAME,
    SPLIT_NAMES,
    parse_split,
    parse_split_by,
    split_column,
)
from cnsolve.data._storage.workspace import Workspace

_SHARD_ROWS = 1_000_000


def generate(
    out: PathLike,
    rows: int | None = None,
    *,
    geometry: Geometry = STANDARD,
    seed: int = 0,
    plies: PlyRange | None = None,
    sampler: str = CAREFUL,
    randomness: float | None = None,
    openings: Openings | None = None,
    column: str | None = None,
    zero_based: bool = False,
    cells: str | None = None,
    symbols: Symbols | None = None,
    relative: bool = False,
    rows_per_game: int | None = None,
    no_win_in_one: bool = False,
    decisive: bool = False,
    balance: bool = False,
    win_in: PlyRange | None = None,
    one_best: bool = False,
    exclude: PathLike | Sequence[PathLike] = (),
    weak: bool = False,
    depth: int | None = None,
    heuristic: str | None = None,
    nodes: int | None = None,
    split: str | Sequence[float] | None = None,
    split_by: str | None = None,
    shard_rows: int | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    memory: int | str | None = None,
    book: bool | PathLike = True,
    scheduler: str | None = None,
    progress: StageProgress | None = None,
) -> Dataset:
    """Writes `rows` distinct, labelled positions to a .parquet file, or to a folder of shards.

    The same options give the same rows in the same order, and the same call resumes an unfinished
    run. The arguments are the options of `cnsolve generate`.
    """
    path, progress = Path(out), progress or unreported
    sampler = sampler_name(sampler)
    excluded = [exclude] if isinstance(exclude, str | os.PathLike) else exclude
    reading = Reading.of(geometry, zero_based, cells, symbols, relative)
    recipe = Recipe(
        geometry=checked_geometry(geometry),
        seed=whole_number("`seed`", seed, 0),
        rows=row_count("`rows`", rows),
        plies=ply_range(geometry, plies),
        sampler=sampler,
        randomness=randomness_of(sampler, randomness),
        rows_per_game=row_count("`rows_per_game`", rows_per_game),
        no_win_in_one=bool(no_win_in_one),
        decisive=bool(decisive),
        balance=bool(balance),
        win_in=win_range(geometry, win_in),
        one_best=bool(one_best),
        split=None if split is None else parse_split(split),
        splits_by_game=parse_split_by(split_by, split is not None) == BY_GAME,
        given_openings=None if openings is None else opening_lines(openings, reading, column),
        excluded=[Dataset(each, geometry=geometry) for each in excluded],
    )
    labeller = Labeller(geometry, weak, depth, heuristic, nodes, book)
    recipe.check_labels(labeller.kind)
    if not names_one_file(path):
        shard_rows = row_count("`shard_rows`", shard_rows) or _SHARD_ROWS
    elif shard_rows is not None:
        raise OptionError("`shard_rows` is for a folder; a name that ends in .parquet is one file")
    if split is not None and split_by is None:
        notices.warning(
            "the rows of one game go to different splits, so training rows give away the answers "
            'of test rows one move from them; `split_by="game"` prevents that'
        )

    options = {**recipe.options, **labeller.options, "shard_rows": shard_rows}
    provenance = new_provenance("generate", geometry, labeller.kind, recipe.seed, options)
    resources = Resources(threads, memory, book, scheduler)
    run = _Run(recipe, Sampling(recipe, resources, progress), labeller, resources, progress)
    output = (
        FolderOutput(path, provenance, thread_count(threads), shard_rows)
        if shard_rows
        else FileOutput(path, provenance, thread_count(threads))
    )
    inputs: list[object] = [book, *(file for each in recipe.excluded for file in each.files)]
    if isinstance(openings, str | os.PathLike):
        inputs += parquet_files(Path(openings)) or [openings]
    output.build(run.final_rows, overwrite, inputs)
    return Dataset(path)


@dataclass(frozen=True)
class _Run:
    recipe: Recipe
    sampling: Sampling
    labeller: Labeller
    resources: Resources
    progress: StageProgress

    def final_rows(self, work: Workspace) -> Iterator[pa.Table]:
        tables, rows = self._labelled_rows(work)
        written, sizes = 0, Counter[str]()
        self.progress("writing", written, rows)
        ranked = beside(self._with_rank_and_split, tables, work.threads)
        for table in in_rank_order(ranked, rows, work):
            if self.recipe.splits_by_game:
                sizes.update(table["split"].to_pylist())
            yield table
            written += len(table)
            self.progress("writing", written, rows)
        if sizes:
            _warn_of_small_splits(sizes, self.recipe.split or [])

    def _labelled_rows(self, work: Workspace) -> tuple[Iterable[pa.Table], int]:
        recipe, selection = self.recipe, Selection(self.recipe)
        rounds: dict[str, Labels] = {}
        with runner_for(self.labeller, self.resources) as runner:
            name = "round0"
            sample = self.sampling.first_round(work, name)
            while True:
                with closing(sample):  # Its threads must not outlast the run.
                    work.stage(name, sample)
                labels = rounds[name] = Labels(work, name, self.labeller)
                labels.complete(runner, self.progress)
                if not recipe.label_filters:
                    return labels.tables(), labels.rows
                for table in labels.tables():
                    selection.count(table)
                more = selection.next_round(exhausted=recipe.rows is None)
                if not more.any():
                    break
                names = ["board", GAME] if recipe.splits_by_game else ["board"]
                earlier = (table for each in list(rounds) for table in work.staged(each, names))
                name = f"round{len(rounds)}"
                sample = self.sampling.later_round(work, name, len(rounds), more, earlier)

        rows = self._checked_total(selection)
        return (selection.kept(t) for labels in rounds.values() for t in labels.tables()), rows

    def _checked_total(self, selection: Selection) -> int:
        by_outcome = selection.shares().sum(axis=1)
        rows = int(by_outcome.sum())
        if rows < (self.recipe.rows or 1):
            raise DatasetError(
                f"only {rows:,} positions were found that pass the filters; "
                "ask for fewer `rows` or other `plies`, with `overwrite=True`"
            )
        if np.ptp(by_outcome) > 1:
            counts = zip(by_outcome, ("wins", "draws", "losses"), strict=False)
            found = ", ".join(f"{count:,} {name}" for count, name in counts)
            notices.warning("an outcome is too rare at these plies to balance fully: %s", found)
        return rows

    def _with_rank_and_split(self, table: pa.Table) -> pa.Table:
        keys = keys_of(self.labeller.geometry, to_numpy(table["board"]))
        if shares := self.recipe.split:
            games = to_numpy(table[GAME]) if self.recipe.splits_by_game else None
            table = table.append_column("split", split_column(keys, games, shares))
        return table.append_column(
            RANK, pa.array(hashes_of(keys, stream_of(self.recipe.seed, "order")))
        )


def _warn_of_small_splits(sizes: Counter[str], shares: list[float]) -> None:
    for name, share in zip(SPLIT_NAMES, shares, strict=True):
        if sizes[name] < share * sizes.total() / 2:
            notices.warning(
                "the %s split has only %d of the %d rows; more `rows`, fewer `rows_per_game` "
                "or later `plies` would bring it nearer to its share",
                *(name, sizes[name], sizes.total()),
            )
