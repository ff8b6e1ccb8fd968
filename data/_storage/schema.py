"""The columns of a dataset, and how each follows from a board and the engine's answers."""

from collections.abc import Collection
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cnsolve._game.boards import plies, winners
from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import Boards, player_to_move
from cnsolve._game.scores import UNPLAYABLE, plies_to_end, win_score
from cnsolve._support.errors import DatasetError

LabelKind = Literal["exact", "weak", "depth"]
Columns = dict[str, NDArray[Any]]

ANSWER_COLUMNS: dict[LabelKind, tuple[str, ...]] = {
    "exact": ("move_scores",),
    "weak": ("move_outcomes",),
    "depth": ("move_values", "value", "proven"),
}
"""The columns that the engines compute. In each tuple, the first has an entry for each move."""

PER_MOVE_COLUMNS = ("move_scores", "move_outcomes", "move_values", "legal", "policy")

TEXT_COLUMNS = ("moves", "split")

COLUMN_TYPES = {
    "board": np.int8,
    "ply": np.int16,
    "player": np.int8,
    "score": np.int16,
    "outcome": np.int8,
    "plies_to_end": np.int16,
    "move_scores": np.int16,
    "move_outcomes": np.int16,
    "value": np.float32,
    "move_values": np.float32,
    "proven": np.bool_,
    "legal": np.bool_,
    "policy": np.float32,
}


def label_kind(names: Collection[str]) -> LabelKind | None:
    return next((kind for kind, columns in ANSWER_COLUMNS.items() if columns[0] in names), None)


def label_column_names(kind: LabelKind) -> list[str]:
    """The columns that `label_columns` gives."""
    derived = {"exact": ["score", "outcome", "plies_to_end"], "weak": ["outcome"], "depth": []}
    return ["ply", "player", *derived[kind], *ANSWER_COLUMNS[kind], "legal", "policy"]


def label_columns(geometry: Geometry, boards: Boards, answers: Columns) -> Columns:
    """Derives every column after `board`, in the file's order, from the engine's answers."""
    kind = label_kind(answers)
    assert kind is not None
    per_move = answers[ANSWER_COLUMNS[kind][0]]
    ply, legal, is_best = plies(boards), playable(per_move), best_moves(per_move)

    columns: dict[str, Any] = {"ply": ply, "player": player_to_move(ply), "legal": legal, **answers}  # type: ignore[arg-type]
    columns["policy"] = is_best / is_best.sum(axis=1, keepdims=True).clip(min=1)
    if kind != "depth":
        best, finished = best_of(per_move, legal), ~legal.any(axis=1)
        best[finished] = _final_scores(geometry, boards[finished])
        score = best.astype(np.int16)
        columns["outcome"] = np.sign(score)
        if kind == "exact":
            columns["score"] = score
            columns["plies_to_end"] = plies_to_end(score, geometry.cells - ply)
    return {
        name: columns[name].astype(dtype) for name, dtype in COLUMN_TYPES.items() if name in columns
    }


def _final_scores(geometry: Geometry, boards: Boards) -> list[int]:
    return [
        -win_score(geometry.cells - int(ply), 0) if winner else 0
        for ply, winner in zip(plies(boards), winners(boards, geometry), strict=True)
    ]


def playable(per_move: NDArray[Any]) -> NDArray[np.bool_]:
    """Which columns can be played, given move scores, move outcomes or move values."""
    return np.asarray(~np.isnan(per_move) if per_move.dtype.kind == "f" else per_move != UNPLAYABLE)


def any_in_row(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.asarray(mask.any(axis=1))


def best_moves(per_move: NDArray[Any]) -> NDArray[np.bool_]:
    return _highest(per_move, playable(per_move))


def outcome_keeping_moves(per_move: NDArray[np.int16]) -> NDArray[np.bool_]:
    return _highest(np.sign(per_move), playable(per_move))


def is_decisive(per_move: NDArray[np.int16]) -> NDArray[np.bool_]:
    """The rows where the choice of move changes the outcome."""
    return any_in_row(outcome_keeping_moves(per_move) != playable(per_move))


def best_of(per_move: NDArray[Any], among: NDArray[np.bool_]) -> NDArray[np.float64]:
    return np.asarray(np.where(among, per_move, -np.inf).max(axis=1))


def _highest(per_move: NDArray[Any], among: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.asarray(among & (per_move == best_of(per_move, among)[:, np.newaxis]))


def to_arrow(array: NDArray[Any]) -> pa.Array:
    """A 1-D array becomes a plain column, and a 2-D array a column of fixed-size lists."""
    values = pa.array(array.reshape(-1))
    return values if array.ndim == 1 else pa.FixedSizeListArray.from_arrays(values, array.shape[1])


def to_numpy(column: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """The reverse of `to_arrow`, as a writable array."""
    if pa.types.is_fixed_size_list(column.type):
        return to_numpy(pc.list_flatten(column)).reshape(len(column), column.type.list_size)
    return np.asarray(np.require(column.to_numpy(zero_copy_only=False), requirements=["C", "W"]))


def in_our_types(geometry: Geometry, table: pa.Table) -> pa.Table:
    """Casts the columns back to the types that we write, which other tools may have widened."""
    for index, name in enumerate(table.column_names):
        if name not in COLUMN_TYPES and name not in TEXT_COLUMNS:
            continue
        column, wanted = table[name], pa.from_numpy_dtype(COLUMN_TYPES.get(name, np.str_))
        if name == "board" or name in PER_MOVE_COLUMNS:
            wanted = pa.list_(wanted, geometry.cells if name == "board" else geometry.width)
        try:
            column = column.cast(wanted)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError):
            raise DatasetError(f"for {geometry}, the column {name} must be {wanted}") from None
        # pandas saves NaN as null, and to_numpy turns it back.
        has_entries = pa.types.is_fixed_size_list(wanted) and name != "move_values"
        missing = column.null_count or (has_entries and pc.list_flatten(column).null_count)
        if missing and name not in TEXT_COLUMNS:
            raise DatasetError(f"the column {name} has missing values")
        table = table.set_column(index, name, column)
    return table
