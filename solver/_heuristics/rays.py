"""`rays`: how much room and support each disc has, looking outwards in eight directions."""

from cnsolve._heuristics.heuristic import Heuristic, Weights, Worth
from cnsolve._heuristics.window_codes import Holdings


def _window(held: Holdings, own: bool, is_closer: bool) -> Worth:
    # A ray is the rest of a window, seen from a disc at its end.
    return (held.first + held.last) * (held.missing + 2 * (held.discs - 1))


RAYS = Heuristic("rays", lambda _: Weights(_window))
