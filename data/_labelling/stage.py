"""Labelling staged rows group by group, with a checkpoint for each group."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from cnsolve._books.book_file import choose_book
from cnsolve._game.position import Position
from cnsolve._support.batch_sizes import BatchSizer
from cnsolve._support.extras import require
from cnsolve._support.progress import StageProgress
from cnsolve.data._labelling.checkpoints import Checkpoints
from cnsolve.data._labelling.forecast import PATIENCE_SECONDS, Forecast
from cnsolve.data._labelling.labeller import Labeller, Resources
from cnsolve.data._labelling.runner import Group, LocalRunner, Outcome, Runner
from cnsolve.data._storage.schema import Columns, label_columns, to_arrow, to_numpy
from cnsolve.data._storage.workspace import Workspace

_FIRST_GROUP_ROWS = 64
_GROUP_SECONDS = 4
"""The most work that kill -9 should cost."""


@contextmanager
def runner_for(labeller: Labeller, resources: Resources) -> Iterator[Runner]:
    if resources.scheduler is None:
        if labeller.depth is None:  # A bad book is refused now, and not after hours of sampling.
            choose_book(labeller.geometry, resources.book)
        yield LocalRunner(labeller, resources.solver(labeller.geometry))
        return
    require("cluster", "distributed")
    from cnsolve.data._labelling.cluster import connected

    with connected(labeller, resources) as runner:
        yield runner


class Labels:
    """The labels of the rows staged under one name."""

    def __init__(self, work: Workspace, name: str, labeller: Labeller) -> None:
        self.work = work
        self.name = name
        self.labeller = labeller
        self.rows = work.staged_rows(name)
        self.saved = Checkpoints(work, name, labeller.kind)

    def complete(self, runner: Runner, progress: StageProgress) -> None:
        """Labels whatever has no checkpoint yet."""
        done = sum(stop - start for start, stop in self.saved.stops.items())
        if done < self.rows:
            runner.prepare()
            self.work.take_over()
            forecast = Forecast(done, self.rows, self.labeller.kind == "depth", progress)
            runner.run(_Unlabelled(self, runner, forecast))
            forecast.tick(0)

    def tables(self) -> Iterator[pa.Table]:
        """The staged rows in order, with the label columns added."""
        saved = self.saved.in_order()
        parts: list[Columns] = []
        waiting = 0
        for table in self.work.staged(self.name):
            rows = len(table)
            while waiting < rows:
                parts.append(next(saved))
                waiting += len(next(iter(parts[-1].values())))
            joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
            answers = {name: column[:rows] for name, column in joined.items()}
            parts, waiting = [{name: each[rows:] for name, each in joined.items()}], waiting - rows
            columns = label_columns(self.labeller.geometry, to_numpy(table["board"]), answers)
            for name, column in columns.items():
                table = table.append_column(name, to_arrow(column))
            yield table


class _Unlabelled:
    """The rows without a checkpoint, as a runner's `Work`."""

    def __init__(self, labels: Labels, runner: Runner, forecast: Forecast) -> None:
        self._labels = labels
        self._runner = runner
        self._forecast = forecast
        self._sizer = BatchSizer(_FIRST_GROUP_ROWS, _GROUP_SECONDS)
        self._patience: float = PATIENCE_SECONDS
        self._fresh = self._groups()
        self._stalled: deque[Group] = deque()

    def take(self) -> Group | None:
        return self._stalled.popleft() if self._stalled else next(self._fresh, None)

    def keep(self, group: Group, outcome: Outcome) -> None:
        columns, solved = outcome.answers
        kept = {name: column[solved] for name, column in columns.items()}
        self._labels.saved.save(group.rows[solved], kept)
        self._sizer.record(int(solved.sum()), outcome.seconds)
        self._forecast.done += int(solved.sum())
        if solved.all():
            return
        rows, boards = group.rows[~solved], group.boards[~solved]
        if outcome.stalled and group.patience == self._patience:
            self._forecast.stalled(int(rows[0]), self._position(int(rows[0])), group.patience)
            # Where all rows are slow, this soon ends both the warnings and the restarts.
            self._patience *= 2
        self._stalled.append(Group(rows, boards, self._patience, begins_hard=True))

    def tick(self, under_way: int) -> None:
        self._forecast.tick(under_way)

    def _groups(self) -> Iterator[Group]:
        labels, stops = self._labels, self._labels.saved.stops
        starts, row, end = [*sorted(stops), labels.rows], 0, 0
        for table in labels.work.staged(labels.name, ["board"]):
            boards, first, end = to_numpy(table["board"]), end, end + len(table)
            while row < end:
                if row in stops:
                    row = stops[row]
                    continue
                stop = min(row + self._group_rows(), end, starts[bisect_right(starts, row)])
                yield Group(
                    np.arange(row, stop), boards[row - first : stop - first], self._patience
                )
                row = stop

    def _group_rows(self) -> int:
        """Near the end groups shrink, so that no worker is left with the last large one."""
        left = self._labels.rows - self._forecast.done
        return max(1, min(self._sizer.size, left // self._runner.groups_at_once()))

    def _position(self, row: int) -> str:
        labels = self._labels
        tables = labels.work.staged(labels.name, ["moves", "board"])
        while row >= len(table := next(tables)):
            row -= len(table)
        board, moves = table["board"][row].as_py(), table["moves"][row].as_py()
        return str(moves or Position.from_board(board, labels.labeller.geometry))
