"""Labelling groups of rows so that neither a hard row nor Ctrl-C costs the rows already solved."""

import threading
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter
from typing import NamedTuple, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.rules import Boards
from cnsolve._solver import Solver
from cnsolve._support.stopping import Stop
from cnsolve._support.threads import run_workers
from cnsolve.data._labelling.labeller import Answers, Labeller


class Group(NamedTuple):
    """Rows that are labelled and saved together. Neighbours share much of their search."""

    rows: NDArray[np.int64]
    boards: Boards
    patience: float
    """If no row is finished in this many seconds, the group comes back as far as it got."""
    begins_hard: bool = False
    """Whether it has come back once already, so that its first row is known to be slow."""


class Outcome(NamedTuple):
    answers: Answers
    seconds: float
    stalled: bool


class Work(Protocol):
    """What a runner takes its groups from, and gives their outcomes to."""

    def take(self) -> Group | None:
        """The next group. After None, an outcome may still bring back more."""

    def keep(self, group: Group, outcome: Outcome) -> None: ...

    def tick(self, under_way: int) -> None:
        """Reports the rows done in groups that have no outcome yet."""


class Runner(Protocol):
    def prepare(self) -> None: ...

    def groups_at_once(self) -> int:
        """How many groups it holds, including those that wait their turn."""

    def solving_at_once(self) -> int: ...

    def run(self, work: Work) -> None: ...


class LocalRunner:
    """Labels one group after another, each on all threads."""

    def __init__(self, labeller: Labeller, solver: Solver) -> None:
        self._labeller = labeller
        self._solver = solver

    def prepare(self) -> None:
        self._labeller.prepare(self._solver)

    def groups_at_once(self) -> int:
        return 1

    def solving_at_once(self) -> int:
        return 1

    def run(self, work: Work) -> None:
        while group := work.take():
            attempt(self._labeller, self._solver, group, work.tick, work.keep)


def attempt(
    labeller: Labeller,
    solver: Solver,
    group: Group,
    tick: Callable[[int], None],
    keep: Callable[[Group, Outcome], None],
) -> None:
    """Labels a group until it is done or stalls. `keep` gets the outcome even after Ctrl-C."""
    stop, stalled = Stop(), False
    found: list[Answers] = []
    done, started = 0, perf_counter()
    advanced = started

    def note(finished: int, _: int) -> None:
        nonlocal done, advanced
        if finished > done and not stop.is_set():
            done, advanced = finished, perf_counter()

    def solve(_: int) -> None:
        found.append(labeller.answers(solver, group.boards, note, cast(threading.Event, stop)))

    def watch() -> None:
        nonlocal stalled
        tick(done)
        if perf_counter() - advanced >= group.patience and (done or not group.begins_hard):
            stalled = True
            stop.set()

    try:
        # On this thread, Ctrl-C would keep the solver from returning what it has.
        run_workers(solve, 1, stop, watch)
    except BaseException:
        if found:
            with suppress(OSError):
                keep(group, Outcome(found[0], perf_counter() - started, False))
        raise
    keep(group, Outcome(found[0], perf_counter() - started, stalled))
