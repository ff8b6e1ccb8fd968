"""The built-in heuristics, by name."""

from cnsolve._heuristics.heuristic import Evaluation, Heuristic, Weights
from cnsolve._heuristics.parity import PARITY
from cnsolve._heuristics.rays import RAYS
from cnsolve._heuristics.runs import RUNS
from cnsolve._heuristics.threats import THREATS
from cnsolve._heuristics.windows import WINDOWS
from cnsolve._support.errors import OptionError

HEURISTICS = {each.name: each for each in (PARITY, RAYS, RUNS, THREATS, WINDOWS)}
DEFAULT_HEURISTIC = WINDOWS
STRONGEST_HEURISTIC = PARITY


def heuristic_named(name: object) -> Heuristic:
    if isinstance(name, str) and name.strip().lower() in HEURISTICS:
        return HEURISTICS[name.strip().lower()]
    raise OptionError(f"unknown heuristic {name!r}; the heuristics are {', '.join(HEURISTICS)}")


def chosen_heuristic(
    choice: str | Evaluation | None, default: Heuristic = DEFAULT_HEURISTIC
) -> Heuristic:
    """The heuristic that a user's argument asks for: a name, their own function, or None."""
    if callable(choice):
        return Heuristic(getattr(choice, "__name__", str(choice)), _no_weights, choice)
    return default if choice is None else heuristic_named(choice)


def _no_weights(_: object) -> Weights:
    return Weights()
