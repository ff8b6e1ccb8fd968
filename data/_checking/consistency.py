"""What a row's labels must satisfy without any search: they fit its board, and each other."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.boards import legal_moves
from cnsolve._game.geometry import Geometry
from cnsolve._game.scores import Mask, win_scores
from cnsolve.data._storage.schema import (
    ANSWER_COLUMNS,
    PER_MOVE_COLUMNS,
    Columns,
    LabelKind,
    any_in_row,
    best_of,
    label_columns,
    playable,
)

Faults = Iterator[tuple[str, Mask]]
"""Each kind of fault, with the rows that have it."""


def inconsistencies(geometry: Geometry, kind: LabelKind, stored: Columns) -> Faults:
    boards = stored["board"]
    answers = {name: stored[name] for name in ANSWER_COLUMNS[kind] if name in stored}
    legal, empty_cells = legal_moves(boards, geometry), (boards == 0).sum(axis=1, keepdims=True)
    highest = 1 if kind == "weak" else win_scores(empty_cells, 1)
    for name in filter(PER_MOVE_COLUMNS.__contains__, answers):
        per_move = answers[name]
        yield f"{name} is not for the playable columns", differ(playable(per_move), legal)
        if per_move.dtype.kind == "i":
            beyond = np.abs(per_move.astype(np.int32)) > highest
            yield f"{name} is out of range", any_in_row(legal & beyond)

    if kind == "budgeted":
        if len(answers) < len(ANSWER_COLUMNS[kind]):
            return
        yield from _against_bounds(answers, legal)
    for name, expected in label_columns(geometry, boards, answers).items():
        if name in stored:
            yield f"{name} does not follow from the rest", differ(stored[name], expected)
    if kind == "depth" and "value" in stored:
        best = best_of(stored["move_values"], legal)
        yield "value is not the best move value", any_in_row(legal) & (stored["value"] != best)


def differ(first: NDArray[Any], second: NDArray[Any]) -> Mask:
    """The rows in which two columns differ. NaN equals NaN."""
    unequal = (first != second) & ~(np.isnan(first) & np.isnan(second))
    return np.asarray(unequal if unequal.ndim == 1 else unequal.any(axis=1))


def _against_bounds(answers: Columns, legal: Mask) -> Faults:
    lower, upper, guesses = (answers[name] for name in ANSWER_COLUMNS["budgeted"])
    yield "move_lower is above move_upper", any_in_row(lower > upper)
    allowed = np.clip(guesses, np.sign(lower), np.sign(upper))
    yield "move_expected contradicts the bounds", any_in_row(legal & (allowed != guesses))
