"""Values inside the search, and how they are reported.

In the search, a win on the k-th ply from the root is `WIN - k`. That is far above any heuristic, so
no estimate outranks a proven result. Users see the same win as `1,000,000 / (k + 1)`.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cnsolve._game.scores import Scores, open_bounds, plies_to_end, win_scores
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


def expected_within(guesses: ArrayLike, bounds: ArrayLike) -> Floats:
    """The expected outcomes nearest to the guesses that bounds on the score allow."""
    worst, best = np.moveaxis(np.sign(bounds), -1, 0)
    return np.asarray(np.where(worst == best, worst, np.clip(guesses, worst, best)) + 0.0)


def score_bounds(values: Floats, depth: int, empty_cells: ArrayLike) -> Scores:
    """The lowest and highest exact score, along a new last axis, that each value allows."""
    is_proven = is_decided(values)
    scores = win_scores(empty_cells, np.where(is_proven, WIN - np.abs(values), 0).astype(np.int16))
    proven = np.where(values > 0, scores, -scores)[..., np.newaxis]
    unproven = open_bounds(empty_cells, np.where(np.isnan(values), 0, np.int16(depth)))
    return np.where(is_proven[..., np.newaxis], proven, unproven)


def values_of(scores: Scores, empty_cells: Scores) -> Floats:
    """The values that a search to the end of the game would find."""
    return np.asarray(np.sign(scores) * (WIN - plies_to_end(scores, empty_cells)))
