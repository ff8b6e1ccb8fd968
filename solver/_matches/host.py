"""A process in which agents think. It answers the calls that arrive on its stdin.

A process can be ended when an agent hangs, takes nothing else down when an agent crashes, and
lets agents written in Python use every core.
"""

import os
import pickle
import random
import sys
import threading
from contextlib import suppress
from numbers import Integral
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import psutil

from cnsolve._agents.names import AgentSpec, build_agent
from cnsolve._agents.protocol import Agent
from cnsolve._agents.searching import SearchingAgent
from cnsolve._agents.users import described
from cnsolve._errors import CnsolveError
from cnsolve._game.position import Position
from cnsolve._solver import Solver


class Answer(NamedTuple):
    column: int | None
    seconds: float
    fault: str | None = None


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
        try:
            column = self._agents[side].choose(position)
        except (Exception, SystemExit) as error:
            return Answer(None, perf_counter() - started, f"it raised {described(error)}")
        seconds = perf_counter() - started
        if not isinstance(column, Integral) or isinstance(column, bool):
            return Answer(None, seconds, f"it returned a {type(column).__name__}, not a column")
        return Answer(int(column), seconds)


def serve() -> None:
    # The pipes move aside, so that whatever an agent reads or prints cannot disturb them.
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    threading.Thread(
        target=_end_with_referee, args=[psutil.Process().parent()], daemon=True
    ).start()
    host = Host()
    with suppress(EOFError, BrokenPipeError), replies:
        while True:
            method, arguments = pickle.load(calls)
            try:
                reply = getattr(host, method)(*arguments)
            except CnsolveError as error:
                reply = error
            pickle.dump(reply, replies)
            replies.flush()


def _end_with_referee(referee: psutil.Process) -> None:
    """A referee that is killed cannot end its hosts, and a search may run for days."""
    referee.wait()
    os._exit(0)
