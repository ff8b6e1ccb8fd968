"""Labelling a group of boards. The same code runs here and on a cluster's workers."""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from cnsolve._game.geometry import Geometry, require_exact_engine
from cnsolve._game.rules import Boards
from cnsolve._heuristics.catalogue import DEFAULT_HEURISTIC, heuristic_named
from cnsolve._search.policy import check_engine_choice
from cnsolve._solver import Solver
from cnsolve._support.limits import MAX_DEPTH, whole_number
from cnsolve._support.progress import Progress
from cnsolve.data._storage.schema import Columns, LabelKind


@dataclass(frozen=True)
class Labeller:
    """The options that decide the labels. A board's labels depend on these and on nothing else."""

    geometry: Geometry
    weak: bool = False
    depth: int | None = None
    heuristic: str | None = None

    def __post_init__(self) -> None:
        check_engine_choice(weak=self.weak, depth=self.depth, heuristic=self.heuristic)
        if self.depth is not None:
            object.__setattr__(self, "depth", whole_number("`depth`", self.depth, 1, MAX_DEPTH))
            name = DEFAULT_HEURISTIC.name if self.heuristic is None else self.heuristic
            object.__setattr__(self, "heuristic", heuristic_named(name).name)
        else:
            require_exact_engine(self.geometry)

    @property
    def kind(self) -> LabelKind:
        return "depth" if self.depth else "weak" if self.weak else "exact"

    @property
    def options(self) -> dict[str, Any]:
        return {"depth": self.depth, "heuristic": self.heuristic}

    def prepare(self, solver: Solver) -> None:
        """Compiles or loads the engine, so that the first group is timed without that."""
        self.answers(solver, np.zeros((0, self.geometry.cells), np.int8))

    def answers(self, solver: Solver, boards: Boards, progress: Progress | None = None) -> Columns:
        if self.depth is None:
            scores = solver.move_score_boards(boards, weak=self.weak, progress=progress)
            return {"move_outcomes" if self.weak else "move_scores": scores}
        found = solver.move_value_boards(
            boards, depth=self.depth, heuristic=self.heuristic, progress=progress
        )
        return {
            "move_values": found.move_values.astype(np.float32),
            "value": found.value.astype(np.float32),
            "proven": found.proven,
        }


@dataclass(frozen=True)
class Resources:
    """What labelling may use. None of it changes a label."""

    threads: int | None = None
    memory: int | str | None = None
    book: bool | str | os.PathLike[str] = True
    scheduler: str | None = None

    def solver(self, geometry: Geometry) -> Solver:
        return Solver(geometry, threads=self.threads, memory=self.memory, book=self.book)


class Group(NamedTuple):
    """Rows that are labelled and saved together. Neighbours share much of their search."""

    start: int
    boards: Boards


class Labelled(NamedTuple):
    group: Group
    answers: Columns
    seconds: float


class Runner(Protocol):
    def prepare(self) -> None: ...

    def groups_at_once(self) -> int: ...

    def run(self, groups: Iterator[Group], tick: Callable[[int], None]) -> Iterator[Labelled]:
        """Labels the groups in any order. `tick` gets the rows done in unfinished groups."""


class LocalRunner:
    """Labels one group after another, each on all threads."""

    def __init__(self, labeller: Labeller, solver: Solver) -> None:
        self._labeller = labeller
        self._solver = solver

    def prepare(self) -> None:
        self._labeller.prepare(self._solver)

    def groups_at_once(self) -> int:
        return 1

    def run(self, groups: Iterator[Group], tick: Callable[[int], None]) -> Iterator[Labelled]:
        for group in groups:

            def report(done: int, total: int, rows: int = len(group.boards)) -> None:
                tick(rows * done // max(total, 1))

            started = time.perf_counter()
            answers = self._labeller.answers(self._solver, group.boards, report)
            yield Labelled(group, answers, time.perf_counter() - started)
