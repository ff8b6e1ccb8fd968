"""Checking a dataset: its checksums, the rules, its columns against each other, and a sample."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cnsolve._game.boards import legal_moves
from cnsolve._game.geometry import Geometry
from cnsolve._game.keys import PositionSet, keys_of
from cnsolve._game.random_numbers import numbers, stream_of
from cnsolve._game.rules import Boards
from cnsolve._game.scores import Mask
from cnsolve._game.validation import verdicts
from cnsolve._support.errors import DatasetError
from cnsolve._support.limits import whole_number
from cnsolve._support.progress import StageProgress, notices, unreported
from cnsolve.data._checking.leaks import leaking_rows, training_positions
from cnsolve.data._dataset import Dataset, PathLike, stored
from cnsolve.data._jobs.workers import SolvingResources
from cnsolve.data._labels.base import Faults
from cnsolve.data._labels.choosing import labels_for
from cnsolve.data._labels.every_ply import verdicts_of
from cnsolve.data._storage.manifest import MANIFEST_NAME, Manifest, parquet_files
from cnsolve.data._storage.move_strings import read_move_strings
from cnsolve.data._storage.provenance import differences, file_provenance
from cnsolve.data._storage.schema import GAME, VERDICT, Columns, any_in_row, differ, to_numpy
from cnsolve.data._storage.splits import BY_GAME, SPLIT_NAMES, split_column
from cnsolve.data._stored import RowRange, StoredDataset


@dataclass(frozen=True, kw_only=True)
class Verification:
    rows: int
    """The rows that were read and checked."""
    solved_again: int
    faults: list[str]
    """A line for each kind of fault, naming the first row that has it."""

    @property
    def ok(self) -> bool:
        return not self.faults

    def to_dict(self) -> dict[str, Any]:
        return {"ok": self.ok, **asdict(self)}


def verify(
    dataset: Dataset | PathLike,
    *,
    geometry: Geometry | None = None,
    sample: int = 1000,
    seed: int = 0,
    threads: int | None = None,
    memory: int | str | None = None,
    book: bool | PathLike = True,
    progress: StageProgress | None = None,
) -> Verification:
    """Checks every row, and solves `sample` of them again. Faults are returned, not raised."""
    sample = whole_number("`sample`", sample, 0)
    faults: list[str] = []
    try:
        faults += _manifest_faults(dataset.path if isinstance(dataset, Dataset) else Path(dataset))
        opened = stored(dataset, geometry)
    except DatasetError as error:
        return Verification(rows=0, solved_again=0, faults=[*dict.fromkeys([*faults, str(error)])])

    audit = _Audit(opened, sample, seed, progress or unreported)
    for index, file in enumerate(opened.files):
        try:
            audit.check_file(index, file)
        except DatasetError as error:
            faults.append(str(error))
    solved = audit.solve_sample(SolvingResources(threads, memory, book))
    faults = list(dict.fromkeys(faults + audit.faults()))
    return Verification(rows=audit.rows, solved_again=solved, faults=faults)


def _manifest_faults(folder: Path) -> Iterator[str]:
    """It names every damaged shard, though one alone may keep the dataset from opening."""
    if manifest := Manifest.read(folder):
        for shard in manifest.shards:
            try:
                shard.check(folder / shard.path)
            except DatasetError as error:
                yield str(error)
        extra = set(parquet_files(folder)) - {folder / shard.path for shard in manifest.shards}
        yield from (f"{path} is not in the manifest" for path in sorted(extra))


class _Audit:
    """A row's *place* is the index of its file, and its number there."""

    def __init__(
        self, dataset: StoredDataset, sample: int, seed: int, progress: StageProgress
    ) -> None:
        self._dataset, self._geometry, self._options = dataset, dataset.geometry, dataset.options
        self._sample, self._stream, self._progress = sample, stream_of(seed, "verify"), progress
        self._has_answers = set(dataset.kind.answer_columns) <= set(dataset.columns)
        self._split_columns = {"split"} if self._options.get("split") else set()
        self._training: PositionSet | None = None
        if self._options.get("split_by") == BY_GAME:
            self._split_columns.add(GAME)
            with suppress(DatasetError):  # The checks of the files will name the fault.
                self._training = training_positions(dataset)
        self._seen = PositionSet(self._geometry, dataset.rows if dataset.is_generated else 0)
        self._counts = Counter[str]()
        self._first: dict[str, str] = {}
        self._chosen: Columns = {}
        self.rows = 0

    def check_file(self, index: int, file: Path) -> None:
        dataset, theirs, before = self._dataset, file_provenance(file), self.rows
        if theirs and dataset.provenance and differences(theirs, dataset.provenance):
            raise DatasetError(f"{file} was made with other options than {dataset.files[0]}")
        for table in dataset.tables(dataset.our_columns, ranges=[RowRange(file)]):
            rows = self.rows - before + 1 + np.arange(len(table))
            places = np.column_stack([np.full_like(rows, index), rows])
            self._check_table(table, places)
            self.rows += len(table)
            self._progress("checking", self.rows, dataset.rows)

    def solve_sample(self, resources: SolvingResources) -> int:
        chosen, kind, options = self._chosen, self._dataset.kind, self._options
        if not self._sample or not chosen or not (kind.proves_every_move or options.get("depth")):
            return 0
        if not options.get("book", True):
            resources = replace(resources, book=False)
        depth, heuristic, nodes = map(options.get, ("depth", "heuristic", "nodes"))
        labels = labels_for(
            self._geometry, kind.outcomes_only, depth, heuristic, nodes, resources.book
        )
        is_same = all(options.get(name, now) == now for name, now in labels.options.items())
        if not is_same and "outcome" not in kind.columns:
            notices.info("the heuristic %s has changed, so no row is solved again", heuristic)
            return 0
        solver, progress = resources.solver(self._geometry), partial(self._progress, "solving")
        answers = labels.solve(solver, chosen["board"], progress=progress).columns
        if is_same:
            for name, answer in answers.items():
                fault = f"{name} is wrong: solving again gives another"
                self._note(fault, differ(answer, chosen[name]), chosen["place"])
        else:  # A budget proves other bounds now, but all bounds are true.
            notices.info("the engine, book or heuristic has changed, so only bounds are compared")
            (lower, upper), (new_lower, new_upper) = kind.bounds(chosen), kind.bounds(answers)
            wrong = any_in_row((lower > new_upper) | (new_lower > upper))
            fault = "the bounds are wrong: solving again contradicts them"
            self._note(fault, wrong, chosen["place"])
        return len(chosen["board"])

    def faults(self) -> list[str]:
        faults = [
            f"{self._first[fault]}: {fault}" + f" ({count:,} rows in all)" * (count > 1)
            for fault, count in self._counts.items()
        ]
        path, rows = self._dataset.path, self._dataset.rows
        made = ["moves", *sorted(self._split_columns)] if self._dataset.provenance else []
        missing = {*self._dataset.kind.columns, *made} - set(self._dataset.columns)
        faults += [f"{path} has no column {name}" for name in sorted(missing)]
        is_sharded, promised = self._options.get("shard_rows"), self._options.get("rows")
        if is_sharded and not (path / MANIFEST_NAME).exists():
            if path.is_dir() and path.resolve().name not in SPLIT_NAMES:
                faults.append(f"{path / MANIFEST_NAME} is missing")
        elif promised not in (None, rows):
            faults.append(f"{path} has {rows:,} rows, not {promised:,}")
        return faults

    def _check_table(self, table: pa.Table, places: NDArray[np.int64]) -> None:
        cells = to_numpy(table["board"])
        boards = cells.clip(0, 2)
        invalid = differ(cells, boards) | (verdicts(self._geometry, boards) < 0)
        self._note("the board breaks the rules", invalid, places)
        table, boards, places = table.filter(~invalid), boards[~invalid], places[~invalid]
        for fault, rows in self._misplaced(table, boards):
            self._note(fault, rows, places)
        if self._has_answers:
            ours = filter(self._dataset.reserved.__contains__, table.column_names)
            labels = {name: to_numpy(table[name]) for name in ours}
            for fault, rows in self._dataset.kind.faults(self._geometry, labels):
                self._note(fault, rows, places)
            self._offer_to_sample({**labels, "place": places})

    def _misplaced(self, table: pa.Table, boards: Boards) -> Faults:
        geometry = self._geometry
        if "moves" in table.column_names:
            reached, is_read = read_move_strings(geometry, table["moves"].combine_chunks())
            wrong = ~is_read | differ(reached, boards)
            yield "moves does not lead to the board", wrong & to_numpy(table["moves"].is_valid())
        if self._dataset.is_generated:
            yield "the position stands in an earlier row", ~self._seen.add(boards)
            yield "the game is over", ~any_in_row(legal_moves(boards, geometry))
        if self._split_columns and self._split_columns <= set(table.column_names):
            games = to_numpy(table[GAME]) if GAME in self._split_columns else None
            expected = split_column(keys_of(geometry, boards), games, self._options["split"])
            yield "the row is in the wrong split", to_numpy(expected) != to_numpy(table["split"])
        if VERDICT in table.column_names and self._dataset.judges_moves and self._has_answers:
            wrong = to_numpy(verdicts_of(self._dataset.kind, table)) != to_numpy(table[VERDICT])
            yield "verdict does not follow from the rest", wrong
        if self._training:
            leaks = leaking_rows(geometry, self._training, boards, table)
            yield "a training row is one move away", leaks

    def _offer_to_sample(self, rows: Columns) -> None:
        """Gives each row a random number and keeps those with the lowest: a uniform sample."""
        rows["lot"] = numbers(self._stream, self.rows, len(rows["board"]))
        if self._chosen:
            rows = {name: np.concatenate([self._chosen[name], rows[name]]) for name in rows}
        lowest = np.sort(np.argsort(rows["lot"])[: self._sample])
        self._chosen = {name: column[lowest] for name, column in rows.items()}

    def _note(self, fault: str, rows: Mask, places: NDArray[np.int64]) -> None:
        if rows.any():
            file, row = places[rows][0]
            self._first.setdefault(fault, f"{self._dataset.files[file]}, row {row}")
            self._counts[fault] += int(rows.sum())
