"""Labelling staged rows group by group, with a checkpoint for each group."""

import zipfile
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from cnsolve._books.book_file import choose_book
from cnsolve._support.batch_sizes import BatchSizer
from cnsolve._support.extras import require
from cnsolve._support.files import written_whole
from cnsolve._support.progress import StageProgress
from cnsolve.data._labelling.forecast import Forecast
from cnsolve.data._labelling.labeller import Group, Labeller, LocalRunner, Resources, Runner
from cnsolve.data._storage.schema import Columns, label_columns, to_arrow, to_numpy
from cnsolve.data._storage.workspace import LABELS_PREFIX, Workspace

_FIRST_GROUP_ROWS = 64
_GROUP_SECONDS = 4
"""The most work that an interruption should cost."""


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
    """The labels of the rows staged under one name.

    A checkpoint is named after its range of rows, so a resumed run may cut its groups differently.
    """

    def __init__(self, work: Workspace, name: str, labeller: Labeller) -> None:
        self._work = work
        self._name = name
        self._labeller = labeller
        self._prefix = f"{LABELS_PREFIX}-{name}-"
        ranges = (each.removeprefix(self._prefix).split("-") for each in work.names(self._prefix))
        self._stops = {int(start): int(stop) for start, stop in ranges}
        self.rows = work.staged_rows(name)

    def complete(self, runner: Runner, progress: StageProgress) -> None:
        """Labels whatever has no checkpoint yet."""
        done = sum(stop - start for start, stop in self._stops.items())
        if done == self.rows:
            return
        runner.prepare()
        forecast = Forecast(done, self.rows, self._labeller.kind == "depth", progress)
        sizer = BatchSizer(_FIRST_GROUP_ROWS, _GROUP_SECONDS)

        def group_rows() -> int:
            """Near the end groups shrink, so that no worker is left with the last large one."""
            return max(1, min(sizer.size, (self.rows - forecast.done) // runner.groups_at_once()))

        for group, answers, seconds in runner.run(self._missing(group_rows), forecast.tick):
            self._stops[group.start] = group.start + len(group.boards)
            path = self._work.path(self._checkpoint(group.start))
            with written_whole(path) as temporary, temporary.open("wb") as file:
                np.savez(file, allow_pickle=False, **answers)
            sizer.record(len(group.boards), seconds)
            forecast.finished(len(group.boards))

    def tables(self) -> Iterator[pa.Table]:
        """The staged rows in order, with the label columns added."""
        row = 0
        for table in self._work.staged(self._name):
            end, parts = row + len(table), []
            while row < end:
                parts.append(self._load(row))
                row = self._stops[row]
            answers = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
            columns = label_columns(self._labeller.geometry, to_numpy(table["board"]), answers)
            for name, column in columns.items():
                table = table.append_column(name, to_arrow(column))
            yield table

    def _missing(self, group_rows: Callable[[], int]) -> Iterator[Group]:
        starts, row = [*sorted(self._stops), self.rows], 0
        for table in self._work.staged(self._name, ["board"]):
            boards, first, end = to_numpy(table["board"]), row, row + len(table)
            while row < end:
                if row in self._stops:
                    row = self._stops[row]
                    continue
                stop = min(row + group_rows(), end, starts[bisect_right(starts, row)])
                yield Group(row, boards[row - first : stop - first])
                row = stop

    def _checkpoint(self, start: int) -> str:
        return f"{self._prefix}{start}-{self._stops[start]}"

    def _load(self, start: int) -> Columns:
        name = self._checkpoint(start)
        try:
            with self._work.path(name).open("rb") as file, np.load(file) as archive:
                return dict(archive)  # Reading checks each array's CRC.
        except (zipfile.BadZipFile, ValueError, EOFError, NotImplementedError):
            raise self._work.damaged(name) from None
