"""What the `learned` network sees of a position. Each feature has a number, its *row*.

- Each column: how many empty cells it has.
- Each window with discs of only one player: whose they are, its direction, how far it is from the
  top, and for each cell whether that is filled, playable or neither.
- Each *hot* cell, which is a threat or a gap of a *near-threat*, a window that lacks two discs: its
  `heat`, that of the cell under it, its depth, its row's parity, and the threats lower down.
- Each gap of a near-threat, as the *trigger* that would make a threat on the other, the *target*:
  the depth and parity of both, and the threats around them.
- The *standing* of all the threats together, which says who wins if no more are made.

A cell's *depth* is the number of empty cells under it. Its row is odd or even counted from the top.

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

NEAR_TWICE, THREAT = 2, 3
"""To one player, an empty cell is a gap of 0, 1 or more near-threats, or is a threat. Its *heat* is
that number for the opener, plus 4 times the number for the closer."""

_TOP_ROWS = 4
"""Beneath so many rows from the top, only a row's parity counts."""
_ALTITUDES = _TOP_ROWS + 2
_LONGEST_LINE = 6
_CELL_SHAPE = (16, 16, 2, 4)
_LOWER_THREATS_SHAPE = (16, 2, 16)
_MOST_LEAD = 3
_STANDING_SHAPE = (3, 2 * _MOST_LEAD + 1, 3, 3, 3)
_TRIGGER_SHAPE = (2, 3, 2, 2)
_TARGET_SHAPE = (3, 2, 3, 2, 4, 4)
_TARGETS = math.prod(_TARGET_SHAPE)

_FIRST_COLUMN_ROW = NO_FEATURE + 1
_FIRST_CELL_ROW = _FIRST_COLUMN_ROW + MAX_SIDE + 1
_FIRST_LOWER_THREATS_ROW = _FIRST_CELL_ROW + math.prod(_CELL_SHAPE)
_FIRST_STANDING_ROW = _FIRST_LOWER_THREATS_ROW + math.prod(_LOWER_THREATS_SHAPE)
_FIRST_TRIGGER_ROW = _FIRST_STANDING_ROW + math.prod(_STANDING_SHAPE)
_FIRST_WINDOW_ROW = _FIRST_TRIGGER_ROW + math.prod(_TRIGGER_SHAPE) * _TARGETS

MOST_PATTERNS = len(Kind) * _ALTITUDES * 4**_LONGEST_LINE
MOST_ROWS = 1 << 15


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
def cell_row(heat: int, heat_under: int, is_odd: int, depth: int) -> int:
    return _FIRST_CELL_ROW + ((heat * 16 + heat_under) * 2 + is_odd) * 4 + min(depth, 3)


@inline
def lower_threats_row(heat: int, is_odd: int, lower_threats: int) -> int:
    """`lower_threats` has two bits for each role, as a heat has: for even rows and for odd."""
    return _FIRST_LOWER_THREATS_ROW + (heat * 2 + is_odd) * 16 + lower_threats


@inline
def standing_row(result: int, odd_lead: int, shared: int, closers_even: int, stacked: int) -> int:
    """See `_depth/zugzwang.py`. Of the shared threats it matters only if they are odd or even."""
    index = (result + 1) * (2 * _MOST_LEAD + 1) + _from_zero(odd_lead, _MOST_LEAD)
    index = (index * 3 + min(shared, 2 - shared % 2)) * 3 + min(closers_even, 2)
    return _FIRST_STANDING_ROW + index * 3 + _from_zero(stacked, 1)


@inline
def _from_zero(number: int, most: int) -> int:
    return min(max(number, -most), most) + most


@inline
def as_trigger(is_closers: int, depth: int, is_odd: int, others_above: int) -> int:
    """The row of a trigger and its target is this plus `as_target`."""
    index = ((is_closers * 3 + min(depth, 2)) * 2 + is_odd) * 2 + (others_above == THREAT)
    return _FIRST_TRIGGER_ROW + index * _TARGETS


@inline
def as_target(
    depth: int, is_odd: int, own_above: int, others: int, heat_under: int, others_lower_threats: int
) -> int:
    index = (min(depth, 2) * 2 + is_odd) * 3 + (own_above + 1) // 2
    threats_under = (heat_under & 3 == THREAT) + 2 * (heat_under >> 2 == THREAT)
    return ((index * 2 + (others == THREAT)) * 4 + threats_under) * 4 + others_lower_threats


def cell_pattern(window: Window, cell: int, state: int) -> int:
    """What a cell in this state adds to its window's pattern."""
    return state << 2 * window.cells.index(cell)


def blank_pattern(window: Window) -> int:
    """The pattern of a window with no disc and no playable cell."""
    rows_above = min(window.cells) // window.board_width
    altitude = min(rows_above, _TOP_ROWS + rows_above % 2)
    return (window.kind * _ALTITUDES + altitude) << 2 * len(window.cells)


@functools.cache
def features(connect: int) -> Features:
    parts = _PartNumbers()
    blocks = [[np.zeros(1, int)] * PARTS]
    for each in _column_parts, _cell_parts, _lower_threats_parts, _standing_parts, _trigger_parts:
        blocks.append(each(parts))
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
        return np.asarray(first + np.ravel_multi_index(values, shape))


def _column_parts(parts: _PartNumbers) -> list[Numbers]:
    empty = np.arange(MAX_SIDE + 1)
    roughly = np.minimum(empty // 2, _TOP_ROWS)
    return [
        parts.of((empty, MAX_SIDE + 1)),
        parts.of((empty % 2, 2)),
        parts.of((roughly, _TOP_ROWS + 1)),
    ]


def _cell_parts(parts: _PartNumbers) -> list[Numbers]:
    heat, heat_under, is_odd, depth = _every_combination(_CELL_SHAPE)
    return [
        parts.of(heat, is_odd, depth),
        parts.of(heat, heat_under),
        parts.of(heat, heat_under, is_odd, depth),
    ]


def _lower_threats_parts(parts: _PartNumbers) -> list[Numbers]:
    heat, is_odd, lower_threats = _every_combination(_LOWER_THREATS_SHAPE)
    return [
        parts.of(heat, is_odd),
        parts.of(is_odd, lower_threats),
        parts.of(heat, is_odd, lower_threats),
    ]


def _standing_parts(parts: _PartNumbers) -> list[Numbers]:
    result, odd_lead, shared, closers_even, stacked = _every_combination(_STANDING_SHAPE)
    return [
        parts.of(result, stacked),
        parts.of(odd_lead, shared),
        parts.of(result, odd_lead, shared, closers_even),
    ]


def _trigger_parts(parts: _PartNumbers) -> list[Numbers]:
    owner, *both = _every_combination(_TRIGGER_SHAPE + _TARGET_SHAPE)
    trigger, target = both[:3], both[3:]
    return [
        parts.of(owner, *trigger, *target[:2]),
        parts.of(owner, *target),
        parts.of(owner, *trigger, *target[:5]),
    ]


def _every_combination(shape: tuple[int, ...]) -> list[tuple[Numbers, int]]:
    return list(zip(np.indices(shape).reshape(len(shape), -1), shape, strict=True))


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
