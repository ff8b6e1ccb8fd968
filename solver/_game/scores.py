"""Exact scores, which prefer faster wins and slower losses. All are for the player to move."""

from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cnsolve._jit.decorators import inline

UNPLAYABLE = -1000
"""The move score of a column that cannot be played."""

WIDEST = 127
"""No score on a board that the exact engine takes is as far from 0 as this."""

NO_BOUND = -WIDEST
"""A lower bound that says nothing."""

LOWER, UPPER = 0, 1
"""The last axis of an array of bounds: the lowest and the highest that a score may be."""

Scores = NDArray[np.int16]
Mask = NDArray[np.bool_]
OneOrMany = TypeVar("OneOrMany", int, Scores)


@inline
def win_score(empty_cells: int, plies: int) -> int:
    """The winner's score for a win on the `plies`-th ply from now; 0 if the board fills first."""
    return max(0, (empty_cells - plies + 2) >> 1)


def open_bounds(empty_cells: ArrayLike, plies: ArrayLike) -> Scores:
    """The lowest and highest score, along a new last axis, if nobody wins within so many plies."""
    searched = np.asarray(plies)
    # The mover plays the odd plies, and the opponent the even.
    soonest_loss, soonest_win = searched + 2 - searched % 2, searched + 1 + searched % 2
    lowest, highest = -win_scores(empty_cells, soonest_loss), win_scores(empty_cells, soonest_win)
    return np.stack([lowest, highest], axis=-1)


def win_scores(empty_cells: ArrayLike, plies: ArrayLike) -> Scores:
    """`win_score` for arrays."""
    return np.asarray(np.maximum(0, np.subtract(empty_cells, plies) + 2 >> 1), np.int16)


def plies_to_end(score: OneOrMany, empty_cells: OneOrMany) -> OneOrMany:
    """How long the game lasts with perfect play. A drawn game lasts until the board is full."""
    winner_moves_on_odd_cells = (empty_cells + (score < 0)) % 2
    cells_left_over: OneOrMany = (2 * abs(score) - winner_moves_on_odd_cells - 1) * (score != 0)
    return empty_cells - cells_left_over
