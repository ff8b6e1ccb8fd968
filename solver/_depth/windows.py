"""Windows: the sets of `connect` cells in a row, in which a line can be made.

What a window holds is one small code, to which each disc adds a mark. Three of the four classic
heuristics are sums over windows, so a table of each code's worth keeps them up to date.

    bits    15-14   13-12            11-10             9-5                 4-0
            kind    last cell's      first cell's      second player's     first player's
                    player           player            discs               discs
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._jit.decorators import inline

CODES = 1 << 16
DISC_BITS = 5
BOTH_COUNTS = (1 << 2 * DISC_BITS) - 1
_FIRST_SHIFT, _LAST_SHIFT, _KIND_SHIFT = 10, 12, 14


class Kind(IntEnum):
    """Rows are odd or even by how many rows lie above them, so the top row is even."""

    EVEN_ROW = 0
    ODD_ROW = 1
    DIAGONAL = 2
    UPRIGHT = 3


class Window(NamedTuple):
    cells: range
    """From the left of a row, and otherwise from the bottom."""
    kind: Kind

    @property
    def empty_code(self) -> int:
        return self.kind << _KIND_SHIFT

    def mark(self, cell: int, player: int) -> int:
        first, last = cell == self.cells[0], cell == self.cells[-1]
        return counted(1, player) + player * (first << _FIRST_SHIFT | last << _LAST_SHIFT)


class Holdings(NamedTuple):
    """For every code, what one player has in it. All is zero where the other has a disc."""

    discs: NDArray[np.int64]
    first: NDArray[np.int64]
    last: NDArray[np.int64]
    kind: NDArray[np.int64]


@inline
def counted(discs: int, player: int) -> int:
    """The part of a code that counts this many discs of a player."""
    return discs << (player - 1) * DISC_BITS


def all_windows(geometry: Geometry) -> list[Window]:
    width, reach = geometry.width, geometry.connect - 1
    windows = []
    for row, column in np.ndindex(geometry.height, width):
        for up, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            if row - up * reach >= 0 and 0 <= column + right * reach < width:
                kind = Kind(row % 2) if not up else Kind.DIAGONAL if right else Kind.UPRIGHT
                first, step = row * width + column, right - up * width
                windows.append(Window(range(first, first + step * (reach + 1), step), kind))
    return windows


def holdings(player: int) -> Holdings:
    codes = np.arange(CODES)
    discs = codes >> (player - 1) * DISC_BITS & (1 << DISC_BITS) - 1
    alone = codes & BOTH_COUNTS == discs * counted(1, player)
    first, last = (codes >> shift & 3 == player for shift in (_FIRST_SHIFT, _LAST_SHIFT))
    return Holdings(discs * alone, 1 * first * alone, 1 * last * alone, codes >> _KIND_SHIFT)
