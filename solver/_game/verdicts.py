"""How good a move was, going only by what is proven of its score and of the other moves'."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.scores import UNPLAYABLE, Scores
from cnsolve._jit.records import Int64s

Verdict = Literal["best", "keeps", "mistake", "unsettled"]


def move_verdicts(
    lower: Scores, upper: Scores, played: Int64s, is_weak: bool = False
) -> NDArray[np.str_]:
    """From `(n, width)` bounds on each column's score or, if `is_weak`, only on its outcome."""
    is_played = np.arange(lower.shape[1]) == played[:, np.newaxis]
    at_least, at_most = lower[is_played], upper[is_played]
    secured, hoped_for = (
        np.where(is_played, UNPLAYABLE, each).max(axis=1) for each in (lower, upper)
    )
    is_best = at_least >= hoped_for
    keeps_outcome = np.sign(at_least) >= np.sign(hoped_for)
    conditions = [
        is_best & (not is_weak),
        keeps_outcome & ((at_most < secured) | is_weak),
        np.sign(at_most) < np.sign(secured),
    ]
    *settled, unsettled = get_args(Verdict)
    return np.asarray(np.select(conditions, settled, unsettled))
