"""What every heuristic is: a name, and either a network or weights for windows and threats."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import closer_of
from cnsolve._heuristics.calibration import curves_of, expected_outcomes
from cnsolve._heuristics.network import Network
from cnsolve._heuristics.window_codes import CODES, Holdings, all_holdings
from cnsolve._jit.records import Floats
from cnsolve._support.limits import MAX_CONNECT, MIN_CONNECT

Worth = NDArray[np.int64]

Evaluation = Callable[[Any, int], float]
"""A user's `evaluate(board, player)`."""


class ThreatRule(IntEnum):
    """How threats count. `_depth/weighted.py` applies the rules."""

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
    """The worth of windows that one player holds. Its two flags say whether that player is the
    one being evaluated, and whether they would place the board's last disc."""
    centre_disc: int = 0
    threat_rule: ThreatRule = ThreatRule.IGNORED
    threats: tuple[int, ...] = ()

    def window_table(self, geometry: Geometry) -> NDArray[np.int16]:
        """The worth of each window code from the view of either player, as `(2, CODES)`."""
        worth, held = np.zeros((2, CODES), np.int16), all_holdings(geometry.connect)
        if self.window:
            for holder in (1, 2):
                codes, is_closer = held.codes(holder), holder == closer_of(geometry.cells)
                worth[holder - 1, codes] = self.window(held, True, is_closer)
                worth[2 - holder, codes] = -self.window(held, False, is_closer)
        return worth

    def numbers(self, geometry: Geometry) -> NDArray[np.int64]:
        others = [self.centre_disc, self.threat_rule, *self.threats]
        return np.append(self.window_table(geometry), others)


@dataclass(frozen=True)
class Heuristic:
    name: str
    weights: Callable[[Geometry], Weights | Network]
    function: Evaluation | None = None
    """The user's own evaluation, which is called in place of adding up the weights."""
    line_lengths: range = range(MIN_CONNECT, MAX_CONNECT + 1)
    """Those that it can evaluate."""
    is_calibrated: bool = False
    """Whether calibration.py can turn its values into expected outcomes."""

    def guesses(
        self, geometry: Geometry, values: Floats, empty_cells: ArrayLike, depth: int
    ) -> Floats:
        """The expected outcomes that a search's values suggest; NaN without a calibration."""
        if not self.is_calibrated:
            return np.full_like(values, np.nan)
        return expected_outcomes(self.name, geometry, values, empty_cells, depth)

    def digest(self, geometry: Geometry, with_calibration: bool = False) -> str:
        """A checksum of the weights. If it changes between releases, so may the estimates."""
        digest = hashlib.sha256(self.weights(geometry).numbers(geometry).astype("<i4").tobytes())
        if with_calibration:
            digest.update(curves_of(self.name, geometry).astype("<f4").tobytes())
        return digest.hexdigest()[:16]
