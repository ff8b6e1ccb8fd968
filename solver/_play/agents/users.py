"""The user's own agents: loading one named `python:MODULE:NAME`, and checking what it answers."""

import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from numbers import Integral
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from cnsolve._game.position import Position
from cnsolve._play.agents.protocol import Agent, BaseAgent
from cnsolve._support.errors import AgentError, IllegalMoveError, OptionError
from cnsolve._support.stopping import Limit


@dataclass
class CheckedAgent(BaseAgent):
    """Turns whatever goes wrong in a user's agent into an AgentError."""

    agent: Agent

    def _choose(self, position: Position, limit: Limit) -> int:
        try:
            column: object = self.agent.choose(position)
        except (Exception, SystemExit) as error:
            raise AgentError(str(position), f"it raised {_described(error)}") from error
        if not isinstance(column, Integral) or isinstance(column, bool):
            reason = f"it returned a {type(column).__name__}, not a column"
        elif int(column) not in position.legal_moves:
            reason = f"it returned {column}, but could play only {list(position.legal_moves)}"
        else:
            return int(column)
        raise IllegalMoveError(str(position), reason)


def users_code(module: str, name: str) -> Any:
    """Imports the function, object or class that the name stands for."""
    with _loading(module, name):
        return getattr(_imported(module), name)


def users_agent(module: str, name: str, seed: int | None) -> Agent:
    """A class is called to make the agent, with `seed` if it takes that."""
    found = users_code(module, name)
    if isinstance(found, type):
        with _loading(module, name):
            found = found(seed=seed) if "seed" in inspect.signature(found).parameters else found()
    if isinstance(found, Agent):
        return found
    if callable(found):
        return SimpleNamespace(choose=found)
    raise OptionError(f"python:{module}:{name} is not a function, and has no method choose")


@contextmanager
def _loading(module: str, name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise OptionError(f"cannot load python:{module}:{name}: {_described(error)}") from error


def _described(error: BaseException) -> str:
    """In one line, even for an error whose own `__str__` fails."""
    message = str(traceback.TracebackException.from_exception(error))
    return " ".join(f"{type(error).__name__}: {message}".split()).removesuffix(":")[:300]


def _imported(module: str) -> Any:
    """A module that is installed or in the current folder, or the path of a .py file."""
    path = Path(module).expanduser().resolve(strict=True) if module.endswith(".py") else None
    folder = str(path.parent if path else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    imported = import_module(path.stem if path else module)
    if path and Path(imported.__file__ or "").resolve() != path:
        raise ImportError(f"another module is called {path.stem}; rename the file")
    return imported
