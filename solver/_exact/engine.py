"""The exact engine as Python sees it: valid boards in, scores out, on all threads."""

import os
import threading
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cnsolve._books.book_file import choose_book
from cnsolve._exact.layout import Layout
from cnsolve._exact.proof import EXACT, WITHOUT_SEARCH, Goal, Proof, prove, unknown_bounds
from cnsolve._exact.root import LOWER, UPPER, Window, narrow_boards
from cnsolve._exact.storage import Storage
from cnsolve._game.boards import Boards, legal_moves
from cnsolve._game.geometry import Geometry, require_exact_engine
from cnsolve._game.position import Position
from cnsolve._game.scores import UNPLAYABLE, UNSOLVED, Scores
from cnsolve._support.progress import Progress
from cnsolve._support.threads import Stop, run_workers

_WEAK: Window = (-1, 1)
_SECONDS_ALONE = 0.002
"""A position that takes less than this is not worth starting a team for."""


class ExactEngine:
    """Threads may share one. It takes valid boards only, finished games included."""

    def __init__(
        self, geometry: Geometry, threads: int, memory: int, book: bool | str | os.PathLike[str]
    ) -> None:
        require_exact_engine(geometry)
        self.geometry = geometry
        self.nodes = 0
        self.threads = threads
        self._layout = Layout(geometry.width, geometry.height, geometry.connect)
        self._storage = Storage(self._layout, threads, memory, choose_book(geometry, book))
        self._lock = threading.Lock()

    def prepare(self) -> None:
        """Compiles or loads the kernels, so that time limits can leave that out."""
        nothing = np.zeros((0, self.geometry.cells), np.int8)
        self._run(nothing, unknown_bounds(0, 1), EXACT, False, Stop(), 1)

    def scores(
        self,
        boards: Boards,
        *,
        weak: bool = False,
        progress: Progress | None = None,
        stop: Stop | None = None,
    ) -> Scores:
        """Each board's score, or UNSOLVED where `stop` came first."""
        return self._solve(boards, False, weak, progress, stop)[:, 0].copy()

    def move_scores(
        self,
        boards: Boards,
        *,
        weak: bool = False,
        progress: Progress | None = None,
        stop: Stop | None = None,
    ) -> Scores:
        """Each board's score for each column: UNPLAYABLE, or UNSOLVED where `stop` came first."""
        children = self._solve(boards, True, weak, progress, stop)
        scores = np.where(children == UNSOLVED, children, -children)
        scores[~legal_moves(self.geometry, boards)] = UNPLAYABLE
        return scores

    def prove(self, position: Position, stop: Stop, goal: Goal = Goal.LINE) -> Proof:
        """What can be proven about one position, until the goal is met or `stop` is set."""
        nodes = 0

        def narrow(positions: list[Position], bounds: Scores, window: Window, stop: Stop) -> None:
            nonlocal nodes
            if positions and not stop.is_set():
                boards = np.array([each.board for each in positions])
                nodes += self._narrow(boards, bounds[:, np.newaxis], window, False, stop)

        proof = prove(narrow, position, stop, goal)
        return replace(proof, nodes=nodes)

    def _solve(
        self,
        boards: Boards,
        by_move: bool,
        weak: bool,
        progress: Progress | None,
        stop: Stop | None,
    ) -> Scores:
        bounds = unknown_bounds(len(boards), self.geometry.width if by_move else 1)
        if by_move:
            bounds[~legal_moves(self.geometry, boards)] = 0
        window = _WEAK if weak else EXACT
        self._narrow(boards, bounds, window, by_move, stop or Stop(), progress)
        return np.where(
            _is_open(bounds, window), np.int16(UNSOLVED), bounds[..., LOWER].clip(*window)
        )

    def _narrow(
        self,
        boards: Boards,
        bounds: Scores,
        window: Window,
        by_move: bool,
        stop: Stop,
        progress: Progress | None = None,
    ) -> int:
        """Gives each thread boards of its own while there are enough, then makes them a team."""

        def report(taken: int) -> None:
            if progress:
                progress(max(0, min(taken, len(boards)) - self.threads), len(boards))

        alone = self.threads > 1 and len(boards) == 1 and window != WITHOUT_SEARCH
        apart = Stop(_SECONDS_ALONE if alone else None, stop)
        threads = 1 if window == WITHOUT_SEARCH else min(self.threads, max(1, len(boards)))
        nodes = self._run(boards, bounds, window, by_move, apart, threads, report=report)

        # More than one round only if a teammate's last write hid the result.
        while (left := _is_open(bounds, window).any(axis=1)).any() and not stop.is_set():
            rest = bounds[left]
            together = Stop(parent=stop)
            nodes += self._run(boards[left], rest, window, by_move, together, self.threads, True)
            bounds[left] = rest
        if progress and not stop.is_set():
            progress(len(boards), len(boards))
        return nodes

    def _run(
        self,
        boards: Boards,
        bounds: Scores,
        window: Window,
        by_move: bool,
        stop: Stop,
        threads: int,
        as_team: bool = False,
        report: Callable[[int], None] = lambda _: None,
    ) -> int:
        """Runs the kernel on each thread until one of them runs out of boards. Counts the nodes."""
        shared_cursor = np.zeros(1, np.int64)
        with self._storage.workers(threads, stop, as_team=as_team) as workers:

            def work(thread: int) -> None:
                cursor = np.zeros(1, np.int64) if as_team else shared_cursor
                record = workers[thread][0]
                narrow_boards(self._layout, record, boards, bounds, window, by_move, cursor)
                stop.set()

            run_workers(work, threads, stop, lambda: report(int(shared_cursor[0])))
            nodes = sum(int(worker["nodes"][0]) for worker in workers)
        with self._lock:
            self.nodes += nodes
        return nodes


def _is_open(bounds: Scores, window: Window) -> NDArray[np.bool_]:
    """Where the bounds leave more than one score within the window."""
    clipped = bounds.clip(*window)
    return clipped[..., LOWER] < clipped[..., UPPER]
