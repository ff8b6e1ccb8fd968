"""The heuristics, as what each window, centre disc and threat is worth."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cnsolve._heuristics.parity import FOR_LONG_LINES, FOR_SHORT_LINES
from cnsolve._heuristics.window_codes import CODES, Holdings, Kind, all_holdings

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
    window: Callable[[Holdings, bool, bool], Worth] | None = None
    """Given whether the holder is the viewer, and whether they would place the last disc."""
    centre_disc: int = 0
    threat_rule: ThreatRule = ThreatRule.IGNORED
    threats: tuple[int, ...] = ()


def weights_of(heuristic: str | None, connect: int) -> Weights:
    """Without a heuristic, nothing is worth anything."""
    if heuristic == "parity":
        return parity(*(FOR_SHORT_LINES if connect <= 4 else FOR_LONG_LINES))
    return _CLASSICS[heuristic] if heuristic else Weights()


def window_worth(weights: Weights, connect: int, cells: int) -> NDArray[np.int16]:
    """Each code's worth from the view of either player, as `(2, CODES)`."""
    worth, held = np.zeros((2, CODES), np.int16), all_holdings(connect)
    if weights.window:
        for holder in (1, 2):
            codes, is_closer = held.codes(holder), holder % 2 == cells % 2
            worth[holder - 1, codes] = weights.window(held, True, is_closer)
            worth[2 - holder, codes] = -weights.window(held, False, is_closer)
    return worth


def parity(windows: ArrayLike, threats: Sequence[int]) -> Weights:
    """`windows` is laid out as in parity_weights.py, and `threats` is in the order of Threat."""
    table = np.array(windows)

    def window(held: Holdings, own: bool, is_closer: bool) -> Worth:
        missing = held.missing.clip(1, table.shape[1])
        odd_gaps = np.minimum(held.odd_gaps * missing // held.missing.clip(1), missing)
        upright, flat = held.kind == Kind.UPRIGHT, held.kind == Kind.FLAT
        shape = np.select([upright, flat], [0, 1 + (odd_gaps > 0)], 3 + odd_gaps)
        worth: Worth = table[int(is_closer), missing - 1, shape]
        return worth

    return Weights(window, threat_rule=ThreatRule.BY_PARITY, threats=tuple(threats))


def _rays(held: Holdings, own: bool, is_closer: bool) -> Worth:
    # A ray is the rest of a window, seen from a disc at its end.
    return (held.first + held.last) * (held.missing + 2 * (held.discs - 1))


def _runs(held: Holdings, own: bool, is_closer: bool) -> Worth:
    factor: Worth = np.select([held.missing == 0, held.missing == 1], [1000, 100], 1)
    return held.first * held.discs * factor


def _windows(held: Holdings, own: bool, is_closer: bool) -> Worth:
    return np.select([held.missing <= 1, held.missing == 2], [100, 10] if own else [120, 12], 1)


_CLASSICS = {
    "rays": Weights(_rays),
    "runs": Weights(_runs),
    "threats": Weights(threat_rule=ThreatRule.BY_DROPS),
    "windows": Weights(_windows, centre_disc=6),
}
