"""Labelling a group of boards. The same code runs here and on a cluster's workers."""

import os
import threading
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry, require_exact_engine
from cnsolve._game.rules import Boards
from cnsolve._game.scores import LOWER, UPPER
from cnsolve._heuristics.catalogue import (
    DEFAULT_HEURISTIC,
    heuristic_for,
    heuristic_named,
    strongest_heuristic,
)
from cnsolve._search.policy import check_engine_choice
from cnsolve._solver import Solver
from cnsolve._support.limits import MAX_DEPTH, whole_number
from cnsolve._support.progress import Progress, notices
from cnsolve.data._storage.provenance import DIGEST
from cnsolve.data._storage.schema import Columns, LabelKind


class Answers(NamedTuple):
    columns: Columns
    solved: NDArray[np.bool_]
    """The rows of `columns` that count: all of them, unless the search was cancelled."""


@dataclass(frozen=True)
class Labeller:
    """The options that decide the labels. A board's labels depend on these and on nothing else."""

    geometry: Geometry
    weak: bool = False
    depth: int | None = None
    heuristic: str | None = None
    by_move: bool = True
    """False for a book, which needs only each position's own exact score."""

    def __post_init__(self) -> None:
        check_engine_choice(weak=self.weak, depth=self.depth, heuristic=self.heuristic)
        if self.depth is not None:
            object.__setattr__(self, "depth", whole_number("`depth`", self.depth, 1, MAX_DEPTH))
            name = DEFAULT_HEURISTIC.name if self.heuristic is None else self.heuristic
            if self.heuristic is None:
                notices.info(
                    'estimating with the heuristic %s; `heuristic="%s"` is much stronger',
                    *(name, strongest_heuristic(self.geometry).name),
                )
            object.__setattr__(self, "heuristic", heuristic_for(name, self.geometry).name)
        else:
            require_exact_engine(self.geometry)

    @property
    def kind(self) -> LabelKind:
        return "depth" if self.depth else "weak" if self.weak else "exact"

    @property
    def options(self) -> dict[str, Any]:
        options = {"depth": self.depth, "heuristic": self.heuristic}
        if self.heuristic is not None:
            options[DIGEST] = heuristic_named(self.heuristic).digest(self.geometry)
        return options

    def prepare(self, solver: Solver) -> None:
        """Compiles or loads the engine, so that the first group is timed without that."""
        self.answers(solver, np.zeros((0, self.geometry.cells), np.int8))

    def answers(
        self,
        solver: Solver,
        boards: Boards,
        progress: Progress | None = None,
        cancel: threading.Event | None = None,
    ) -> Answers:
        if self.depth is None:
            solve = solver.move_bound_boards if self.by_move else solver.bound_boards
            bounds = solve(boards, weak=self.weak, progress=progress, cancel=cancel)
            lower, upper = bounds[..., LOWER], bounds[..., UPPER]
            if not self.by_move:
                return Answers({"score": lower.copy()}, lower == upper)
            name = "move_outcomes" if self.weak else "move_scores"
            return Answers({name: lower.copy()}, np.asarray((lower == upper).all(axis=1)))
        found = solver.move_value_boards(
            boards, depth=self.depth, heuristic=self.heuristic, progress=progress, cancel=cancel
        )
        columns: Columns = {
            "move_values": found.move_values.astype(np.float32),
            "value": found.value.astype(np.float32),
            "proven": found.proven,
        }
        return Answers(columns, ~np.isnan(found.value))


@dataclass(frozen=True)
class Resources:
    """What labelling may use. None of it changes a label."""

    threads: int | None = None
    memory: int | str | None = None
    book: bool | str | os.PathLike[str] = True
    scheduler: str | None = None

    def solver(self, geometry: Geometry) -> Solver:
        return Solver(geometry, threads=self.threads, memory=self.memory, book=self.book)
