"""The agents that search."""

import functools
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random

from cnsolve._exact.proof import Goal
from cnsolve._game.geometry import Geometry
from cnsolve._game.position import Position
from cnsolve._heuristics.catalogue import STRONGEST_HEURISTIC
from cnsolve._play.agents.protocol import playable_columns
from cnsolve._search.result import Findings
from cnsolve._solver import Solver
from cnsolve._support.limits import MAX_DEPTH
from cnsolve._support.threads import Stop

_QUICKLY_SOLVABLE_CELLS = 48
"""With more empty cells than this, `best` does not spend a move's time on trying for a proof."""
_PROOF_SHARE = 0.6


@functools.lru_cache(maxsize=4)
def _shared_solver(geometry: Geometry) -> Solver:
    return Solver(geometry)


@dataclass
class SearchingAgent(ABC):
    random: Random
    solver: Solver | None
    stop: Stop | None

    def choose(self, position: Position) -> int:
        solver = self.solver or _shared_solver(position.geometry)
        playable_columns(solver._position(position))
        return self._choose(solver, position)

    @abstractmethod
    def prepare(self, solver: Solver) -> None:
        """Compiles or loads all that a game could need."""

    @abstractmethod
    def _choose(self, solver: Solver, position: Position) -> int: ...


@dataclass
class MinimaxAgent(SearchingAgent):
    depth: int
    heuristic: str

    def prepare(self, solver: Solver) -> None:
        solver._depth.prepare(self.heuristic)

    def _choose(self, solver: Solver, position: Position) -> int:
        stop = Stop(parent=self.stop)
        found = solver._depth.search(position, self.depth, self.heuristic, stop, best_only=True)
        return self.random.choice(found.best_moves)


@dataclass
class PerfectAgent(SearchingAgent):
    temperature: float
    """Each column is played in proportion to `exp(score / temperature)`."""

    def prepare(self, solver: Solver) -> None:
        solver._exact.prepare()

    def _choose(self, solver: Solver, position: Position) -> int:
        goal = Goal.MOVE_SCORES if self.temperature else Goal.BEST_MOVES
        findings = Findings(position)
        findings.add_proof(solver._exact.prove(position, Stop(parent=self.stop), goal))
        if not self.temperature or not findings.complete:
            return self.random.choice(findings.contenders)
        regrets = [findings.upper - score for score, _ in findings.moves.values()]
        weights = [math.exp(-regret / self.temperature) for regret in regrets]
        return self.random.choices(list(findings.moves), weights)[0]


@dataclass
class BestAgent(SearchingAgent):
    time: float

    def prepare(self, solver: Solver) -> None:
        solver.prepare()

    def _choose(self, solver: Solver, position: Position) -> int:
        findings = Findings(position)
        within_reach = findings.empty_cells <= _QUICKLY_SOLVABLE_CELLS
        try_proof = within_reach and position.geometry.fits_exact_engine
        solver._depth.prepare(STRONGEST_HEURISTIC)
        if try_proof:
            solver._exact.prepare()

        stop = Stop(self.time, self.stop)
        if try_proof:
            turn = Stop(_PROOF_SHARE * stop.seconds_left(), stop)
            findings.add_proof(solver._exact.prove(position, turn, Goal.BEST_MOVES))
            if findings.surest > 0:
                return self.random.choice(findings.contenders)

        # Among moves that draw or lose alike, the heuristic finds those that are hardest to meet.
        found = solver._depth.search(
            position,
            MAX_DEPTH,
            STRONGEST_HEURISTIC,
            stop,
            columns=findings.contenders,
            best_only=True,
        )
        return self.random.choice(found.best_moves)
