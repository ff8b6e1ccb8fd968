"""Values inside the search, and how they are reported.

In the search, a win on the k-th ply from the root is `WIN - k`. That is far above any heuristic, so
no estimate outranks a proven result. Users see the same win as `1,000,000 / (k + 1)`.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cnsolve._game.scores import UNPLAYABLE, win_score
from cnsolve._heuristics.calibration import expected_outcomes
from cnsolve._heuristics.heuristic import Heuristic
from cnsolve._jit.decorators import inline
from cnsolve._jit.records import Floats
from cnsolve._support.limits import MAX_EVALUATION

WIN = 2.0 * MAX_EVALUATION
_REPORTED_WIN = 1_000_000


@inline
def is_decided(value: float | Floats) -> Any:
    """Whether a value, or each of an array, is a proven win or loss."""
    return np.abs(value) > MAX_EVALUATION


def reported(values: Floats) -> Floats:
    plies = WIN - np.abs(values)
    discounted = np.copysign(_REPORTED_WIN / (plies + 1), values)
    return np.where(is_decided(values), discounted, values) + 0.0  # Adding zero clears -0.0.


def expected(
    values: Floats, empty_cells: ArrayLike, depth: int, heuristic: Heuristic, connect: int
) -> Floats:
    """The outcome where a value proves it; elsewhere an estimate, or NaN without a calibration."""
    is_proven = is_decided(values) | (depth >= np.asarray(empty_cells))
    estimates = np.full_like(values, np.nan)
    if heuristic.is_calibrated:
        estimates = expected_outcomes(heuristic.name, connect, values, empty_cells, depth)
    return np.where(is_proven, np.sign(values) + 0.0, estimates)


def score_bounds(values: Floats, depth: int, empty_cells: int) -> tuple[list[int], list[int]]:
    """The lowest and highest exact score of each move, given its value at this depth."""
    bounds = [_bounds(value, depth, empty_cells) for value in values]
    return [lower for lower, _ in bounds], [upper for _, upper in bounds]


def _bounds(value: float, depth: int, empty_cells: int) -> tuple[int, int]:
    if np.isnan(value):
        return UNPLAYABLE, UNPLAYABLE
    if is_decided(value):
        score = win_score(empty_cells, int(WIN - abs(value)))
        return (score, score) if value > 0 else (-score, -score)
    # Neither side wins within the depth. The mover plays the odd plies, the opponent the even.
    soonest_win, soonest_loss = depth + 1 + depth % 2, depth + 2 - depth % 2
    return -win_score(empty_cells, soonest_loss), win_score(empty_cells, soonest_win)
