"""Runs the depth-limited search on one position or a batch, under a deadline or to a depth."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from cnsolve._depth.grid import Grid, key_words
from cnsolve._depth.kernels import KERNELS, Kernels, SearchBoards
from cnsolve._depth.results import Estimate
from cnsolve._depth.state import Search, best_line, new_search
from cnsolve._depth.users import users_board_searcher
from cnsolve._game.geometry import Geometry
from cnsolve._game.position import Position
from cnsolve._game.rules import Boards
from cnsolve._game.scores import Mask
from cnsolve._heuristics.heuristic import Heuristic
from cnsolve._jit.records import Floats
from cnsolve._support.limits import MAX_DEPTH, MAX_NODES
from cnsolve._support.stopping import Limit, Stop
from cnsolve._support.threads import run_workers

_BRIEF_TREE = 1_000_000
"""A search of up to this many leaves, before pruning, is over too soon to be worth a thread."""


class _Workspace(NamedTuple):
    search: Search
    grid: Grid


class DepthEngine:
    """Thread-safe: each search borrows a workspace of its own."""

    def __init__(self, geometry: Geometry, threads: int, memory: int) -> None:
        self._geometry = geometry
        self._memory_per_thread = memory // threads
        self._idle: defaultdict[object, list[_Workspace]] = defaultdict(list)
        self._prepared: dict[Heuristic, SearchBoards] = {}
        self._searches: list[Search] = []
        self._lock = threading.Lock()

    @property
    def nodes(self) -> int:
        """The positions searched so far, by the searches under way too."""
        return sum(int(search.nodes) for search in self._searches)

    def prepare(self, heuristic: Heuristic) -> SearchBoards:
        """Compiles or loads the kernel now, so that no time limit has to pay for it."""
        if heuristic not in self._prepared:

            def search_nothing(_: int) -> SearchBoards:
                function, built_in = heuristic.function, self._kernels(heuristic).search_boards
                kernel = users_board_searcher(function) if function else built_in
                boards, columns = np.zeros((0, 0), np.int8), np.zeros((0, 0), bool)
                with self._workspace(heuristic) as workspace:
                    kernel(*workspace, Stop().signals, boards, columns, 1, False, np.zeros((0, 0)))
                return kernel

            [self._prepared[heuristic]] = run_workers(search_nothing, 1, Stop())
        return self._prepared[heuristic]

    def search(
        self,
        position: Position,
        limit: Limit,
        heuristic: Heuristic,
        columns: Sequence[int],
        best_only: bool,
    ) -> Estimate:
        """Searches these legal columns of an unfinished position within the limit.

        With `best_only`, only the best columns get their true values, which is much quicker.
        """
        kernel, width = self.prepare(heuristic), self._geometry.width
        depth, stop = limit.depth or MAX_DEPTH, Stop(limit.time, limit.cancel)
        wanted = np.zeros((1, width), bool)
        wanted[0, list(columns)] = True

        def work(_: int) -> Estimate:
            board, values = position.board[np.newaxis], np.empty((1, width))
            with self._workspace(heuristic, limit.nodes) as (search, grid):
                nodes_before = search.nodes
                kernel(search, grid, stop.signals, board, wanted, depth, best_only, values)
                line = tuple(cell % width for cell in best_line(search))
                finished, nodes = bool(search.finished), int(search.nodes - nodes_before)
                return Estimate(values[0], line, int(search.depth), finished, nodes, best_only)

        if not heuristic.function and width**depth <= _BRIEF_TREE:
            return work(0)
        return run_workers(work, 1, stop)[0]

    def move_values(
        self, boards: Boards, columns: Mask, depth: int, heuristic: Heuristic, stop: Stop
    ) -> Floats:
        """Searches these legal columns on this thread. Whatever it did not finish is NaN."""
        kernel, values = self.prepare(heuristic), np.full(columns.shape, np.nan)
        with self._workspace(heuristic) as workspace:
            kernel(*workspace, stop.signals, boards, columns, depth, False, values)
        if stop.is_set():  # The last board that it began may be unfinished.
            values[np.flatnonzero(~np.isnan(values).all(axis=1))[-1:]] = np.nan
        return values

    def evaluate(self, position: Position, heuristic: Heuristic, viewer: int) -> float:
        with self._workspace(heuristic) as (_, grid):
            return self._kernels(heuristic).evaluate_board(grid, position.board, viewer)

    def _kernels(self, heuristic: Heuristic) -> Kernels:
        return KERNELS[type(heuristic.weights(self._geometry))]

    @contextmanager
    def _workspace(self, heuristic: Heuristic, nodes: int | None = None) -> Iterator[_Workspace]:
        with self._lock:
            idle = self._idle[heuristic.weights]
            workspace = idle.pop() if idle else None
        if workspace is None:
            search = new_search(key_words(self._geometry), self._memory_per_thread)
            weights = heuristic.weights(self._geometry)
            grid = self._kernels(heuristic).new_grid(self._geometry, weights)
            workspace = _Workspace(search, grid)
            self._searches.append(search)
        allowed = MAX_NODES if nodes is None else nodes
        workspace.search.most_nodes = workspace.search.nodes + allowed
        try:
            yield workspace
        finally:
            idle.append(workspace)
