"""The child process in which a match's agents think, so that those in Python use every core."""

import random
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from cnsolve._game.position import Position
from cnsolve._play.agents.faults import Fault, choice_or_fault
from cnsolve._play.agents.names import AgentSpec, build_agent
from cnsolve._play.agents.protocol import Agent
from cnsolve._play.agents.searching import SearchingAgent
from cnsolve._solver import Solver


class Answer(NamedTuple):
    choice: int | Fault
    seconds: float


def prepare_agents(specs: list[AgentSpec], solver: Solver) -> None:
    """Compiles or loads what the built-in agents need."""
    for spec in specs:
        if not spec.is_users_code:
            agent = build_agent(spec, seed=0, solver=solver)
            if isinstance(agent, SearchingAgent):
                agent.prepare(solver)


class Host:
    _solver: Solver
    _agents: dict[str, Agent]

    def __call__(self, call: tuple[str, tuple[Any, ...]]) -> object:
        method, arguments = call
        return getattr(self, method)(*arguments)

    def set_up(self, specs: list[AgentSpec], solver_options: dict[str, Any]) -> None:
        self._solver, self._agents = Solver(**solver_options), {}
        prepare_agents(specs, self._solver)
        for spec in specs:
            build_agent(spec, seed=0, solver=self._solver)

    def seat(self, side: str, spec: AgentSpec, seed: int) -> None:
        # A user's function has no seed of its own, and most likely draws from one of these.
        random.seed(seed)
        np.random.seed(seed)
        self._agents[side] = build_agent(spec, seed=seed, solver=self._solver)

    def choose(self, side: str, position: Position) -> Answer:
        started = perf_counter()
        choice = choice_or_fault(self._agents[side], position)
        return Answer(choice, perf_counter() - started)
