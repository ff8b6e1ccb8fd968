"""Counting what a dataset holds."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from cnsolve._game.boards import plies
from cnsolve._game.geometry import Geometry
from cnsolve._game.keys import PositionSet
from cnsolve._game.scores import Mask
from cnsolve._jit.records import Int64s
from cnsolve._support.progress import StageProgress, unreported
from cnsolve.data._checking.leaks import leaking_rows, training_positions
from cnsolve.data._dataset import Dataset, PathLike, stored
from cnsolve.data._storage.schema import UNPROVEN, Columns, LabelKind, is_decisive, to_numpy
from cnsolve.data._storage.splits import TRAIN
from cnsolve.data._stored import row_splits

_OUTCOME_NAMES = {1: "wins", 0: "draws", -1: "losses"}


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
    """For each ply that has rows: `ply`, `rows`, and the mover's `wins`, `draws` and `losses`.
    Budgeted labels add `unproven`, whose outcome is not known, and `exact`."""
    by_outcome: dict[str, int] | None
    by_split: dict[str, int]
    ties: int
    """Rows with more than one best move."""
    decisive: int | None
    """Rows where the choice of move changes the outcome."""
    duplicates: int
    """Rows whose position, or its mirror image, stands in an earlier row."""
    exact: int | None = None
    """With budgeted labels, the rows whose score is proven."""
    leaking_share: float | None = None
    """Of the rows outside the training split, the share within a move of a training row."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def inspect(dataset: Dataset | PathLike, *, progress: StageProgress | None = None) -> Summary:
    """Reads a whole dataset and counts its rows by ply, outcome and split."""
    opened, report = stored(dataset), progress or unreported
    geometry, kind = opened.geometry, opened.kind
    names = [*kind.answer_columns, *(name for name in ("outcome", "exact") if name in kind.columns)]
    training = training_positions(opened) if opened.splits else None
    seen, splits = PositionSet(geometry, opened.rows), Counter[str]()
    by_ply = defaultdict[str, Int64s](lambda: np.zeros(geometry.cells + 1, np.int64))
    ties = decisive = leaks = 0
    for table in opened.tables(["board", *names, *(["split"] if training else [])]):
        boards = opened.valid_boards(table)
        labels = {name: to_numpy(table[name]) for name in names}
        seen.add(boards)
        for name, is_in in {"rows": np.full(len(table), True), **_classes(labels)}.items():
            by_ply[name] += np.bincount(plies(boards[is_in]), minlength=geometry.cells + 1)
        ties += int((kind.best_moves(labels).sum(axis=1) > 1).sum())
        decisive += int(is_decisive(labels[names[0]]).sum()) if kind.proves_every_move else 0
        if training:
            splits.update(row_splits(table).drop_null().to_pylist())
            leaks += int(leaking_rows(geometry, training, boards, table).sum())
        report("reading", int(by_ply["rows"].sum()), opened.rows)

    totals = {name: int(counts.sum()) for name, counts in by_ply.items()}
    held_out = splits.total() - splits[TRAIN]
    return Summary(
        rows=opened.rows,
        files=len(opened.files),
        bytes=sum(file.stat().st_size for file in opened.files),
        geometry=geometry,
        labels=kind.name,
        provenance=opened.provenance,
        by_ply=[
            {"ply": ply} | {name: int(counts[ply]) for name, counts in by_ply.items()}
            for ply in np.flatnonzero(by_ply["rows"]).tolist()
        ],
        by_outcome={name: totals[name] for name in totals if name not in ("rows", "exact")} or None,
        by_split={name: splits[name] for name in opened.splits},
        ties=ties,
        decisive=decisive if kind.proves_every_move else None,
        duplicates=opened.rows - seen.size,
        exact=totals.get("exact"),
        leaking_share=leaks / held_out if held_out and splits[TRAIN] else None,
    )


def _classes(labels: Columns) -> dict[str, Mask]:
    """The rows that are counted apart at each ply."""
    classes = {}
    if "outcome" in labels:
        classes = {name: labels["outcome"] == outcome for outcome, name in _OUTCOME_NAMES.items()}
    if "exact" in labels:
        classes |= {"unproven": labels["outcome"] == UNPROVEN, "exact": labels["exact"]}
    return classes
