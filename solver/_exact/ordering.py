"""Which move to try first: a weighted sum of features, for all moves at once."""

from cnsolve._exact.bitboard import line_starts, playable_cells
from cnsolve._exact.layout import Layout
from cnsolve._exact.node import Node, cells_left_over
from cnsolve._exact.worker import Worker
from cnsolve._jit.decorators import inline
from cnsolve._jit.lanes import count, where
from cnsolve._jit.wide_types import Bits, Numbers

_LAST_PLIES = 10
"""This close to the end of a search, the full set of features costs more than it saves."""
_NEARBY = 4
"""Two columns, in the half columns of `Layout.off_centre`."""


@inline
def priorities(
    layout: Layout, worker: Worker, node: Node, move: Bits, children: Node, target: int
) -> Numbers:
    if node.empty_cells - cells_left_over(target) <= _LAST_PLIES:
        return (count(children.opponent_threats) - count(children.moves)) * 8 - layout.off_centre

    weight, test = worker.weights, min(max(target, -1), 2) + 1
    own, opponents, empty = node.mover, children.mover, layout.all_cells & ~node.occupied
    threats, playable = children.opponent_threats, playable_cells(layout, children.occupied)

    # A threat just above one of the opponent's seldom matters, since theirs is reached first.
    live_threats = threats & ~(node.opponent_threats << 1)
    # The rows that the mover gets if the players fill the rest of the board in turn.
    own_rows = layout.top_parity_rows if node.empty_cells & 1 else ~layout.top_parity_rows
    priority = (
        count(live_threats) * weight.threats[test]
        + where(live_threats & own_rows & ~playable != 0, weight.threat_on_own_row[test], 0)
        + where(threats & threats >> 1 != 0, weight.stacked_threats[test], 0)
        + where(threats & playable << 1 != 0, weight.threat_one_up[test], 0)
        + where(threats & playable << 2 != 0, weight.threat_two_up[test], 0)
        + where(threats & move << 1 != 0, weight.spoils_own_threat[test], 0)
        + count(children.moves) * weight.replies[test]
    )

    block = threats & playable
    priority += (
        _open_lines(layout, move, own, empty, True) * weight.own_lines_extended[test]
        + _open_lines(layout, block, own, empty, True) * weight.own_lines_lost_to_block[test]
        + _open_lines(layout, move, opponents, empty, False) * weight.opponent_lines_blocked[test]
        + _open_lines(layout, move, opponents, empty, True)
        * weight.opponent_started_lines_blocked[test]
        + where(move & own << 1 & layout.all_cells >> 2 != 0, weight.on_own_disc[test], 0)
    )

    nearby = where(layout.off_centre < _NEARBY, layout.off_centre, _NEARBY)
    return (
        priority
        + layout.off_centre * weight.off_centre[test]
        + nearby * weight.off_centre_nearby[test]
    )


@inline
def _open_lines(layout: Layout, cell: Bits, discs: Bits, empty: Bits, started: bool) -> Numbers:
    """Roughly how many rows and diagonals through a cell these discs can still complete.

    With `started`, only lines that already hold one of the discs count.
    """
    falling = _open_starts(layout, cell, discs, empty, started, layout.stride - 1)
    level = _open_starts(layout, cell, discs, empty, started, layout.stride)
    rising = _open_starts(layout, cell, discs, empty, started, layout.stride + 1)
    return count(falling << 2 | level << 1 | rising)  # Shifted apart, so that one count will do.


@inline
def _open_starts(
    layout: Layout, cell: Bits, discs: Bits, empty: Bits, started: bool, step: int
) -> Bits:
    starts = line_starts(layout, discs | empty, step)
    if started:
        starts &= ~line_starts(layout, empty, step)
    within_reach = cell
    for back in range(1, layout.connect):
        within_reach |= cell >> back * step
    return starts & within_reach
