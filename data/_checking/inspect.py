"""Counting what a dataset holds."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from cnsolve._game.boards import plies
from cnsolve._game.geometry import Geometry
from cnsolve._game.keys import PositionSet
from cnsolve._support.progress import StageProgress, unreported
from cnsolve.data._dataset import Dataset, PathLike, as_dataset
from cnsolve.data._storage.schema import (
    ANSWER_COLUMNS,
    LabelKind,
    best_moves,
    is_decisive,
    to_numpy,
)
from cnsolve.data._storage.splits import SPLIT_NAMES

OUTCOME_NAMES = {1: "wins", 0: "draws", -1: "losses"}


@dataclass(frozen=True, kw_only=True)
class Summary:
    """The counts of a dataset. Those that need outcomes are None for depth-limited labels."""

    rows: int
    files: int
    bytes: int
    geometry: Geometry
    labels: LabelKind
    provenance: dict[str, Any] | None
    by_ply: list[dict[str, int]]
    """For each ply that has rows: `ply`, `rows`, and the mover's `wins`, `draws` and `losses`."""
    by_outcome: dict[str, int] | None
    by_split: dict[str, int]
    ties: int
    """Rows with more than one best move."""
    decisive: int | None
    """Rows where the choice of move changes the outcome."""
    duplicates: int
    """Rows whose position, or its mirror image, stands in an earlier row."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def inspect(dataset: Dataset | PathLike, *, progress: StageProgress | None = None) -> Summary:
    """Reads a whole dataset and counts its rows by ply, outcome and split."""
    dataset, progress = as_dataset(dataset), progress or unreported
    geometry, per_move = dataset.geometry, ANSWER_COLUMNS[dataset.labels][0]
    has_outcomes = dataset.labels != "depth"
    names = ["board", per_move, *["outcome"] * has_outcomes, *{"split"} & set(dataset.columns)]

    seen, splits = PositionSet(geometry, dataset.rows), Counter[str]()
    counts = np.zeros((geometry.cells + 1, len(OUTCOME_NAMES)), np.int64)
    ties = decisive = 0
    for table in dataset._tables(names):
        boards = dataset._valid_boards(table)
        seen.add(boards)
        outcomes = np.sign(to_numpy(table["outcome"])) if has_outcomes else 0
        places = plies(boards) * len(OUTCOME_NAMES) + 1 - outcomes
        counts += np.bincount(places, minlength=counts.size).reshape(counts.shape)
        ties += int((best_moves(to_numpy(table[per_move])).sum(axis=1) > 1).sum())
        decisive += int(is_decisive(to_numpy(table[per_move])).sum()) if has_outcomes else 0
        if "split" in names:
            splits.update(map(str, table["split"].to_pylist()))
        progress("reading", int(counts.sum()), dataset.rows)

    def by_outcome(row: np.ndarray) -> dict[str, int]:
        return dict(zip(OUTCOME_NAMES.values(), row.tolist(), strict=True)) if has_outcomes else {}

    return Summary(
        rows=dataset.rows,
        files=len(dataset.files),
        bytes=sum(file.stat().st_size for file in dataset.files),
        geometry=geometry,
        labels=dataset.labels,
        provenance=dataset.provenance,
        by_ply=[
            {"ply": ply, "rows": int(row.sum()), **by_outcome(row)}
            for ply, row in enumerate(counts)
            if row.any()
        ],
        by_outcome=by_outcome(counts.sum(axis=0)) or None,
        by_split={name: splits[name] for name in (*SPLIT_NAMES, *splits) if name in splits},
        ties=ties,
        decisive=decisive if has_outcomes else None,
        duplicates=dataset.rows - seen.size,
    )
