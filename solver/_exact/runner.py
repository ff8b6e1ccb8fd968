"""Running the search kernel on threads: each on boards of its own, or all as one team."""

import math
import threading
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from cnsolve._exact.layout import Layout
from cnsolve._exact.root import Window, narrow_boards
from cnsolve._exact.storage import Storage
from cnsolve._exact.worker import Worker
from cnsolve._game.rules import Boards
from cnsolve._game.scores import LOWER, UPPER, Mask, Scores
from cnsolve._jit.records import Int64s
from cnsolve._support.progress import Progress, unreported
from cnsolve._support.stopping import NO_LIMIT, Limit, Stop
from cnsolve._support.threads import TICK_SECONDS, run_workers

_SHORTEST_TICK = 0.0005
_LONGEST_RUN = 64
_FEWEST_RUNS = 32
"""For each thread, so that the threads finish at about the same time."""
_QUICK_NODES = 10_000
"""About a millisecond's work, which is too little to hold up Ctrl-C or a deadline."""


class Task(NamedTuple):
    """The arguments of `narrow_boards`, and the limit on each board."""

    boards: Boards
    bounds: Scores
    window: Window
    by_move: bool = False
    each_board: Limit = NO_LIMIT
    parent: Scores | None = None
    """The bounds of the position that is being proven, if the boards come after it."""
    run: int = 1
    """How many boards a thread takes at a time."""

    def unsolved(self) -> Mask:
        """The boards with bounds that leave more than one score within the window."""
        clipped = self.bounds.clip(*self.window)
        return np.asarray((clipped[..., LOWER] < clipped[..., UPPER]).any(axis=1))


class Runner:
    """Its methods tighten a task's bounds in place, and return the nodes that they took."""

    def __init__(self, layout: Layout, storage: Storage, threads: int) -> None:
        self.nodes = 0
        self.running: dict[int, tuple[Task, list[Worker]]] = {}
        self._layout, self._storage, self._threads = layout, storage, threads
        self._lock = threading.Lock()

    def narrow(self, task: Task, stop: Stop, progress: Progress = unreported) -> int:
        total, limit = len(task.boards), task.each_board
        if total == 1 and limit.nodes is None:
            stop = Stop(limit.time, stop)
            nodes = self.try_quickly(task) + self._as_team(task, stop, progress)
        elif limit.nodes is None and limit.time is None:
            # Neighbours are often plies of one game, whose proofs should meet in one near table.
            run = max(1, min(_LONGEST_RUN, total // (self._threads * _FEWEST_RUNS)))
            nodes = self._apart(task._replace(run=run), stop, progress, until_one_is_idle=True)
            nodes += self._as_team(task, stop, progress)
        else:  # A board that passed from one thread to a team would start its budget afresh.
            nodes = self._apart(task, stop, progress, until_one_is_idle=False)
        progress(total, total)
        return nodes

    def try_quickly(self, task: Task, nodes: int = _QUICK_NODES) -> int:
        """Gives each board a few nodes on this thread, since starting another would take longer."""
        cursor = np.zeros(1, np.int64)
        spent = self._storage.try_quickly(lambda each: self._call(task, each, cursor), nodes)
        return self.counted(spent)

    def on_one_thread(self, task: Task, stop: Stop) -> int:
        return self._run(task, stop, [np.zeros(1, np.int64)], lambda _: None)

    def counted(self, nodes: int) -> int:
        with self._lock:
            self.nodes += nodes
        return nodes

    def _apart(self, task: Task, stop: Stop, progress: Progress, until_one_is_idle: bool) -> int:
        """Each thread takes the next run of boards in turn."""
        total = len(task.boards)
        cursors = [np.zeros(1, np.int64)] * min(self._threads, max(1, total))

        def report(workers: list[Worker]) -> None:
            progress(sum(int(each.boards) for each in workers), total)

        return self._run(task, stop, cursors, report, first_stops_all=until_one_is_idle)

    def _as_team(self, task: Task, stop: Stop, progress: Progress) -> int:
        """All threads go through all the unsolved boards."""
        total, nodes = len(task.boards), 0

        def report(_: list[Worker]) -> None:
            progress(total - int(rest.unsolved().sum()), total)

        # More than one round only if a teammate's last write hid the result.
        while (left := task.unsolved()).any() and not stop.is_set():
            rest = task._replace(boards=task.boards[left], bounds=task.bounds[left])
            cursors = [np.zeros(1, np.int64) for _ in range(self._threads)]
            nodes += self._run(rest, stop, cursors, report, first_stops_all=True)
            task.bounds[left] = rest.bounds
        return nodes

    def _run(
        self,
        task: Task,
        stop: Stop,
        cursors: list[Int64s],
        report: Callable[[list[Worker]], None],
        first_stops_all: bool = False,
    ) -> int:
        """Starts a thread for each cursor. Threads that do not share their cursor are a team."""
        stop, limit, as_team = Stop(parent=stop), task.each_board, cursors[0] is not cursors[-1]
        # The kernel's clock moves once a tick, so a short budget needs short ticks.
        tick = min(TICK_SECONDS, max(_SHORTEST_TICK, (limit.time or math.inf) / 50))
        with self._storage.workers(len(cursors), stop, limit, task.run, as_team=as_team) as workers:

            def work(thread: int) -> int:
                nodes = self._call(task, workers[thread], cursors[thread])
                if first_stops_all:
                    stop.set()
                return nodes

            on_tick = partial(report, workers)
            self.running[id(workers)] = task, workers
            try:
                return self.counted(sum(run_workers(work, len(cursors), stop, on_tick, tick)))
            finally:
                del self.running[id(workers)]

    def _call(self, task: Task, worker: Worker, cursor: Int64s) -> int:
        boards, bounds, window, by_move, *_ = task
        boxed = np.asarray(worker)
        return narrow_boards(self._layout, boxed, boards, bounds, window, by_move, cursor)
