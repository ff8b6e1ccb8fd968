"""Going through a game from its last move back, so that each search helps the one before it."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from cnsolve._analysis import Analysis
from cnsolve._game.position import Position
from cnsolve._game.scores import UNPLAYABLE
from cnsolve._game.verdicts import move_verdicts
from cnsolve._heuristics.heuristic import Heuristic
from cnsolve._review import ReviewedMove
from cnsolve._search.policy import Goal
from cnsolve._search.searcher import Searcher
from cnsolve._support.stopping import Limit

_SHARE_OF_THE_END = 0.3
"""An unfinished last position is searched too, in this share of the last move's time."""


def reviewed_moves(
    searcher: Searcher, game: Position, start: int, limit: Limit, heuristic: Heuristic
) -> Iterator[ReviewedMove]:
    """The last move first. The limit is for each move."""
    columns = (game.moves or ())[start:]
    if not columns:
        return
    first = Position.from_moves((game.moves or ())[:start], game.geometry)
    positions = list(accumulate(columns[:-1], Position.play, initial=first))

    def analysed(position: Position, limit: Limit, known: dict[int, tuple[int, int]]) -> Analysis:
        return searcher.search(position, limit, Goal.REVIEW, heuristic, known).analysis(None)

    after = analysed(game, limit.share(_SHARE_OF_THE_END), {})
    left = limit.after(after.seconds, 0)
    for position, column in zip(positions[::-1], columns[::-1], strict=True):
        lowest, highest = after.score_bounds
        before = analysed(position, left, {column: (-highest, -lowest)})
        yield _judged(before, column, after)
        after, left = before, limit


def _judged(before: Analysis, column: int, after: Analysis) -> ReviewedMove:
    bounds = np.array([each or (UNPLAYABLE, UNPLAYABLE) for each in before.move_bounds], np.int16)
    lower, upper = bounds.T
    [verdict] = move_verdicts(lower[np.newaxis], upper[np.newaxis], np.array([column])).tolist()
    best_moves, played = before.best_moves, (int(lower[column]), int(upper[column]))
    if verdict == "best":
        best_moves = tuple(sorted({column, *(best_moves if before.exact else ())}))
    elif verdict != "unsettled":
        best_moves = tuple(np.flatnonzero(lower == lower.max()).tolist())
    assert before.expected is not None and after.expected is not None
    return ReviewedMove(
        ply=before.position.ply,
        player=before.position.player,
        column=column,
        verdict=verdict,
        best_moves=best_moves,
        exact=before.exact or verdict == "best",
        bounds_before=before.score_bounds,
        bounds_after=played,
        expected_before=before.expected,
        expected_after=float(np.clip(-after.expected, *np.sign(played))) + 0.0,
    )
