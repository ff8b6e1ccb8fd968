"""Labelling staged rows group by group, with a checkpoint for each group."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from cnsolve._books.book_file import choose_book
from cnsolve._game.position import Position
from cnsolve._game.rules import Boards
from cnsolve._support.extras import require
from cnsolve._support.progress import StageProgress
from cnsolve._support.threads import beside
from cnsolve.data._labelling.checkpoints import Checkpoints
from cnsolve.data._labelling.forecast import Forecast
from cnsolve.data._labelling.groups import RowNumbers, solve_rows
from cnsolve.data._labelling.labeller import Labeller, Resources
from cnsolve.data._labelling.runner import LocalRunner, Runner
from cnsolve.data._storage.schema import Columns, label_columns, stored_column, to_numpy
from cnsolve.data._storage.workspace import Workspace

_FIRST_GROUP_ROWS = 64


@contextmanager
def runner_for(labeller: Labeller, resources: Resources) -> Iterator[Runner]:
    if resources.scheduler is None:
        if labeller.kind != "depth":  # A bad book is refused now, and not after hours of sampling.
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
            forecast = Forecast(done, self.rows, self.labeller.kind, progress)
            solve_rows(self, self.rows - done, runner, forecast, _FIRST_GROUP_ROWS)

    def tables(self) -> Iterator[pa.Table]:
        """The staged rows in order, with the label columns added."""
        return beside(self._with_labels, self._answered(), self.work.threads)

    def unsolved(self, most: Callable[[], int]) -> Iterator[tuple[RowNumbers, Boards]]:
        stops = self.saved.stops
        starts, row, end = [*sorted(stops), self.rows], 0, 0
        for table in self.work.staged(self.name, ["board"]):
            boards, first, end = to_numpy(table["board"]), end, end + len(table)
            while row < end:
                if row in stops:
                    row = stops[row]
                    continue
                stop = min(row + most(), end, starts[bisect_right(starts, row)])
                yield np.arange(row, stop), boards[row - first : stop - first]
                row = stop

    def save(self, rows: RowNumbers, answers: Columns) -> None:
        self.saved.save(rows, answers)

    def position(self, row: int) -> str:
        tables = self.work.staged(self.name, ["moves", "board"])
        while row >= len(table := next(tables)):
            row -= len(table)
        board, moves = table["board"][row].as_py(), table["moves"][row].as_py()
        return str(moves or Position.from_board(board, self.labeller.geometry))

    def _answered(self) -> Iterator[tuple[pa.Table, Columns]]:
        saved = self.saved.in_order()
        parts: list[Columns] = []
        waiting = 0
        for table in self.work.staged(self.name):
            rows = len(table)
            while waiting < rows:
                parts.append(next(saved))
                waiting += len(next(iter(parts[-1].values())))
            joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
            parts, waiting = [{name: each[rows:] for name, each in joined.items()}], waiting - rows
            yield table, {name: column[:rows] for name, column in joined.items()}

    def _with_labels(self, answered: tuple[pa.Table, Columns]) -> pa.Table:
        table, answers = answered
        columns = label_columns(self.labeller.geometry, to_numpy(table["board"]), answers)
        for name, column in columns.items():
            table = table.append_column(name, stored_column(self.labeller.kind, name, column))
        return table
