"""The built-in heuristics, by name."""

from cnsolve._game.geometry import Geometry
from cnsolve._heuristics.classic import RAYS, RUNS, THREATS, WINDOWS
from cnsolve._heuristics.heuristic import Evaluation, Heuristic, Weights
from cnsolve._heuristics.learned import LEARNED
from cnsolve._heuristics.parity import PARITY
from cnsolve._support.errors import OptionError

HEURISTICS = {each.name: each for each in (LEARNED, PARITY, RAYS, RUNS, THREATS, WINDOWS)}


def strongest_heuristic(geometry: Geometry) -> Heuristic:
    """With long lines on the largest boards, games end by zugzwang, which `parity` plays better."""
    is_too_long = geometry.connect > 4 and geometry.cells > 15 * 15
    return LEARNED if geometry.connect in LEARNED.line_lengths and not is_too_long else PARITY


def heuristic_named(name: object) -> Heuristic:
    if isinstance(name, str) and name.strip().lower() in HEURISTICS:
        return HEURISTICS[name.strip().lower()]
    raise OptionError(f"unknown heuristic {name!r}; the heuristics are {', '.join(HEURISTICS)}")


def chosen_heuristic(choice: str | Evaluation | None, geometry: Geometry) -> Heuristic:
    """The heuristic that a user's argument asks for: a name, their own function, or None."""
    if callable(choice):
        return Heuristic(getattr(choice, "__name__", str(choice)), _no_weights, choice)
    return heuristic_for(choice, geometry)


def heuristic_for(name: object, geometry: Geometry) -> Heuristic:
    """The built-in heuristic of that name. None asks for the strongest."""
    heuristic = strongest_heuristic(geometry) if name is None else heuristic_named(name)
    if geometry.connect not in (lengths := heuristic.line_lengths):
        raise OptionError(
            f"the heuristic {heuristic.name} is for lines of {lengths[0]} to {lengths[-1]}, "
            f"not {geometry.connect}; the strongest here is {strongest_heuristic(geometry).name}"
        )
    return heuristic


def _no_weights(_: object) -> Weights:
    return Weights()
