"""The user's own agents: loading one named `python:MODULE:NAME`, and checking what it answers."""

import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from cnsolve._game.position import Position
from cnsolve._play.agents.protocol import Agent, BaseAgent
from cnsolve._support.errors import AgentError, IllegalMoveError, OptionError
from cnsolve._support.limits import as_index
from cnsolve._support.stopping import Limit


@dataclass
class CheckedAgent(BaseAgent):
    """Turns whatever goes wrong in a user's agent into an AgentError."""

    agent: Agent

    def _choose(self, position: Position, limit: Limit) -> int:
        try:
            answer: object = self.agent.choose(position)
            column = as_index(answer)
        except (Exception, SystemExit) as error:
            raise AgentError(str(position), f"it raised {_described(error)}") from error
        if column is None or isinstance(answer, bool):
            reason = f"it returned a {type(answer).__name__}, not a column"
        elif column not in position.legal_moves:
            reason = f"it returned {column}, but could play only {list(position.legal_moves)}"
        else:
            return column
        raise IllegalMoveError(str(position), reason)


def users_code(module: str, name: str) -> Any:
    """Imports the function, object or class that the name stands for."""
    with _loading(f"python:{module}:{name}"):
        return getattr(_imported(module), name)


def users_agent(code: Any, name: str, seed: int | None) -> Agent:
    """A class is called to make the agent, with `seed` if it takes that."""
    if isinstance(code, type):
        with _loading(name):
            code = code(seed=seed) if "seed" in inspect.signature(code).parameters else code()
    if isinstance(code, Agent):
        return code
    if callable(code):
        return SimpleNamespace(choose=code)
    raise OptionError(f"{name} is not a function, and has no method choose")


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise OptionError(f"cannot load {name}: {_described(error)}") from error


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
