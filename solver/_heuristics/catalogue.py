"""Choosing an engine and a heuristic. With no kernels here, options are checked at once."""

from collections.abc import Callable
from typing import Any

from cnsolve._support.errors import OptionError

Evaluation = Callable[[Any, int], float]
"""A user's `evaluate(board, player)`."""

Heuristic = str | Evaluation

HEURISTIC_NAMES = ("parity", "rays", "runs", "threats", "windows")
DEFAULT_HEURISTIC = "windows"
STRONGEST_HEURISTIC = "parity"


def heuristic_name(name: object) -> str:
    if isinstance(name, str) and name.strip().lower() in HEURISTIC_NAMES:
        return name.strip().lower()
    raise OptionError(
        f"unknown heuristic {name!r}; the heuristics are {', '.join(HEURISTIC_NAMES)}"
    )


def checked_heuristic(heuristic: Heuristic | None, default: str = DEFAULT_HEURISTIC) -> Heuristic:
    if heuristic is None:
        return default
    return heuristic if callable(heuristic) else heuristic_name(heuristic)


def check_engine_choice(*, weak: bool, depth: int | None, heuristic: str | None) -> None:
    """For work that one engine does alone: `depth` chooses which, and each has its own options."""
    if depth is None and heuristic is not None:
        raise OptionError("--heuristic needs --depth")
    if depth is not None and weak:
        raise OptionError("give --weak or --depth, not both")
