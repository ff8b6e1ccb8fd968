"""The user's own agent, named as `python:MODULE:NAME`."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from cnsolve._game.position import Position
from cnsolve._play.agents.protocol import Agent
from cnsolve._support.errors import OptionError


@dataclass
class _FunctionAgent:
    function: Callable[[Position], int]

    def choose(self, position: Position) -> int:
        return self.function(position)


def users_agent(module: str, name: str, seed: int | None) -> Agent:
    """An agent, a function of a position, or a class of either, given `seed` if it takes it."""
    try:
        found = getattr(_imported(module), name)
        if isinstance(found, type):
            found = found(seed=seed) if "seed" in inspect.signature(found).parameters else found()
    except (Exception, SystemExit) as error:
        raise OptionError(f"cannot load python:{module}:{name}: {described(error)}") from error
    if isinstance(found, Agent):
        return found
    if callable(found):
        return _FunctionAgent(found)
    raise OptionError(f"python:{module}:{name} is not a function, and has no method choose")


def described(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:300]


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
