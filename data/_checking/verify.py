"""Checking a dataset: its checksums, the rules, its columns against each other, and a sample."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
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
from cnsolve._game.validation import verdicts
from cnsolve._support.errors import DatasetError
from cnsolve._support.limits import whole_number
from cnsolve._support.progress import StageProgress, notices, unreported
from cnsolve.data._dataset import Dataset, PathLike
from cnsolve.data._labelling.labeller import Labeller, Resources
from cnsolve.data._storage.manifest import MANIFEST_NAME, Manifest
from cnsolve.data._storage.move_strings import read_move_strings
from cnsolve.data._storage.provenance import DIGEST, differences, file_provenance
from cnsolve.data._storage.schema import (
    ANSWER_COLUMNS,
    COLUMN_TYPES,
    TEXT_COLUMNS,
    Columns,
    any_in_row,
    best_of,
    label_column_names,
    label_columns,
    playable,
    to_numpy,
)
from cnsolve.data._storage.splits import SPLIT_NAMES, splits_of

Mask = NDArray[np.bool_]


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
    path = dataset.path if isinstance(dataset, Dataset) else Path(dataset)
    try:
        if path.is_dir():
            faults += _manifest_faults(path)
        opened = dataset if isinstance(dataset, Dataset) else Dataset(path, geometry=geometry)
    except DatasetError as error:
        return Verification(
            rows=0, solved_again=0, faults=list(dict.fromkeys([*faults, str(error)]))
        )

    audit = _Audit(opened, sample, seed, progress or unreported)
    for file in opened.files:
        try:
            audit.check_file(file)
        except DatasetError as error:
            faults.append(str(error))
    solved = audit.solve_sample(Resources(threads, memory, book))
    faults = list(dict.fromkeys(faults + audit.faults()))
    return Verification(rows=audit.rows, solved_again=solved, faults=faults)


def _manifest_faults(folder: Path) -> Iterator[str]:
    if manifest := Manifest.read(folder):
        yield from manifest.faults(folder)
        yield from (f"{path} is not in the manifest" for path in manifest.extra_files(folder))


class _Audit:
    def __init__(self, dataset: Dataset, sample: int, seed: int, progress: StageProgress) -> None:
        self._dataset = dataset
        self._geometry = dataset.geometry
        self._sample = sample
        self._stream = stream_of(seed, "verify")
        self._progress = progress
        provenance = dataset.provenance or {}
        self._options = provenance.get("options", {})
        self._generated = provenance.get("command") == "generate"
        self._seen = PositionSet(self._geometry, dataset.rows if self._generated else 0)
        self._counts = Counter[str]()
        self._first: dict[str, str] = {}
        self._chosen: Columns = {}
        self.rows = 0

    def check_file(self, file: Path) -> None:
        dataset = self._dataset
        theirs = file_provenance(file)
        if theirs and dataset.provenance and differences(theirs, dataset.provenance):
            raise DatasetError(f"{file} was made with other options than {dataset.files[0]}")
        names = [name for name in dataset.columns if name in (*TEXT_COLUMNS, *COLUMN_TYPES)]
        first_row = 1
        for table in dataset._tables(names, files=[file]):
            places = np.arange(first_row, first_row + len(table))
            places = np.column_stack([np.full(len(table), dataset.files.index(file)), places])
            self._check_table(table, places)
            first_row += len(table)
            self.rows += len(table)
            self._progress("checking", self.rows, dataset.rows)

    def solve_sample(self, resources: Resources) -> int:
        chosen, kind = self._chosen, self._dataset.labels
        depth, heuristic = self._options.get("depth"), self._options.get("heuristic")
        if not self._sample or not chosen or (kind == "depth" and depth is None):
            return 0
        labeller = Labeller(self._geometry, kind == "weak", depth, heuristic)
        if self._options.get(DIGEST) not in (None, labeller.options.get(DIGEST)):
            notices.info("the heuristic %s has changed, so no row is solved again", heuristic)
            return 0
        answers = labeller.answers(
            resources.solver(self._geometry),
            chosen["board"],
            lambda done, total: self._progress("solving", done, total),
        ).columns
        for name in answers.keys() & chosen.keys():
            wrong = _differ(answers[name], chosen[name])
            self._note(f"{name} is wrong: solving again gives another", wrong, chosen["place"])
        return len(chosen["board"])

    def faults(self) -> list[str]:
        faults = [
            f"{self._first[fault]}: {fault}" + f" ({count:,} rows in all)" * (count > 1)
            for fault, count in self._counts.items()
        ]
        path, rows = self._dataset.path, self._dataset.rows
        faults += [f"{path} has no column {name}" for name in self._missing_columns()]
        is_sharded, promised = self._options.get("shard_rows"), self._options.get("rows")
        if is_sharded and not (path / MANIFEST_NAME).exists():
            if path.is_dir() and path.resolve().name not in SPLIT_NAMES:
                faults.append(f"{path / MANIFEST_NAME} is missing")
        elif promised not in (None, rows):
            faults.append(f"{path} has {rows:,} rows, not {promised:,}")
        return faults

    def _missing_columns(self) -> list[str]:
        dataset = self._dataset
        expected = label_column_names(dataset.labels)
        if dataset.provenance:
            expected += ["moves", "split"] if self._options.get("split") else ["moves"]
        return [name for name in expected if name not in dataset.columns]

    def _check_table(self, table: pa.Table, places: NDArray[np.int64]) -> None:
        cells = to_numpy(table["board"])
        boards = cells.clip(0, 2)
        invalid = _differ(cells, boards) | (verdicts(self._geometry, boards) < 0)
        self._note("the board breaks the rules", invalid, places)
        table, boards, places = table.filter(~invalid), boards[~invalid], places[~invalid]
        stored = {
            name: to_numpy(table[name]) for name in table.column_names if name in COLUMN_TYPES
        }
        for fault, rows in (*self._inconsistent(stored), *self._misplaced(table, boards)):
            self._note(fault, rows, places)
        self._offer_to_sample({**stored, "place": places})

    def _inconsistent(self, stored: Columns) -> Iterator[tuple[str, Mask]]:
        boards, kind = stored["board"], self._dataset.labels
        answers = {name: stored[name] for name in ANSWER_COLUMNS[kind] if name in stored}
        per_move_name = ANSWER_COLUMNS[kind][0]
        per_move, legal = stored[per_move_name], legal_moves(boards, self._geometry)
        yield f"{per_move_name} is not for the playable columns", _differ(playable(per_move), legal)

        for name, expected in label_columns(self._geometry, boards, answers).items():
            if name in stored:
                yield f"{name} does not follow from the rest", _differ(stored[name], expected)
        if kind == "depth" and "value" in stored:
            best = best_of(per_move, legal)
            yield "value is not the best move value", legal.any(axis=1) & (stored["value"] != best)
        elif kind != "depth":
            bound = 1 if kind == "weak" else ((boards == 0).sum(axis=1, keepdims=True) + 1) // 2
            beyond = legal & (np.abs(per_move.astype(np.int32)) > bound)
            yield f"{per_move_name} is out of range", any_in_row(beyond)

    def _misplaced(self, table: pa.Table, boards: Boards) -> Iterator[tuple[str, Mask]]:
        geometry = self._geometry
        if "moves" in table.column_names:
            reached, is_read = read_move_strings(geometry, table["moves"].combine_chunks())
            wrong = ~is_read | _differ(reached, boards)
            yield "moves does not lead to the board", wrong & to_numpy(table["moves"].is_valid())
        if self._generated:
            yield "the position stands in an earlier row", ~self._seen.add(boards)
            yield "the game is over", ~any_in_row(legal_moves(boards, geometry))
        if self._generated and self._options.get("split") and "split" in table.column_names:
            expected = splits_of(keys_of(geometry, boards), self._options["split"])
            yield (
                "the position is in the wrong split",
                to_numpy(expected) != to_numpy(table["split"]),
            )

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


def _differ(first: NDArray[Any], second: NDArray[Any]) -> Mask:
    """The rows in which two columns differ. NaN equals NaN."""
    unequal = (first != second) & ~(np.isnan(first) & np.isnan(second))
    return np.asarray(unequal if unequal.ndim == 1 else unequal.any(axis=1))
