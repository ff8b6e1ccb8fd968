"""All that can be proven about one position before time runs out."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from cnsolve._exact.root import LOWER, UPPER, Window
from cnsolve._game.position import Position
from cnsolve._game.scores import UNPLAYABLE, WIDEST, Scores
from cnsolve._support.threads import Stop

EXACT: Window = (-WIDEST, WIDEST)
WITHOUT_SEARCH: Window = (0, 0)

Narrow = Callable[[list[Position], Scores, Window, Stop], None]
"""Tightens the positions' `(n, 2)` bounds in place."""


class Goal(IntEnum):
    """What to prove after the score. Each goal includes those before it."""

    BEST_MOVES = 1
    MOVE_SCORES = 2
    LINE = 3


@dataclass(frozen=True)
class Proof:
    """Bounds on a position's score and on each move's, which are equal once it is solved."""

    lower: int
    upper: int
    move_lower: Scores
    move_upper: Scores
    line: tuple[int, ...]
    """The best line, as far as it was found."""
    nodes: int = 0


def unknown_bounds(*shape: int) -> Scores:
    return np.full((*shape, 2), EXACT, np.int16)


def prove(narrow: Narrow, position: Position, stop: Stop, goal: Goal) -> Proof:
    bounds = unknown_bounds(1)
    narrow([position], bounds, WITHOUT_SEARCH, Stop())
    narrow([position], bounds, EXACT, stop)
    lower, upper = map(int, bounds[0])

    columns = list(position.legal_moves)
    children = [position.play(column) for column in columns]
    child_bounds = unknown_bounds(len(children))
    child_bounds[:, LOWER] = -upper  # No move does better than the best.
    narrow(children, child_bounds, WITHOUT_SEARCH, Stop())
    narrow(children, child_bounds, _whether_best(upper), stop)
    if goal >= Goal.MOVE_SCORES:
        narrow(children, child_bounds, EXACT, stop)

    move_lower, move_upper = np.full((2, position.geometry.width), UNPLAYABLE, np.int16)
    move_lower[columns], move_upper[columns] = -child_bounds[:, UPPER], -child_bounds[:, LOWER]
    if columns:
        lower, upper = max(lower, int(move_lower.max())), int(move_upper.max())
    line: tuple[int, ...] = ()
    if goal >= Goal.LINE and lower == upper:
        line = _best_line(narrow, position, lower, move_lower, stop)
    return Proof(lower, upper, move_lower, move_upper, line)


def _whether_best(score: int) -> Window:
    """The window that tells whether a child keeps its parent's score."""
    return -score, -score + 1


def _best_line(
    narrow: Narrow, position: Position, score: int, move_lower: Scores, stop: Stop
) -> tuple[int, ...]:
    """Of equally good moves it takes the most central, so the line is the same on every run."""
    line: list[int] = []
    while not position.is_over:
        for column in _centre_first(position):
            child, bounds = position.play(column), unknown_bounds(1)
            bounds[0] = -score, WIDEST if line else -move_lower[column]
            narrow([child], bounds, _whether_best(score), stop)
            if bounds[0, UPPER] == -score:
                break
        else:
            break
        line.append(column)
        position, score = child, -score
    return tuple(line)


def _centre_first(position: Position) -> list[int]:
    middle = (position.geometry.width - 1) / 2
    return sorted(position.legal_moves, key=lambda column: abs(column - middle))
