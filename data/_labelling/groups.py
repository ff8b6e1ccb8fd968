"""Handing unsolved rows to a runner in groups of a few seconds' work, and saving the answers."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.rules import Boards
from cnsolve._support.batch_sizes import BatchSizer
from cnsolve.data._labelling.forecast import PATIENCE_SECONDS, Forecast
from cnsolve.data._labelling.runner import Group, Outcome, Runner
from cnsolve.data._storage.schema import Columns

RowNumbers = NDArray[np.int64]

_GROUP_SECONDS = 4
"""The most work that kill -9 should cost."""


class Rows(Protocol):
    """Positions to solve, and a place for their answers: those of a dataset, or of a book."""

    def unsolved(self, most: Callable[[], int]) -> Iterator[tuple[RowNumbers, Boards]]:
        """The rows without a saved answer, in order, and at most `most()` at a time."""

    def save(self, rows: RowNumbers, answers: Columns) -> None: ...

    def position(self, row: int) -> str: ...


def solve_rows(rows: Rows, count: int, runner: Runner, forecast: Forecast, smallest: int) -> float:
    """Solves the `count` unsolved rows, in groups that start at `smallest` rows.

    It returns the seconds that the groups took, added up.
    """
    work = _Groups(rows, count, runner, forecast, smallest)
    runner.run(work)
    forecast.tick(0)
    return work.seconds


class _Groups:
    """A runner's `Work`."""

    def __init__(
        self, rows: Rows, count: int, runner: Runner, forecast: Forecast, smallest: int
    ) -> None:
        self.seconds = 0.0
        self._rows = rows
        self._left = count
        self._runner = runner
        self._forecast = forecast
        self._sizer = BatchSizer(smallest, _GROUP_SECONDS)
        self._patience: float = PATIENCE_SECONDS
        self._fresh = (Group(*each, self._patience) for each in rows.unsolved(self._group_rows))
        self._stalled: deque[Group] = deque()

    def take(self) -> Group | None:
        return self._stalled.popleft() if self._stalled else next(self._fresh, None)

    def keep(self, group: Group, outcome: Outcome) -> None:
        columns, solved = outcome.answers
        count = int(solved.sum())
        self._rows.save(group.rows[solved], {name: each[solved] for name, each in columns.items()})
        self._sizer.record(count, outcome.seconds)
        self.seconds += outcome.seconds
        self._forecast.done += count
        self._left -= count
        if solved.all():
            return
        rows, boards = group.rows[~solved], group.boards[~solved]
        if outcome.stalled and group.patience == self._patience:
            row = int(rows[0])
            self._forecast.stalled(row, self._rows.position(row), group.patience)
            # Where all rows are slow, this soon ends both the warnings and the restarts.
            self._patience *= 2
        self._stalled.append(Group(rows, boards, self._patience, begins_hard=True))

    def tick(self, under_way: int) -> None:
        self._forecast.tick(under_way)

    def _group_rows(self) -> int:
        """Near the end groups shrink, so that no worker is left with the last large one."""
        return max(1, min(self._sizer.size, self._left // self._runner.groups_at_once()))
