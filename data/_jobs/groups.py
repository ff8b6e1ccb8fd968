"""Groups of a few seconds' work. Neither a hard row nor Ctrl-C costs a group's solved rows."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import NamedTuple

import numpy as np

from cnsolve._game.rules import Boards
from cnsolve._jit.records import Int64s
from cnsolve._solver import Solver
from cnsolve._support.batch_sizes import BatchSizer
from cnsolve.data._labels.base import Labels
from cnsolve.data._storage.schema import Columns

PATIENCE_SECONDS = 15

_FIRST_GROUP_ROWS = 64
_GROUP_SECONDS = 4
"""The most work that kill -9 should cost."""


class RowGroup(NamedTuple):
    """Rows that are solved and saved together.

    They are in reverse order, since the proofs for a game's later plies serve its earlier ones.
    """

    rows: Int64s
    boards: Boards
    patience: float
    """If no row is finished in this many seconds, the group comes back as far as it got."""
    begins_hard: bool = False
    """Whether it has come back once already, so that its first row is known to be slow."""

    @staticmethod
    def empty(labels: Labels) -> "RowGroup":
        """Solving it loads or compiles the engine, so that no group's time includes that."""
        boards = np.zeros((0, labels.geometry.cells), np.int8)
        return RowGroup(np.zeros(0, np.int64), boards, PATIENCE_SECONDS)


class Outcome(NamedTuple):
    rows: Int64s
    answers: Columns
    seconds: float
    rest: RowGroup
    """The rows that were not solved."""


class Groups:
    def __init__(self, unsolved: Iterator[tuple[Int64s, Boards]]) -> None:
        self._unsolved = unsolved
        self._uncut: tuple[Int64s, Boards] | None = None
        self._stalled: deque[RowGroup] = deque()
        self._sizer = BatchSizer(_FIRST_GROUP_ROWS, _GROUP_SECONDS)
        self._patience: float = PATIENCE_SECONDS

    def take(self, most: int) -> RowGroup | None:
        """The next group. After None, an outcome may still bring back more."""
        if self._stalled:
            return self._stalled.popleft()
        if not (uncut := self._uncut or next(self._unsolved, None)):
            return None
        (rows, boards), size = uncut, max(1, min(self._sizer.size, most))
        self._uncut = (rows[size:], boards[size:]) if size < len(rows) else None
        return RowGroup(rows[:size][::-1], boards[:size][::-1].copy(), self._patience)

    def note(self, outcome: Outcome) -> bool:
        """Takes back any unsolved rows, and says if they stalled for longer than any before."""
        self._sizer.record(len(outcome.rows), outcome.seconds)
        if not len(outcome.rest.rows):
            return False
        if is_news := outcome.rest.patience == self._patience:
            self._patience *= 2  # Where all rows are slow, this soon ends the restarts.
        self._stalled.append(outcome.rest._replace(patience=self._patience))
        return is_news


class Attempt(threading.Event):
    """One try at a group. It is the solver's `cancel` too, and sets itself if the group stalls."""

    def __init__(
        self, labels: Labels, group: RowGroup, is_unwanted: Callable[[], bool] = lambda: False
    ) -> None:
        super().__init__()
        self.done = 0
        self._labels, self._group, self._is_unwanted = labels, group, is_unwanted
        self._started = self._advanced = perf_counter()

    def run(self, solver: Solver) -> Outcome:
        group = self._group
        answers, solved = self._labels.solve(solver, group.boards, progress=self._note, cancel=self)
        rest = RowGroup(group.rows[~solved], group.boards[~solved], group.patience, True)
        in_order = np.flatnonzero(solved)[::-1]
        answers = {name: column[in_order] for name, column in answers.items()}
        return Outcome(group.rows[in_order], answers, perf_counter() - self._started, rest)

    def is_set(self) -> bool:
        may_stall = self.done or not self._group.begins_hard
        has_stalled = may_stall and perf_counter() - self._advanced >= self._group.patience
        if has_stalled or self._is_unwanted():
            self.set()
        return super().is_set()

    def _note(self, done: int, _: int) -> None:
        if done > self.done and not super().is_set():
            self.done, self._advanced = done, perf_counter()
