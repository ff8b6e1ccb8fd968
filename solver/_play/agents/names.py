"""Agents' names, such as `minimax:depth=6,heuristic=rays`. Reading a name imports nothing."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any

from cnsolve._heuristics.catalogue import heuristic_named
from cnsolve._play.agents.protocol import Agent, AnyAgent, BaseAgent
from cnsolve._play.agents.searching import SearchingAgent
from cnsolve._play.agents.simple import RandomAgent, RulesAgent
from cnsolve._play.agents.users import CheckedAgent, users_agent, users_code
from cnsolve._solver import Solver
from cnsolve._support.errors import OptionError
from cnsolve._support.limits import (
    MAX_DEPTH,
    MAX_LINE_CHARACTERS,
    positive_seconds,
    real_number,
    whole_number,
)

_USERS_KIND = "python"
_SIMPLE_AGENTS: dict[str, Callable[[Random], BaseAgent]] = {
    "random": RandomAgent,
    "rules": RulesAgent,
}

_DEFAULTS: dict[str, dict[str, Any]] = {
    "random": {},
    "rules": {},
    "minimax": {"depth": 4, "heuristic": "windows"},  # A fixed baseline, so not the strongest.
    "perfect": {"temperature": 0.0},
    "best": {"time": 1.0},
}

_READERS: dict[str, Callable[[str], object]] = {
    "depth": lambda text: whole_number("depth", _number(text), 1, MAX_DEPTH),
    "heuristic": lambda text: heuristic_named(text).name,
    "temperature": lambda text: real_number("temperature", _number(text)),
    "time": lambda text: positive_seconds("time", _number(text)),
}


@dataclass(frozen=True)
class AgentSpec:
    kind: str
    options: dict[str, Any]
    """All of the kind's options, defaults included."""
    code: object = None
    """The user's function or object itself, if that was given and not its name."""

    @property
    def time(self) -> float | None:
        """The seconds it takes for a move; None unless its moves depend on the clock."""
        return self.options.get("time")

    @property
    def is_users_code(self) -> bool:
        return self.kind == _USERS_KIND

    @property
    def searches(self) -> bool:
        return not self.is_users_code and self.kind not in _SIMPLE_AGENTS

    def build(self, seed: int | None, solver: Solver | None = None) -> BaseAgent:
        """The agent itself. If it searches, it shares this solver's table and threads."""
        seed = None if seed is None else whole_number("`seed`", seed, 0)
        if self.is_users_code:
            return users_agent(self._users_code(), str(self), seed)
        if self.searches:
            return SearchingAgent(Random(seed), solver, **self.options)
        return _SIMPLE_AGENTS[self.kind](Random(seed))

    def prepare(self, solver: Solver) -> None:
        """Imports the user's code, or compiles what the built-in agent needs."""
        if self.is_users_code:
            self._users_code()
        else:
            self.build(0, solver).prepare()

    def _users_code(self) -> object:
        return users_code(**self.options) if self.code is None else self.code

    def __str__(self) -> str:
        """The name in full, the same however it was written."""
        if self.code is not None:
            return str(getattr(self.code, "__name__", type(self.code).__name__))
        if self.is_users_code:
            return ":".join([self.kind, *self.options.values()])
        options = ",".join(f"{option}={value}" for option, value in self.options.items())
        return f"{self.kind}:{options}" if options else self.kind


def make_agent(name: str, *, seed: int | None = None) -> Agent:
    """The agent of a name such as `rules` or `minimax:depth=6`. It plays on any geometry."""
    agent = parse_agent(name).build(seed)
    return agent.agent if isinstance(agent, CheckedAgent) else agent


def agent_spec(agent: AnyAgent) -> AgentSpec:
    if isinstance(agent, str):
        return parse_agent(agent)
    if not isinstance(agent, Agent) and not callable(agent):
        raise OptionError(f"an agent is a name, a function or an object with choose, not {agent!r}")
    return AgentSpec(_USERS_KIND, {}, agent)


def parse_agent(name: str) -> AgentSpec:
    if not isinstance(name, str) or len(name) > MAX_LINE_CHARACTERS:
        raise OptionError(f"an agent's name is text of at most {MAX_LINE_CHARACTERS:,} characters")
    kind, _, rest = name.partition(":")
    kind = kind.strip().lower()
    if kind == _USERS_KIND:
        module, _, attribute = (part.strip() for part in rest.rpartition(":"))
        if not module or not attribute.isidentifier():
            raise OptionError(f"your own agent is named python:MODULE:NAME, not {name!r}")
        return AgentSpec(kind, {"module": module, "name": attribute})
    if kind not in _DEFAULTS:
        raise OptionError(
            f"unknown agent {kind!r}; the agents are {', '.join(_DEFAULTS)} and python:MODULE:NAME"
        )
    return AgentSpec(kind, _DEFAULTS[kind] | _given_options(kind, rest))


def _given_options(kind: str, text: str) -> dict[str, object]:
    given: dict[str, object] = {}
    for setting in filter(str.strip, text.split(",")):
        option, _, value = (part.strip().lower() for part in setting.partition("="))
        if option not in _DEFAULTS[kind]:
            valid = ",".join(f"{each}={default}" for each, default in _DEFAULTS[kind].items())
            hint = f"its options are, by default, {kind}:{valid}" if valid else "it has none"
            raise OptionError(f"{kind} has no option {option!r}; {hint}")
        if option in given:
            raise OptionError(f"{kind} is given the option {option} twice")
        given[option] = _READERS[option](value)
    return given


def _number(text: str) -> object:
    """The number that the text spells; or else the text, for the check that follows to refuse."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text
