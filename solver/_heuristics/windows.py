"""`windows`: how nearly complete each window is, with a bonus for discs in the centre."""

import numpy as np

from cnsolve._heuristics.heuristic import Heuristic, Weights, Worth
from cnsolve._heuristics.window_codes import Holdings


def _window(held: Holdings, own: bool, is_closer: bool) -> Worth:
    return np.select([held.missing <= 1, held.missing == 2], [100, 10] if own else [120, 12], 1)


WINDOWS = Heuristic("windows", lambda _: Weights(_window, centre_disc=6))
