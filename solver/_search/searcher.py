"""The two engines behind one interface. Everything that searches Connect-N comes through here."""

import os
import threading
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, partial, reduce
from time import perf_counter
from typing import TYPE_CHECKING

from cnsolve._books.book_file import choose_book
from cnsolve._depth.results import MoveValues
from cnsolve._game.geometry import Geometry, require_exact_engine
from cnsolve._game.position import Position
from cnsolve._game.rules import Boards
from cnsolve._game.scores import Mask, Scores, plies_to_end
from cnsolve._heuristics.catalogue import strongest_heuristic
from cnsolve._heuristics.heuristic import Heuristic
from cnsolve._reasons import Story
from cnsolve._search.batch import Batch
from cnsolve._search.policy import Goal, needs_estimate, proof_share
from cnsolve._search.result import SearchResult
from cnsolve._support.progress import Progress
from cnsolve._support.stopping import Limit
from cnsolve._support.threads import start_thread

if TYPE_CHECKING:
    from cnsolve._depth.engine import DepthEngine
    from cnsolve._exact.engine import ExactEngine

_NODES_OF_A_GLANCE = 100_000
_REMEMBERED_POSITIONS = 2048


class Searcher:
    """Takes valid positions and checked options. It makes each engine when that is first needed."""

    def __init__(
        self, geometry: Geometry, threads: int, memory: int, book: bool | str | os.PathLike[str]
    ) -> None:
        self.geometry, self._threads = geometry, threads
        self._settings, self._book = (geometry, threads, memory), book
        self._lock = threading.Lock()
        self._exact_engine: ExactEngine | None = None
        self._depth_engine: DepthEngine | None = None
        new_result = partial(SearchResult, heuristic=strongest_heuristic(geometry))
        self.remembered = lru_cache(_REMEMBERED_POSITIONS)(new_result)
        """A position's result, kept so that a second review of a game repeats no work."""

    @property
    def nodes(self) -> int:
        exact, depth = self._exact_engine, self._depth_engine
        return (exact.nodes + exact.running_nodes if exact else 0) + (depth.nodes if depth else 0)

    @property
    def bounds_so_far(self) -> tuple[int, int] | None:
        return self._exact_engine.bounds_so_far if self._exact_engine else None

    def prepare(self, limit: Limit, goal: Goal, heuristic: Heuristic) -> None:
        """Compiles or loads all that such a search could need, in any position."""
        if goal.allows_estimates:
            self._depth.prepare(heuristic)
        if not goal.allows_estimates or (self.geometry.fits_exact_engine and not limit.depth):
            self._exact.prepare()

    def search(
        self, position: Position, limit: Limit, goal: Goal, heuristic: Heuristic
    ) -> SearchResult:
        return self.improve(SearchResult(position, heuristic), limit, goal)

    def improve(self, result: SearchResult, limit: Limit, goal: Goal) -> SearchResult:
        """Proves what it can about one position within the limit, and estimates the rest."""
        position, heuristic = result.position, result.heuristic
        if position.is_over:
            return result
        if limit.cancel and limit.time is None:  # Or cancelling would be followed by a compile.
            self.prepare(limit, goal, heuristic)

        if share := proof_share(position, limit, goal):
            self._exact.prepare()
            started = perf_counter()
            proof = self._exact.prove(
                position,
                limit.share(share),
                move_scores=goal in (Goal.ANALYSIS, Goal.PROVEN_MOVE_SCORES),
                best_line=goal is Goal.ANALYSIS,
            )
            result.add_proof(proof, seconds := perf_counter() - started)
            if not needs_estimate(result, goal):
                return result
            limit = limit.after(seconds, proof.nodes)
            if goal is Goal.ANALYSIS and limit.is_cancelled:
                limit = Limit(nodes=_NODES_OF_A_GLANCE)

        self._depth.prepare(heuristic)
        started, best_only = perf_counter(), goal is Goal.STRONGEST_MOVES
        columns = result.contenders if best_only else position.legal_moves
        estimate = self._depth.search(position, limit, heuristic, columns, best_only)
        result.add_estimate(estimate, perf_counter() - started)
        return result

    def explain(self, result: SearchResult, columns: Iterable[int], limit: Limit) -> None:
        """Finds the reasons of those columns that are solved, the shortest games first."""
        started, nodes = perf_counter(), self.nodes
        scores = {each: low for each, (low, high) in result.moves.items() if low == high}
        wanted = (scores.keys() & columns) - result.reasons.keys()
        for column in sorted(wanted, key=lambda each: -abs(scores[each])):
            line, plies = [column], int(plies_to_end(scores[column], result.empty_cells))
            while not (end := reduce(Position.play, line, result.position)).is_over:
                left = limit.after(perf_counter() - started, self.nodes - nodes)
                if not (moves := self._best_play(end, plies - len(line), left, result.heuristic)):
                    break
                line += moves
            else:
                result.reasons[column] = Story(result.position, line).reason()

    def _best_play(
        self, position: Position, plies: int, limit: Limit, heuristic: Heuristic
    ) -> tuple[int, ...]:
        """The first moves, proven, of a game that best play ends in so many plies."""
        if proof_share(position, limit, Goal.ANALYSIS):
            return self._exact.prove(position, limit, move_scores=False, best_line=True).line
        to_the_end = replace(limit, depth=plies)
        estimate = self._depth.search(position, to_the_end, heuristic, position.legal_moves, True)
        return estimate.line[:1] if estimate.finished else ()

    def score(self, position: Position, weak: bool) -> int:
        return self._exact.score(position.board, weak)

    def bound_boards(
        self, boards: Boards, limit: Limit, by_move: bool, weak: bool, progress: Progress | None
    ) -> Scores:
        """Proven bounds for each board, or for each of its moves. The limit is for each board."""
        return self._exact.bounds(boards, limit, by_move=by_move, weak=weak, progress=progress)

    def best_moves(self, boards: Boards) -> Mask:
        return self._exact.best_moves(boards)

    def value_boards(
        self, boards: Boards, limit: Limit, heuristic: Heuristic, progress: Progress
    ) -> MoveValues:
        """The limit has a depth, and may have nodes for each board's proofs."""
        prover = self._exact if limit.nodes and self.geometry.fits_exact_engine else None
        if prover:
            prover.prepare()
        self._depth.prepare(heuristic)
        batch = Batch(self.geometry, boards, limit, heuristic)
        return batch.search(self._depth, prover, self._threads, progress)

    def evaluate(self, position: Position, heuristic: Heuristic, viewer: int) -> float:
        return self._depth.evaluate(position, heuristic, viewer)

    @property
    def _exact(self) -> "ExactEngine":
        with self._lock:
            if self._exact_engine is None:
                require_exact_engine(self.geometry)
                # The book is read and checked while numba loads.
                book = start_thread(partial(choose_book, self.geometry), self._book, 0)
                from cnsolve._exact.engine import ExactEngine

                self._exact_engine = ExactEngine(*self._settings, book.result())
            return self._exact_engine

    @property
    def _depth(self) -> "DepthEngine":
        with self._lock:
            if self._depth_engine is None:
                from cnsolve._depth.engine import DepthEngine

                self._depth_engine = DepthEngine(*self._settings)
            return self._depth_engine
