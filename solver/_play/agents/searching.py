"""The agents that search. They differ only in their goal, their limit and their heuristic."""

import functools
import math
from dataclasses import dataclass, replace
from random import Random

from cnsolve._game.geometry import Geometry
from cnsolve._game.position import Position, checked_position
from cnsolve._heuristics.catalogue import chosen_heuristic
from cnsolve._play.agents.protocol import BaseAgent
from cnsolve._search.policy import Goal
from cnsolve._solver import Solver, searcher_of
from cnsolve._support.stopping import Limit


@functools.lru_cache(maxsize=4)
def _shared_solver(geometry: Geometry) -> Solver:
    return Solver(geometry)


@dataclass
class SearchingAgent(BaseAgent):
    """`minimax` has a depth, `best` has a time, and `perfect` has neither."""

    random: Random
    solver: Solver | None
    """Without one, it plays on any geometry, with a solver that all such agents share."""
    depth: int | None = None
    time: float | None = None
    heuristic: str | None = None
    """By default, the strongest for the board."""
    temperature: float = 0
    """Above 0, each column is played in proportion to `exp(score / temperature)`."""

    @property
    def _goal(self) -> Goal:
        if self.depth or self.time:
            return Goal.STRONGEST_MOVES
        return Goal.PROVEN_MOVE_SCORES if self.temperature else Goal.PROVEN_BEST_MOVES

    def prepare(self) -> None:
        if self.solver:
            heuristic = chosen_heuristic(self.heuristic, self.solver.geometry, has_depth=False)
            searcher_of(self.solver).prepare(Limit(depth=self.depth), self._goal, heuristic)

    def _choose(self, position: Position, limit: Limit) -> int:
        solver = self.solver or _shared_solver(position.geometry)
        times = [time for time in (self.time, limit.time) if time is not None]
        result = searcher_of(solver).search(
            checked_position(position, solver.geometry),
            replace(limit, depth=self.depth, time=min(times, default=None)),
            self._goal,
            chosen_heuristic(self.heuristic, solver.geometry, has_depth=False),
        )
        if not self.temperature or not result.complete:
            return self.random.choice(result.best_moves)
        regrets = [result.upper - score for score, _ in result.moves.values()]
        weights = [math.exp(-regret / self.temperature) for regret in regrets]
        return self.random.choices(list(result.moves), weights)[0]
