"""The solver that programs use: one object in front of both engines."""

import math
import os
import threading
from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from cnsolve._analysis import Analysis
from cnsolve._depth.results import MoveValues
from cnsolve._exact.proof import Goal
from cnsolve._game.boards import checked_boards
from cnsolve._game.geometry import STANDARD, Geometry
from cnsolve._game.position import Position
from cnsolve._game.scores import Scores
from cnsolve._heuristics.catalogue import (
    DEFAULT_HEURISTIC,
    STRONGEST_HEURISTIC,
    Heuristic,
    checked_heuristic,
    heuristic_name,
)
from cnsolve._search.result import Findings
from cnsolve._support.errors import OptionError, PositionError
from cnsolve._support.limits import MAX_DEPTH, time_limit, whole_number
from cnsolve._support.progress import Progress
from cnsolve._support.resources import memory_budget, thread_count
from cnsolve._support.threads import Stop

if TYPE_CHECKING:
    from cnsolve._depth.engine import DepthEngine
    from cnsolve._exact.engine import ExactEngine

_SOLVABLE_CELLS = 64
"""With more empty cells than this, a proof is unlikely unless the game is about to end."""
_PROOF_SHARE, _LONG_SHOT_SHARE = 0.85, 0.25


class Solver:
    """Solves positions of one geometry. It keeps its table between calls, and threads may share it.

    `memory` caps the table, in bytes or as text such as `512MB`. `book` is the path of an opening
    book, True for the deepest one installed, or False for none.
    """

    def __init__(
        self,
        geometry: Geometry = STANDARD,
        *,
        threads: int | None = None,
        memory: int | str | None = None,
        book: bool | str | os.PathLike[str] = True,
    ) -> None:
        if not isinstance(geometry, Geometry):
            raise OptionError(
                f"a solver takes a Geometry, such as Geometry(7, 6), not {geometry!r}"
            )
        if not isinstance(book, bool | str | os.PathLike):
            raise OptionError(f"book must be True, False or a path, not {book!r}")
        self._geometry = geometry
        self._threads = thread_count(threads)
        self._memory = memory_budget(memory)
        self._book = book
        self._lock = threading.Lock()
        self._exact_engine: ExactEngine | None = None
        self._depth_engine: DepthEngine | None = None

    @property
    def geometry(self) -> Geometry:
        """Fixed, since the engines and their tables are made for it."""
        return self._geometry

    @property
    def nodes(self) -> int:
        """The positions searched so far, by both engines."""
        return sum(engine.nodes for engine in (self._exact_engine, self._depth_engine) if engine)

    def prepare(self) -> None:
        """Compiles or loads both engines, and the checks of positions, ahead of their first use."""
        Position.from_board(Position.from_moves([], self.geometry).board, self.geometry)
        self._depth.prepare(STRONGEST_HEURISTIC)
        if self.geometry.fits_exact_engine:
            self._exact.prepare()

    def score(self, position: Position | str, *, weak: bool = False) -> int:
        """The exact score for the player to move; with `weak`, only its sign."""
        return int(self.score_boards([self._position(position).board], weak=weak)[0])

    def move_scores(self, position: Position | str, *, weak: bool = False) -> Scores:
        """The exact score of playing each column, or UNPLAYABLE."""
        return np.asarray(self.move_score_boards([self._position(position).board], weak=weak)[0])

    def score_boards(
        self, boards: ArrayLike, *, weak: bool = False, progress: Progress | None = None
    ) -> Scores:
        """`score` for each board of an `(n, cells)` array."""
        checked = checked_boards(self.geometry, boards)
        return self._exact.scores(checked, weak=weak, progress=progress)

    def move_score_boards(
        self, boards: ArrayLike, *, weak: bool = False, progress: Progress | None = None
    ) -> Scores:
        """`move_scores` for each board of an `(n, cells)` array, as `(n, width)`."""
        checked = checked_boards(self.geometry, boards)
        return self._exact.move_scores(checked, weak=weak, progress=progress)

    def move_value_boards(
        self,
        boards: ArrayLike,
        *,
        depth: int,
        heuristic: Heuristic | None = None,
        progress: Progress | None = None,
    ) -> MoveValues:
        """The depth-limited value of each board of an `(n, cells)` array, and of its columns."""
        depth, heuristic = whole_number("depth", depth, 1, MAX_DEPTH), checked_heuristic(heuristic)
        checked = checked_boards(self.geometry, boards)
        return self._depth.move_values(checked, depth, heuristic, progress)

    def evaluate(
        self,
        position: Position | str,
        *,
        heuristic: str = DEFAULT_HEURISTIC,
        player: int | None = None,
    ) -> float:
        """What a heuristic makes of a position without searching, by default for the mover."""
        position = self._position(position)
        viewer = position.player if player is None else whole_number("player", player, 1, 2)
        return self._depth.evaluate(position, heuristic_name(heuristic), viewer)

    def analyse(
        self,
        position: Position | str,
        *,
        time: float | None = 10,
        depth: int | None = None,
        heuristic: Heuristic | None = None,
    ) -> Analysis:
        """What can be proven in `time` seconds (None or 0: no limit), and an estimate of the rest.

        With `depth`, only the depth-limited engine searches, and no further than that.
        """
        time = time_limit(time)
        return self._analyse(position, Stop(), time=time, depth=depth, heuristic=heuristic)

    def _analyse(
        self,
        position: Position | str,
        stop: Stop,
        *,
        time: float | None,
        depth: int | None = None,
        heuristic: Heuristic | None = None,
        goal: Goal = Goal.LINE,
    ) -> Analysis:
        """The engines take turns, the exact one first. Each is made ready off the clock."""
        position = self._position(position)
        depth = None if depth is None else whole_number("depth", depth, 1, MAX_DEPTH)
        heuristic = checked_heuristic(
            heuristic, DEFAULT_HEURISTIC if depth else STRONGEST_HEURISTIC
        )
        time = math.inf if time is None else time
        findings, seconds, settled = Findings(position), 0.0, position.is_over

        if not settled and not depth and self.geometry.fits_exact_engine:
            self._exact.prepare()
            share = _PROOF_SHARE if findings.empty_cells <= _SOLVABLE_CELLS else _LONG_SHOT_SHARE
            started, turn = perf_counter(), Stop(share * min(time, stop.seconds_left()), stop)
            findings.add_proof(self._exact.prove(position, turn, goal))
            settled = findings.complete or stop.is_set() or not turn.is_set()
            seconds += perf_counter() - started

        if not settled:
            self._depth.prepare(heuristic)
            started, turn = perf_counter(), Stop(time - seconds, stop)
            findings.add_estimate(self._depth.search(position, depth or MAX_DEPTH, heuristic, turn))
            seconds += perf_counter() - started

        return findings.analysis(seconds, heuristic, depth)

    @property
    def _exact(self) -> "ExactEngine":
        if self._exact_engine is None:
            from cnsolve._exact.engine import ExactEngine

            with self._lock:
                self._exact_engine = self._exact_engine or ExactEngine(
                    self.geometry, self._threads, self._memory, self._book
                )
        return self._exact_engine

    @property
    def _depth(self) -> "DepthEngine":
        if self._depth_engine is None:
            from cnsolve._depth.engine import DepthEngine

            with self._lock:
                self._depth_engine = self._depth_engine or DepthEngine(
                    self.geometry, self._threads, self._memory
                )
        return self._depth_engine

    def _position(self, position: Position | str) -> Position:
        if isinstance(position, str):
            return Position.parse(position, self.geometry)
        if not isinstance(position, Position):
            raise PositionError(
                f"a position is a Position or text such as '4453', not {type(position).__name__}"
            )
        if position.geometry != self.geometry:
            raise PositionError(f"the position is {position.geometry}, the solver {self.geometry}")
        return position
