"""Valuing a batch of boards on all threads: proofs within a budget, and estimates for the rest."""

import itertools
import math
from typing import TYPE_CHECKING

import numpy as np

from cnsolve._depth.results import MoveValues
from cnsolve._depth.values import expected_within, reported, score_bounds, values_of
from cnsolve._game.boards import legal_moves, plies
from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import Boards
from cnsolve._game.scores import LOWER, UNPLAYABLE, UPPER, Scores, win_scores
from cnsolve._game.validation import verdicts
from cnsolve._heuristics.heuristic import Heuristic
from cnsolve._jit.records import Floats
from cnsolve._support.progress import Progress
from cnsolve._support.stopping import Limit, Stop
from cnsolve._support.threads import run_workers

if TYPE_CHECKING:
    from cnsolve._depth.engine import DepthEngine
    from cnsolve._exact.engine import ExactEngine

_LARGEST_CHUNK = 256


class Batch:
    """What is known of each move of some boards. A board's results do not depend on the others."""

    def __init__(
        self, geometry: Geometry, boards: Boards, limit: Limit, heuristic: Heuristic
    ) -> None:
        self._geometry, self._boards, self._heuristic = geometry, boards, heuristic
        self._limit, self._depth = limit, limit.depth or 0
        self._legal = legal_moves(boards, geometry)
        self._empty_cells = (geometry.cells - plies(boards))[:, np.newaxis]
        self._values = np.full(self._legal.shape, np.nan)
        self._proofs: Scores | None = None

    def search(
        self, engine: "DepthEngine", prover: "ExactEngine | None", threads: int, progress: Progress
    ) -> MoveValues:
        """With a prover, only the moves whose score it leaves open are estimated."""
        boards, total = self._boards, len(self._boards)
        nodes, stop = self._limit.nodes or 0, Stop(None, self._limit.cancel)
        size = min(_LARGEST_CHUNK, math.ceil(total / (16 * threads))) or 1
        starts, done = itertools.count(0, size), [0] * threads
        if prover:
            self._proofs = score_bounds(self._values, 0, self._empty_cells)

        def values_in(part: slice) -> Floats:
            wanted = self._legal[part]
            if prover and self._proofs is not None:
                bounds = self._proofs[part] = prover.lone_move_bounds(
                    boards[part], wanted, nodes, stop
                )
                wanted = bounds[..., LOWER] < bounds[..., UPPER]
            return engine.move_values(boards[part], wanted, self._depth, self._heuristic, stop)

        def work(worker: int) -> None:
            while (start := next(starts)) < total and not stop.is_set():
                part = slice(start, start + size)
                self._values[part] = values_in(part)
                done[worker] += len(boards[part])

        run_workers(work, min(threads, total), stop, lambda: progress(sum(done), total))
        return self._results()

    def _results(self) -> MoveValues:
        legal, empty_cells, values = self._legal, self._empty_cells, self._values
        bounds = score_bounds(values, self._depth, empty_cells)
        if self._proofs is not None:
            bounds = self._proofs.clip(bounds[..., [LOWER]], bounds[..., [UPPER]])
            values = np.where(legal, _solved_or(values, bounds, empty_cells), np.nan)
        bounds[~legal] = UNPLAYABLE
        guesses = self._heuristic.guesses(self._geometry, values, empty_cells, self._depth)
        move_expected = np.where(legal, expected_within(guesses, bounds), np.nan)

        own, best = bounds.max(axis=1), np.where(legal, values, -np.inf).max(axis=1)
        is_over, is_unfinished = ~legal.any(axis=1), np.isnan(best)
        has_line = verdicts(self._geometry, self._boards[is_over]) != 0
        own[is_over] = -win_scores(empty_cells[is_over], 0) * has_line[:, np.newaxis]
        best = np.where(is_unfinished, np.nan, _solved_or(best, own, empty_cells[:, 0]))
        return MoveValues(
            value=reported(best),
            move_values=reported(values),
            proven=(own[:, LOWER] == own[:, UPPER]) & ~is_unfinished,
            expected=expected_within(np.where(legal, move_expected, -1).max(axis=1), own),
            move_expected=move_expected,
            move_bounds=bounds,
        )


def _solved_or(values: Floats, bounds: Scores, empty_cells: Scores) -> Floats:
    """The values, but where the bounds meet, that of the proven result."""
    lower, upper = bounds[..., LOWER], bounds[..., UPPER]
    return np.where(lower == upper, values_of(lower, empty_cells), values)
