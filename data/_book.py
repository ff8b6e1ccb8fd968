"""Solving the positions of an opening book as a dataset's are solved: here, or on a cluster."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

import numpy as np

from cnsolve._books.book_file import Book
from cnsolve._books.building import BookBuilder, Draft
from cnsolve._game.geometry import Geometry
from cnsolve._game.lines import boards_after
from cnsolve._game.notation import format_moves
from cnsolve._game.random_numbers import numbers, stream_of
from cnsolve._game.rules import Boards
from cnsolve._support.progress import Progress, notices, unreported
from cnsolve._support.resources import thread_count
from cnsolve.data._labelling.forecast import Forecast, rough_duration
from cnsolve.data._labelling.groups import RowNumbers, solve_rows
from cnsolve.data._labelling.labeller import Labeller, Resources
from cnsolve.data._labelling.runner import Runner
from cnsolve.data._labelling.stage import runner_for
from cnsolve.data._storage.schema import Columns

_SAMPLE_RUNS = 16
_SAMPLE_SECONDS = 2
"""The sample grows until it takes this long. If the book is solved by then, it gets no estimate."""
_SAMPLE_GROWTH = 4
_SLOW_SAMPLE_SECONDS = 30


def build_book(
    path: Path,
    geometry: Geometry,
    plies: int,
    resources: Resources,
    overwrite: bool = False,
    progress: Progress = unreported,
) -> Book:
    labeller, builder = Labeller(geometry, by_move=False), BookBuilder(geometry, plies)
    threads = (resources.threads or 1) if resources.scheduler else thread_count(resources.threads)
    with runner_for(labeller, resources) as runner:

        def solve(draft: Draft) -> None:
            runner.prepare()
            _Build(draft, runner, threads, progress).solve()

        return builder.build(path, solve, overwrite, [resources.book])


@dataclass(frozen=True)
class _DraftRows:
    """Some positions of a draft, as the `Rows` that a runner solves."""

    draft: Draft
    rows: RowNumbers

    def unsolved(self, most: Callable[[], int]) -> Iterator[tuple[RowNumbers, Boards]]:
        rest = self.rows
        while len(rest):
            rows, rest = np.split(rest, [most()])
            yield rows, boards_after(self.draft.geometry, self.draft.lines[rows])

    def save(self, rows: RowNumbers, answers: Columns) -> None:
        self.draft.add(rows, answers["score"])

    def position(self, row: int) -> str:
        return format_moves(self.draft.geometry, self.draft.lines[row].tolist())


class _Build:
    def __init__(self, draft: Draft, runner: Runner, threads: int, progress: Progress) -> None:
        self._draft, self._runner, self._progress = draft, runner, progress
        self._threads = threads
        """Those that work on one group."""
        self._sample_under_way: tuple[int, float] | None = None
        """Its size, and when it began."""
        self._forecast = Forecast(int(draft.solved.sum()), len(draft.lines), "book", self._report)

    def solve(self) -> None:
        self._estimate()
        self._solve(self._unsolved(), self._threads)

    def _estimate(self) -> None:
        """Times runs of neighbours from random places, since the build meets them in such runs."""
        runs, length = max(_SAMPLE_RUNS, self._threads * self._runner.groups_at_once()), 1
        while len(left := self._unsolved()) > runs * length:
            starts = numbers(stream_of("book", length), 0, runs) % len(left)
            sample = left[np.unique(np.add.outer(starts.astype(int), range(length)) % len(left))]
            self._sample_under_way = len(sample), monotonic()
            seconds = self._solve(sample, len(sample)) / self._runner.solving_at_once()
            self._sample_under_way = None
            if seconds >= _SAMPLE_SECONDS:
                self._announce("about", len(sample), seconds)
                return
            length *= _SAMPLE_GROWTH

    def _solve(self, rows: RowNumbers, smallest_group: int) -> float:
        chosen = _DraftRows(self._draft, rows)
        return solve_rows(chosen, len(rows), self._runner, self._forecast, smallest_group)

    def _unsolved(self) -> RowNumbers:
        return np.flatnonzero(~self._draft.solved)

    def _report(self, _: str, done: int, total: int) -> None:
        self._progress(done, total)
        if self._sample_under_way:
            size, began = self._sample_under_way
            if (seconds := monotonic() - began) >= _SLOW_SAMPLE_SECONDS:
                self._sample_under_way = None
                self._announce("more than", size, seconds)

    def _announce(self, how_long: str, sample_size: int, seconds: float) -> None:
        left = len(self._unsolved())
        notices.info(
            f"estimate, from a sample of {sample_size:,}: the {left:,} positions left will take "
            f"{how_long} {rough_duration(seconds * left / sample_size)}"
        )
