"""The follow-up bound: what a player is sure of by always playing on top of the last disc.

The *follower* has just moved and the *leader* is to move. Here O follows, and wins at `*`:

    + . + + +      +  a cell that O is sure to get
    . X . . .      *  the same, and a threat of O's
    O O O * .
    X O X . X

With an even number of empty cells, the follower can always reply. Columns with an odd number come
in pairs: when the leader first plays in one, the follower plays in another. Every other reply goes
on top of the leader's disc. So the follower gets the empty cells of the top row and of every
second row below it, except those that can be played now. Assume that the leader gets the rest.

The follower at least draws if each line of the leader's is harmless. It is harmless if it is above
a parallel line of the follower's, which is complete first, or if it needs a cell above a threat
that the follower is sure to get, where the game ends.

With an odd number of empty cells, the follower needs a threat in one of the other rows. The odd
number of cells above it are never played, which leaves an even number to play.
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
    """In one direction: the follower's lines, and the leader's that are not above one of them."""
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
