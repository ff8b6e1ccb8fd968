"""What the `learned` network sees of a position. Each feature has a number, its *row*.

- Each column: how many empty cells it has.
- Each threat: whose it is, whether its row is odd, how far it lies above the threat or the disc
  beneath it, and what other threats are beneath it.
- Each window with discs of only one player: whose they are, its direction, how far it is from the
  top, and for each cell whether that is filled, playable or neither.

No feature names a column or counts rows from the bottom, so one network serves every board, and a
position has the same features as its mirror image. Players are named by their role: the *closer*
would place the board's last disc, and the *opener* is the other.

A feature's vector is the sum of a few *parts*, some of which it shares with similar features. That
is how a rare feature gets a sensible vector, and it keeps the weights small.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnsolve._heuristics.window_codes import Kind, Window
from cnsolve._jit.decorators import inline
from cnsolve._support.limits import MAX_SIDE

Numbers = NDArray[np.int64]

OPENER, CLOSER, PLAYABLE = 1, 2, 3
"""The states of a cell in a window's pattern, at two bits each. Any other empty cell is 0."""
NO_FEATURE = 0
PARTS = 3

_DROPS = 5
_TOP_ROWS = 4
"""Beneath so many rows from the top, only a row's parity counts."""
_ALTITUDES = _TOP_ROWS + 2
_LONGEST_LINE = 6
_THREAT_SHAPE = (3, 2, _DROPS, 4, 16)
_FIRST_COLUMN_ROW = NO_FEATURE + 1
_FIRST_THREAT_ROW = _FIRST_COLUMN_ROW + MAX_SIDE + 1
_FIRST_WINDOW_ROW = _FIRST_THREAT_ROW + math.prod(_THREAT_SHAPE)

MOST_PATTERNS = len(Kind) * _ALTITUDES * 4**_LONGEST_LINE
MOST_ROWS = 1 << 14


class Features(NamedTuple):
    pattern_rows: Numbers
    """The row for each pattern of a window."""
    parts: Numbers
    """`(rows, PARTS)`: the numbers of each feature's parts. Part 0 is always zero."""
    common_parts: int
    """So many of the first parts mean the same for every line length."""


@inline
def column_row(empty_cells: int) -> int:
    return _FIRST_COLUMN_ROW + empty_cells


@inline
def threat_row(owners: int, is_odd: int, drops: int, previous_owners: int, beneath: int) -> int:
    """`owners` is OPENER, CLOSER or their sum. `beneath` has the owners of the column's lower
    threats: two bits for even rows, and then two for odd rows."""
    index = ((owners - 1) * 2 + is_odd) * _DROPS + min(drops, _DROPS) - 1
    return _FIRST_THREAT_ROW + (index * 4 + previous_owners) * 16 + beneath


def cell_pattern(window: Window, cell: int, state: int) -> int:
    """What a cell in this state adds to its window's pattern."""
    return state << 2 * window.cells.index(cell)


def blank_pattern(window: Window) -> int:
    """The pattern of a window with no disc and no playable cell."""
    rows_above = min(window.cells) // window.board_width
    altitude = min(rows_above, _TOP_ROWS + rows_above % 2)
    return (window.kind * _ALTITUDES + altitude) * 4 ** len(window.cells)


@functools.cache
def features(connect: int) -> Features:
    parts = _PartNumbers()
    blocks = [[np.zeros(1, int)] * PARTS, _column_parts(parts), _threat_parts(parts)]
    is_held, of_patterns, common_parts = _pattern_parts(parts, connect)
    # Patterns with the same parts, such as mirror images, are one feature.
    keys = np.ravel_multi_index(of_patterns, (parts.count,) * PARTS)
    _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
    blocks.append([each[firsts] for each in of_patterns])
    pattern_rows = np.full(len(is_held), NO_FEATURE)
    pattern_rows[is_held] = _FIRST_WINDOW_ROW + rows
    return Features(pattern_rows, np.vstack([np.column_stack(b) for b in blocks]), common_parts)


class _PartNumbers:
    """Hands out a number for every combination of some properties."""

    def __init__(self) -> None:
        self.count = 1

    def of(self, *properties: tuple[Numbers, int]) -> Numbers:
        """Each property is its values and how many different ones it may have."""
        values, shape = zip(*properties, strict=True)
        first, self.count = self.count, self.count + math.prod(shape)
        return first + np.asarray(np.ravel_multi_index(values, shape))


def _column_parts(parts: _PartNumbers) -> list[Numbers]:
    empty = np.arange(MAX_SIDE + 1)
    roughly = np.minimum(empty // 2, _TOP_ROWS)
    return [
        parts.of((empty, MAX_SIDE + 1)),
        parts.of((empty % 2, 2)),
        parts.of((roughly, _TOP_ROWS + 1)),
    ]


def _threat_parts(parts: _PartNumbers) -> list[Numbers]:
    every = np.indices(_THREAT_SHAPE).reshape(len(_THREAT_SHAPE), -1)
    owners, is_odd, drops, previous, beneath = zip(every, _THREAT_SHAPE, strict=True)
    return [
        parts.of(owners, is_odd, (np.sign(previous[0]), 2)),
        parts.of(owners, is_odd, drops, previous),
        parts.of(owners, is_odd, beneath),
    ]


def _pattern_parts(
    parts: _PartNumbers, connect: int
) -> tuple[NDArray[np.bool_], list[Numbers], int]:
    """Which patterns have discs of only one player; their parts; and how many parts are common."""
    kind, altitude, *cells = np.indices((len(Kind), _ALTITUDES, *[4] * connect), np.int8)
    states = np.stack(cells[::-1]).reshape(connect, -1)
    closers = (states == CLOSER).any(axis=0)
    is_playable = states == PLAYABLE
    is_gap = is_playable | (states == 0)
    floats = (kind.ravel() == Kind.UPRIGHT) & (is_gap[:-1] & ~is_gap[1:]).any(axis=0)
    is_held = (closers != (states == OPENER).any(axis=0)) & is_gap.any(axis=0) & ~floats
    kind, altitude, closers = kind.ravel()[is_held], altitude.ravel()[is_held], closers[is_held]
    is_playable, is_gap = is_playable[:, is_held], is_gap[:, is_held]

    cells_down = np.arange(connect)[::-1, np.newaxis] * (kind != Kind.FLAT)
    is_odd = (altitude + cells_down) % 2 == 1
    missing, playable, odd = (
        (each.sum(axis=0), _LONGEST_LINE)
        for each in (is_gap, is_playable, is_gap & is_odd & ~is_playable)
    )
    owner, direction = (closers.astype(int), 2), (kind, len(Kind))
    by_parity = parts.of(owner, missing, playable, odd)
    by_altitude = parts.of(owner, missing, direction, (altitude, _ALTITUDES))
    common_parts = parts.count

    digits, powers = is_gap.astype(int) + is_playable, 3 ** np.arange(connect)
    forwards, backwards = powers @ digits, powers[::-1] @ digits
    shape = np.where(kind == Kind.FLAT, np.minimum(forwards, backwards), forwards)
    by_shape = parts.of(owner, direction, (altitude % 2, 2), (shape, 3**connect))
    return is_held, [by_parity, by_altitude, by_shape], common_parts
