"""The follow-up bound: what a player is sure of by always answering on top of the last disc.

Call the player who has just moved the *follower* and the one to move the *leader*. If the number of
empty cells is even, the follower can always answer: on top of the leader's disc, or, where that was
the first of a column with an odd number of empty cells, in another such column. So the follower is
sure of every empty cell in a top-parity row, except those playable now. Give the leader the rest.

Three things then make a line of the leader's harmless:

- It needs a cell that the follower is sure of.
- The follower has a parallel line lower down in the same columns, which is complete first.
- It needs a cell above a threat that the follower is sure of, where the game ends.

If the number of empty cells is odd, a threat of the follower's outside the top-parity rows mends
that. It cuts an odd number of cells off its column, and becomes that column's top.
"""

from cnsolve._exact.bitboard import from_lowest_up, line_starts
from cnsolve._exact.layout import Layout
from cnsolve._exact.node import Node
from cnsolve._game.scores import WIDEST
from cnsolve._jit.decorators import inline
from cnsolve._jit.lanes import count, where
from cnsolve._jit.wide_types import Bits, Numbers

NO_BOUND = -WIDEST


@inline
def follow_up_bound(layout: Layout, node: Node) -> Numbers:
    """A score that the player who has just moved is sure of; NO_BOUND if there is none."""
    sure = _sure_cells(layout, node)
    sure_threats = node.opponent_threats & sure
    endings = from_lowest_up(layout, sure_threats >> 1)
    follower_cells = node.mover ^ node.occupied | sure
    leader_cells = layout.all_cells & ~(follower_cells | endings << 1)

    falling, harmful_falling = _lines(layout, follower_cells, leader_cells, layout.stride - 1)
    level, harmful_level = _lines(layout, follower_cells, leader_cells, layout.stride)
    rising, harmful_rising = _lines(layout, follower_cells, leader_cells, layout.stride + 1)
    follower_lines = falling | level | rising
    harmful = (
        harmful_falling | harmful_level | harmful_rising | line_starts(layout, leader_cells, 1)
    )

    # The follower wins once the leader plays under a sure threat. The leader can put that off
    # only until every other cell is full.
    unplayed = count(endings)
    sure_score = where(follower_lines == 0, 0, where(unplayed == 0, 1, unplayed >> 1))
    return where(harmful == 0, sure_score, NO_BOUND)


@inline
def _lines(layout: Layout, follower: Bits, leader: Bits, step: int) -> tuple[Bits, Bits]:
    """In one direction: the follower's lines, and those of the leader's with none below them."""
    own = line_starts(layout, follower, step)
    return own, line_starts(layout, leader, step) & ~from_lowest_up(layout, own)


@inline
def _sure_cells(layout: Layout, node: Node) -> Bits:
    threats = node.opponent_threats
    later = layout.all_cells & ~(node.occupied << 1 | layout.bottom_row)
    sure = later & layout.top_parity_rows
    if node.empty_cells % 2 == 0:
        return sure
    odd_threats = threats & later & ~sure & ~from_lowest_up(layout, threats & sure)
    column = _column_of(layout, odd_threats & 0 - odd_threats)
    return where(odd_threats == 0, 0, sure ^ (later & column))


@inline
def _column_of(layout: Layout, cell: Bits) -> Bits:
    spare_bit = layout.spare_row & ~(layout.spare_row - cell)
    return spare_bit - (spare_bit >> layout.height)
