"""`runs`: the discs in each window that starts with one, counted far higher when nearly a line."""

import numpy as np

from cnsolve._heuristics.heuristic import Heuristic, Weights, Worth
from cnsolve._heuristics.window_codes import Holdings


def _window(held: Holdings, own: bool, is_closer: bool) -> Worth:
    factor: Worth = np.select([held.missing == 0, held.missing == 1], [1000, 100], 1)
    return held.first * held.discs * factor


RUNS = Heuristic("runs", lambda _: Weights(_window))
