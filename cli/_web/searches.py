"""The server's searches, and the bounds on what they may use."""

import asyncio
import functools
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from time import perf_counter

from cnsolve._game.geometry import Geometry
from cnsolve._game.position import Position
from cnsolve._play.agents.names import AgentSpec, build_agent
from cnsolve._play.agents.searching import SearchingAgent
from cnsolve._solver import Solver
from cnsolve._support.errors import OptionError
from cnsolve._support.limits import (
    MAX_REQUEST_SECONDS,
    MAX_SERVED_GEOMETRIES,
    MAX_SERVED_SEARCHES,
    MIN_MEMORY,
)
from cnsolve._support.resources import memory_budget, thread_count
from cnsolve._support.threads import Stop
from cnsolve.cli._web.answers import analysis_answer


@dataclass
class _HeldSolver:
    solver: Solver
    prepared_for: set[Hashable] = field(default_factory=set)


class Searches:
    """Runs searches a few at a time; the rest wait, and leave the queue if they are cancelled.

    A compile cannot be stopped, so compiles have a queue of their own, and never fill the other.
    """

    def __init__(self, *, threads: int | None, memory: str | None, book: bool) -> None:
        threads = thread_count(threads)
        memory_each = max(MIN_MEMORY, memory_budget(memory) // MAX_SERVED_GEOMETRIES)

        @functools.lru_cache(MAX_SERVED_GEOMETRIES)
        def held(geometry: Geometry) -> _HeldSolver:
            return _HeldSolver(Solver(geometry, threads=threads, memory=memory_each, book=book))

        self._held = held
        self._compiling = ThreadPoolExecutor(1)
        self._searching = ThreadPoolExecutor(MAX_SERVED_SEARCHES)

    async def analyse(self, position: Position, seconds: float, stop: Stop) -> object:
        held = self._held(position.geometry)
        await self._prepare(held, "analysis", Solver.prepare)
        search = self._searching.submit(held.solver._analyse, position, stop, time=seconds)
        return analysis_answer(await asyncio.wrap_future(search))

    async def move(
        self, position: Position, spec: AgentSpec, seed: int | None, stop: Stop
    ) -> object:
        held = self._held(position.geometry)
        agent = build_agent(spec, seed=seed, solver=held.solver)
        if isinstance(agent, SearchingAgent):
            await self._prepare(
                held, (spec.kind, dict(spec.options).get("heuristic")), agent.prepare
            )

        def choose() -> object:
            started, limit = perf_counter(), Stop(MAX_REQUEST_SECONDS, stop)
            column = build_agent(spec, seed=seed, solver=held.solver, stop=limit).choose(position)
            if spec.time is None and limit.is_set():  # A hurried move would not be this agent's.
                raise OptionError(
                    f"{spec.kind} needs more than the server's {MAX_REQUEST_SECONDS} seconds "
                    "for this move; try best"
                )
            return {"column": column, "seconds": perf_counter() - started}

        return await asyncio.wrap_future(self._searching.submit(choose))

    async def _prepare(
        self, held: _HeldSolver, purpose: Hashable, prepare: Callable[[Solver], None]
    ) -> None:
        if purpose not in held.prepared_for:
            await asyncio.wrap_future(self._compiling.submit(prepare, held.solver))
            held.prepared_for.add(purpose)
