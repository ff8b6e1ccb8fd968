"""The solver that programs use: one object in front of both engines."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from cnsolve._errors import PositionError
from cnsolve._game.boards import checked_boards
from cnsolve._game.geometry import STANDARD, Geometry
from cnsolve._game.position import Position
from cnsolve._game.scores import Scores
from cnsolve._progress import Progress
from cnsolve._resources import memory_budget, thread_count

if TYPE_CHECKING:
    from cnsolve._exact.engine import ExactEngine


class Solver:
    """Solves positions of one geometry. It keeps its table between calls, and threads may share it.

    `memory` caps the table, in bytes or as text such as `512MB`. `book` is the path of an opening
    book, True for the deepest one installed, or False for none.
    """

    def __init__(
        self,
        geometry: Geometry = STANDARD,
        *,
        threads: int | None = None,
        memory: int | str | None = None,
        book: bool | str | os.PathLike[str] = True,
    ) -> None:
        self.geometry = geometry
        self._threads = thread_count(threads)
        self._memory = memory_budget(memory)
        self._book = book

    def score(self, position: Position | str, *, weak: bool = False) -> int:
        """The exact score for the player to move; with `weak`, only its sign."""
        return int(self.score_boards([self._position(position).board], weak=weak)[0])

    def move_scores(self, position: Position | str, *, weak: bool = False) -> Scores:
        """The exact score of playing each column, or UNPLAYABLE."""
        return np.asarray(self.move_score_boards([self._position(position).board], weak=weak)[0])

    def score_boards(
        self, boards: ArrayLike, *, weak: bool = False, progress: Progress | None = None
    ) -> Scores:
        """`score` for each board of an `(n, cells)` array."""
        checked = checked_boards(self.geometry, boards)
        return self._exact.scores(checked, weak=weak, progress=progress)

    def move_score_boards(
        self, boards: ArrayLike, *, weak: bool = False, progress: Progress | None = None
    ) -> Scores:
        """`move_scores` for each board of an `(n, cells)` array, as `(n, width)`."""
        checked = checked_boards(self.geometry, boards)
        return self._exact.move_scores(checked, weak=weak, progress=progress)

    @cached_property
    def _exact(self) -> "ExactEngine":
        from cnsolve._exact.engine import ExactEngine

        return ExactEngine(self.geometry, self._threads, self._memory, self._book)

    def _position(self, position: Position | str) -> Position:
        if isinstance(position, str):
            return Position.parse(position, self.geometry)
        if position.geometry != self.geometry:
            raise PositionError(f"the position is {position.geometry}, the solver {self.geometry}")
        return position
