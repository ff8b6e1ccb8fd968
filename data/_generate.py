"""Generating a dataset: choose the positions, label them, shuffle them, and write them out."""

import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from cnsolve._game.geometry import STANDARD, Geometry, checked_geometry
from cnsolve._game.keys import hashes_of, keys_of
from cnsolve._game.random_numbers import stream_of
from cnsolve._game.reading.spelling import Reading, Symbols
from cnsolve._play.agents.protocol import AnyAgent
from cnsolve._support.errors import OptionError
from cnsolve._support.limits import whole_number
from cnsolve._support.progress import StageProgress, notices, unreported
from cnsolve._support.threads import beside
from cnsolve.data._dataset import Dataset, PathLike, stored
from cnsolve.data._jobs.job import Job, open_job
from cnsolve.data._jobs.positions import Positions
from cnsolve.data._jobs.workers import SolvingResources
from cnsolve.data._labels.choosing import labels_for
from cnsolve.data._sampling.openings import Openings, opening_lines
from cnsolve.data._sampling.recipe import (
    CAREFUL,
    PlyRange,
    Recipe,
    named_sampler,
    ply_range,
    randomness_of,
    row_count,
    split_rule,
    win_range,
)
from cnsolve.data._sampling.rounds import sample
from cnsolve.data._sampling.selection import Selection
from cnsolve.data._storage.dataset_output import FileOutput, FolderOutput, names_one_file
from cnsolve.data._storage.manifest import parquet_files
from cnsolve.data._storage.output import Output
from cnsolve.data._storage.provenance import Provenance, differences, new_provenance
from cnsolve.data._storage.schema import GAME, to_numpy
from cnsolve.data._storage.shuffle import RANK, in_rank_order
from cnsolve.data._storage.splits import SPLIT_NAMES, game_splits, parse_split, split_column

_SEEDS = 10**9
_SHARD_ROWS = 1_000_000


def generate(
    out: PathLike,
    rows: int | None = None,
    *,
    geometry: Geometry = STANDARD,
    seed: int | None = None,
    plies: PlyRange | None = None,
    sampler: AnyAgent = CAREFUL,
    randomness: float | None = None,
    openings: Openings | None = None,
    column: str | None = None,
    zero_based: bool = False,
    cells: str | None = None,
    symbols: Symbols | None = None,
    relative: bool = False,
    to_move: str | None = None,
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

    Without `seed`, a new run draws one. The same options and seed give the same rows in the same
    order, and the same call resumes an unfinished run. The arguments are the options of
    `cnsolve generate`.
    """
    # Gather the options.
    (sampler, agent), plies = named_sampler(sampler), ply_range(checked_geometry(geometry), plies)
    shares = None if split is None else parse_split(split)
    excluded = [exclude] if isinstance(exclude, str | os.PathLike) else exclude
    reading = Reading.of(geometry, zero_based, cells, symbols, relative, to_move)
    recipe = Recipe(
        geometry=geometry,
        rows=row_count("`rows`", rows),
        plies=plies,
        sampler=sampler,
        agent=agent,
        randomness=randomness_of(sampler, randomness),
        rows_per_game=row_count("`rows_per_game`", rows_per_game),
        no_win_in_one=bool(no_win_in_one),
        decisive=bool(decisive),
        balance=bool(balance),
        win_in=win_range(geometry, win_in),
        one_best=bool(one_best),
        split=shares,
        split_by=split_rule(split_by, shares, sampler, plies),
        given_openings=None if openings is None else opening_lines(openings, reading, column),
        excluded=[stored(each, geometry) for each in excluded],
    )
    labels = labels_for(geometry, weak, depth, heuristic, nodes, book)
    recipe.check_labels(labels)
    resources = SolvingResources(threads, memory, book, scheduler)

    path, inputs = Path(out), [book, *(file for each in recipe.excluded for file in each.files)]
    if isinstance(openings, str | os.PathLike):
        inputs += parquet_files(Path(openings)) or [openings]
    output = (FileOutput if names_one_file(path) else FolderOutput)(path, overwrite, inputs)
    options = {**recipe.options, **labels.options, "shard_rows": _shard_rows(path, shard_rows)}
    record = new_provenance("generate", geometry, labels.name, options)
    record["seed"] = _seed_for(record, output) if seed is None else whole_number("`seed`", seed, 0)

    with open_job(output, record, labels, resources, progress or unreported) as job:
        if job:
            if seed is None:
                notices.info("`seed=%d` gives these rows again", record["seed"])
            # Sample, solve and write. Each step skips what an interrupted run has saved.
            positions = sample(recipe, job)
            job.solve(positions)
            tables, total = positions.labelled(), positions.rows
            if recipe.label_filters:
                tables, total = _filtered(positions, recipe, job)
            job.finish(output.write(_shuffled(tables, total, recipe, job), job.work))
    return Dataset(path)


def _shard_rows(path: Path, given: int | None) -> int | None:
    if names_one_file(path) and given is not None:
        raise OptionError("`shard_rows` is for a folder; a name that ends in .parquet is one file")
    return None if names_one_file(path) else row_count("`shard_rows`", given) or _SHARD_ROWS


def _seed_for(record: Provenance, output: Output) -> int:
    """That of the run to resume or to find complete. Else a new one, lest files share rows."""
    runs = [run for run in output.earlier_runs() if isinstance(run["seed"], int)]
    runs.sort(key=lambda run: bool(differences(run, record | {"seed": run["seed"]})))
    return runs[0]["seed"] if runs else secrets.randbelow(_SEEDS)


def _filtered(first: Positions, recipe: Recipe, job: Job) -> tuple[Iterator[pa.Table], int]:
    """The rows that pass the filters, and how many. It adds rounds until there are enough."""
    selection, rounds = Selection(recipe), [first]
    while (more := selection.more_after(rounds[-1].labelled())).any():
        rounds.append(sample(recipe, job, rounds, more))
        job.solve(rounds[-1])
    tables = (selection.kept(table) for each in rounds for table in each.labelled())
    return tables, selection.total()


def _shuffled(
    tables: Iterable[pa.Table], total: int, recipe: Recipe, job: Job
) -> Iterator[pa.Table]:
    """It adds the column `split` too, which needs the same keys."""

    def with_split_and_rank(table: pa.Table) -> pa.Table:
        keys = keys_of(recipe.geometry, to_numpy(table["board"]))
        if recipe.split:
            games = to_numpy(table[GAME]) if recipe.splits_by_game else None
            table = table.append_column("split", split_column(keys, games, recipe.split))
        ranks = hashes_of(keys, stream_of(job.work.record["seed"], "order"))
        return table.append_column(RANK, pa.array(ranks))

    written, sizes = 0, np.zeros(len(SPLIT_NAMES), np.int64)
    job.progress("writing", written, total)
    ranked = beside(with_split_and_rank, tables, job.work.threads)
    for table in in_rank_order(ranked, total, job.work):
        if recipe.split and recipe.splits_by_game:
            sizes += np.bincount(game_splits(to_numpy(table[GAME]), recipe.split), None, len(sizes))
        yield table
        written += len(table)
        job.progress("writing", written, total)
    for name, size, share in zip(SPLIT_NAMES, sizes, recipe.split or (), strict=False):
        if size < share * sizes.sum() / 2:
            notices.warning(
                "the %s split has only %d of the %d rows; more `rows`, fewer `rows_per_game` "
                "or later `plies` would bring it nearer to its share",
                *(name, size, total),
            )
