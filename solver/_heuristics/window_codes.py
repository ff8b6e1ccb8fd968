"""Windows: the sets of `connect` cells in a row, in which a line can be made.

A window's contents are packed into one integer, its *code*. Playing a disc adds a constant, its
*mark*. Most heuristics are sums over windows, so a move updates them by looking up a few codes.

    bits    18-17   16-12          11          10           9-5               4-0
            kind    empty cells    last cell   first cell   second player's   first player's
                    in odd rows    is taken    is taken     discs             discs

Rows are odd or even by how many rows lie above them, so the top row is even.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._jit.decorators import inline

_COUNT_BITS = 5
BOTH_COUNTS = (1 << 2 * _COUNT_BITS) - 1
_FIRST, _LAST, _ODD_GAP, _KIND = 1 << 10, 1 << 11, 1 << 12, 1 << 17


class Kind(IntEnum):
    FLAT = 0
    DIAGONAL = 1
    UPRIGHT = 2


CODES = len(Kind) * _KIND


class Window(NamedTuple):
    cells: range
    """From the left if the window is horizontal, and otherwise from the bottom."""
    kind: Kind
    board_width: int

    @property
    def empty_code(self) -> int:
        return self.kind * _KIND + sum(map(self._odd_gap, self.cells))

    def mark(self, cell: int, player: int) -> int:
        ends = _FIRST * (cell == self.cells[0]) + _LAST * (cell == self.cells[-1])
        return counted(1, player) + ends - self._odd_gap(cell)

    def _odd_gap(self, cell: int) -> int:
        return _ODD_GAP * (cell // self.board_width % 2)


class Holdings(NamedTuple):
    """Every state of a window that holds discs of only one player, as parallel arrays."""

    discs: NDArray[np.int64]
    missing: NDArray[np.int64]
    first: NDArray[np.int64]
    last: NDArray[np.int64]
    odd_gaps: NDArray[np.int64]
    kind: NDArray[np.int64]

    def codes(self, player: int) -> NDArray[np.int64]:
        ends = self.first * _FIRST + self.last * _LAST
        return self.discs * counted(1, player) + ends + self.odd_gaps * _ODD_GAP + self.kind * _KIND


@inline
def counted(discs: int, player: int) -> int:
    """The part of a code that counts this many discs of a player."""
    return discs << (player - 1) * _COUNT_BITS


def all_windows(geometry: Geometry) -> list[Window]:
    width, reach = geometry.width, geometry.connect - 1
    windows = []
    for row, column in np.ndindex(geometry.height, width):
        for up, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            if row - up * reach >= 0 and 0 <= column + right * reach < width:
                kind = Kind.FLAT if not up else Kind.DIAGONAL if right else Kind.UPRIGHT
                first, step = row * width + column, right - up * width
                windows.append(Window(range(first, first + step * (reach + 1), step), kind, width))
    return windows


def all_holdings(connect: int) -> Holdings:
    missing, *rest = np.indices((connect, 2, 2, connect, len(Kind))).reshape(5, -1)
    return Holdings(connect - missing, missing, *rest)
