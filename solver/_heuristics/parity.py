"""`parity`: windows and threats, weighed by who would get their rows as the board fills up.

The weights are hundredths of the log odds of winning, as printed by benchmarks/fit_parity.py. Each
set has the weights of windows, and then those of threats in the order of `Threat`. Windows have one
block for the opener and one for the closer (see `_depth/zugzwang.py`). A block has a row for 1,
2, 3, and 4 or more discs missing. Its columns are: upright; flat in an even row; flat in an odd
row; and diagonal, with 0, 1, 2, 3 or 4 of its gaps in odd rows.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from cnsolve._heuristics.heuristic import Heuristic, ThreatRule, Weights, Worth
from cnsolve._heuristics.window_codes import Holdings, Kind

FOR_SHORT_LINES = (
    [
        [
            [14, 17, 13, 11, -4, 0, 0, 0],
            [13, 18, 34, 10, 21, 26, 0, 0],
            [3, 3, 12, 0, 5, 14, 0, 0],
            [0, 0, 0, 0, 0, 0, 0, 0],
        ],
        [
            [1, 17, 15, -4, 14, 0, 0, 0],
            [19, 29, 29, 12, 20, 11, 0, 0],
            [0, 1, 18, 0, 6, 11, 0, 0],
            [0, 0, 0, 0, 0, 0, 0, 0],
        ],
    ],
    [100, 39, 17, 53, 50, 151, 77],
)
FOR_LONG_LINES = (
    [
        [
            [10, 3, 26, 13, 2, 0, 0, 0],
            [0, 11, 59, 13, 27, 74, 0, 0],
            [-1, 6, 21, 15, 14, 21, 22, 0],
            [-1, 7, 11, 0, 3, 3, 8, 0],
        ],
        [
            [2, 35, -4, 12, 13, 0, 0, 0],
            [0, 60, 8, 44, 26, 34, 0, 0],
            [3, 22, 11, 3, 20, 14, 39, 0],
            [5, 8, 8, 0, 12, 2, 9, 0],
        ],
    ],
    [54, 77, 10, 21, 94, 255, 70],
)


def parity_weights(windows: ArrayLike, threats: Sequence[int]) -> Weights:
    table = np.array(windows)

    def window(held: Holdings, own: bool, is_closer: bool) -> Worth:
        missing = held.missing.clip(1, table.shape[1])
        odd_gaps = np.minimum(held.odd_gaps * missing // held.missing.clip(1), missing)
        upright, flat = held.kind == Kind.UPRIGHT, held.kind == Kind.FLAT
        shape = np.select([upright, flat], [0, 1 + (odd_gaps > 0)], 3 + odd_gaps)
        worth: Worth = table[int(is_closer), missing - 1, shape]
        return worth

    return Weights(window, threat_rule=ThreatRule.BY_PARITY, threats=tuple(threats))


PARITY = Heuristic(
    "parity",
    lambda geometry: parity_weights(*FOR_SHORT_LINES if geometry.connect <= 4 else FOR_LONG_LINES),
    is_calibrated=True,
)
