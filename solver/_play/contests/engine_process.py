"""The child process in which a contestant searches.

Compiling cannot be interrupted, so it is kept out of the process that must answer on time.
"""

import os
from typing import NamedTuple

from cnsolve._books.book_file import choose_book
from cnsolve._game.geometry import Geometry
from cnsolve._game.position import Position
from cnsolve._game.rules import Board
from cnsolve._play.agents.faults import checked_choice
from cnsolve._play.agents.names import build_agent, parse_agent
from cnsolve._play.agents.protocol import Agent
from cnsolve._play.agents.searching import SearchingAgent
from cnsolve._solver import Solver
from cnsolve._support.limits import whole_number
from cnsolve._support.threads import Stop

STRONGEST = "best:time=3600"
"""The clock stops it long before its own limit does."""


class Setup(NamedTuple):
    geometry: Geometry
    agent: str = STRONGEST
    seed: int | None = None
    threads: int | None = None
    memory: str | None = None
    book: bool | os.PathLike[str] = True

    def solver(self) -> Solver:
        return Solver(self.geometry, threads=self.threads, memory=self.memory, book=self.book)

    def check(self) -> None:
        """Raises what is wrong with the options now, before a game depends on them."""
        parse_agent(self.agent)
        whole_number("seed", self.seed or 0, 0)
        choose_book(self.geometry, self.book)
        self.solver()


class Request(NamedTuple):
    board: Board
    seconds: float


class Engine:
    """Answers a Setup with None once it is ready, and then each Request with a column."""

    _geometry: Geometry
    _agent: Agent

    def __call__(self, message: Setup | Request) -> int | None:
        if isinstance(message, Request):
            return self._choose(message)
        self._set_up(message)
        return None

    def _set_up(self, setup: Setup) -> None:
        self._geometry, solver = setup.geometry, setup.solver()
        self._agent = build_agent(parse_agent(setup.agent), seed=setup.seed, solver=solver)
        if isinstance(self._agent, SearchingAgent):
            self._agent.prepare(solver)
        Position.from_board(Position(setup.geometry).board, setup.geometry)  # Compiles validation.

    def _choose(self, request: Request) -> int:
        if isinstance(self._agent, SearchingAgent):
            self._agent.stop = Stop(request.seconds)
        return checked_choice(self._agent, Position.from_board(request.board, self._geometry))
