"""The heuristics, as what each window, centre disc and threat is worth."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnsolve._depth.windows import CODES, Holdings, holdings

Worth = NDArray[np.int64]


class ThreatRule(IntEnum):
    IGNORED = 0
    BY_DROPS = 1
    BY_PARITY = 2


class Weights(NamedTuple):
    window: Callable[[Holdings, int, bool, bool], Worth] | None = None
    """Given the line length, whether the holder is the viewer, and whether they fill the board."""
    centre_disc: int = 0
    threat_rule: ThreatRule = ThreatRule.IGNORED


def window_worth(weights: Weights, connect: int, cells: int) -> Worth:
    """Each code's worth from the view of either player, as `(2, CODES)`."""
    worth = np.zeros((2, CODES), np.int64)
    if weights.window:
        for holder in (1, 2):
            held, moves_last = holdings(holder), holder % 2 == cells % 2
            worth[holder - 1] += weights.window(held, connect, True, moves_last)
            worth[2 - holder] -= weights.window(held, connect, False, moves_last)
    return worth


def _rays(held: Holdings, connect: int, own: bool, moves_last: bool) -> Worth:
    # A ray is a window seen from a disc at its end: 1 for each other cell, and 1 more if a disc.
    return (held.first + held.last) * (connect - 1 + held.discs - 1)


def _windows(held: Holdings, connect: int, own: bool, moves_last: bool) -> Worth:
    one_short, two_short = (100, 10) if own else (120, 12)
    missing = connect - held.discs
    return np.select([held.discs == 0, missing <= 1, missing == 2], [0, one_short, two_short], 1)


def _runs(held: Holdings, connect: int, own: bool, moves_last: bool) -> Worth:
    missing = connect - held.discs
    factor: Worth = np.select([missing == 0, missing == 1], [1000, 100], 1)
    return held.first * held.discs * factor


PARITY_WINDOWS = np.array([[24, 20, 20, 8], [8, 6, 6, 3], [2, 2, 2, 1], [1, 1, 1, 0]]) * 4


def _parity(held: Holdings, connect: int, own: bool, moves_last: bool) -> Worth:
    missing = np.clip(connect - held.discs, 1, 4)
    kind = np.where(held.kind < 2, held.kind ^ (not moves_last), held.kind)
    worth: Worth = PARITY_WINDOWS[missing - 1, kind] * (held.discs > 0)
    return worth


HEURISTICS = {
    "parity": Weights(_parity, threat_rule=ThreatRule.BY_PARITY),
    "rays": Weights(_rays),
    "runs": Weights(_runs),
    "threats": Weights(threat_rule=ThreatRule.BY_DROPS),
    "windows": Weights(_windows, centre_disc=6),
}
