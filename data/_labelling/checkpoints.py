"""The saved answers for staged rows: a file for each range of rows, named after that range."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cnsolve._support.errors import DatasetError
from cnsolve.data._storage.arrays import load_arrays, save_arrays
from cnsolve.data._storage.schema import ANSWER_COLUMNS, Columns, LabelKind
from cnsolve.data._storage.workspace import Workspace


class Checkpoints:
    """A resumed run may cut its groups differently, and so may find ranges of any length."""

    def __init__(self, work: Workspace, staged_name: str, kind: LabelKind) -> None:
        self._work = work
        self._staged_name = staged_name
        self._columns = set(ANSWER_COLUMNS[kind])
        self.stops: dict[int, int] = {}
        """For the first row of each range, the row after its last."""
        ranges = (tuple(map(int, name.split("-")[2:])) for name in work.label_names(staged_name))
        covered, damaged = 0, []
        for start, stop in sorted(ranges):
            if start >= covered and self._read(start, stop):
                self.stops[start] = covered = stop
            else:
                damaged.append(self._name(start, stop))
        if damaged:
            work.discard_damaged(*damaged)

    def save(self, rows: NDArray[np.int64], answers: Columns) -> None:
        """Saves the answers for these rows, which are in order but may have gaps."""
        after_gaps = np.flatnonzero(np.diff(rows) > 1) + 1
        for part in np.split(np.arange(len(rows)), after_gaps) if len(rows) else ():
            start, stop = int(rows[part[0]]), int(rows[part[-1]]) + 1
            arrays = {name: column[part] for name, column in answers.items()}
            save_arrays(self._work.path(self._name(start, stop)), arrays, self._origin(start, stop))
            self.stops[start] = stop

    def in_order(self) -> Iterator[Columns]:
        for start, stop in sorted(self.stops.items()):
            if not (answers := self._read(start, stop)):
                path = self._work.path(self._name(start, stop))
                raise DatasetError(f"{path} is damaged; run the command again to redo it")
            yield answers

    def _read(self, start: int, stop: int) -> Columns | None:
        origins: list[str | None] = [self._origin(start, stop)]
        if not self._work.seal_of(self._staged_name):  # From before there were seals or origins.
            origins.append(None)
        answers = load_arrays(self._work.path(self._name(start, stop)), *origins) or {}
        is_whole = all(len(column) == stop - start for column in answers.values())
        return answers if is_whole and answers.keys() == self._columns else None

    def _name(self, start: int, stop: int) -> str:
        return f"labels-{self._staged_name}-{start}-{stop}"

    def _origin(self, start: int, stop: int) -> str:
        """Which rows of which staged file the answers are for."""
        return f"{self._work.seal_of(self._staged_name)} {start} {stop}"
