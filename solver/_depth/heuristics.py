"""The heuristics, as what each window, centre disc and threat is worth."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cnsolve._depth.windows import CODES, Holdings, holdings

Worth = NDArray[np.int64]


class ThreatRule(IntEnum):
    IGNORED = 0
    BY_DROPS = 1
    BY_PARITY = 2


class Threat(IntEnum):
    """What `ThreatRule.BY_PARITY` weighs."""

    STACKED = 0
    OPENERS_ODD = 1
    OPENERS_EVEN = 2
    CLOSERS_ODD = 3
    CLOSERS_EVEN = 4
    OPENERS_ENDGAME = 5
    CLOSERS_ENDGAME = 6


class Weights(NamedTuple):
    window: Callable[[Holdings, int, bool, bool], Worth] | None = None
    """Given the line length, whether the holder is the viewer, and whether they fill the board."""
    centre_disc: int = 0
    threat_rule: ThreatRule = ThreatRule.IGNORED
    threats: tuple[int, ...] = ()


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


def parity_weights(windows: ArrayLike, threats: Sequence[int]) -> Weights:
    """`windows` is indexed by the holder (opener or closer), the discs missing and the Kind."""
    table = np.array(windows)

    def window(held: Holdings, connect: int, own: bool, moves_last: bool) -> Worth:
        missing = np.clip(connect - held.discs, 1, table.shape[1])
        worth: Worth = table[int(moves_last), missing - 1, held.kind]
        return worth * (held.discs > 0)

    return Weights(window, threat_rule=ThreatRule.BY_PARITY, threats=tuple(threats))


# Hundredths of the log odds of winning, as fitted by benchmarks/fit_parity.py.
_PARITY_WINDOWS = [
    [[5, 10, 11, 2], [9, 40, 18, 16], [1, 18, 8, 7], [1, 5, 5, -1]],
    [[10, 9, 12, 12], [32, 15, 19, 7], [15, 5, 7, 3], [4, 3, 5, 0]],
]
_PARITY_THREATS = [132, 43, 30, 35, 51, 150, 102]

HEURISTICS = {
    "parity": parity_weights(_PARITY_WINDOWS, _PARITY_THREATS),
    "rays": Weights(_rays),
    "runs": Weights(_runs),
    "threats": Weights(threat_rule=ThreatRule.BY_DROPS),
    "windows": Weights(_windows, centre_disc=6),
}
