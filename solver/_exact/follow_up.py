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

from cnsolve._exact.bitboard import above, below, from_lowest_up, later_cells, whole_columns
from cnsolve._exact.layout import Layout
from cnsolve._exact.node import Node
from cnsolve._exact.windows import union, windows_within
from cnsolve._game.scores import NO_BOUND
from cnsolve._jit.decorators import inline
from cnsolve._jit.formulas import formula
from cnsolve._jit.lanes import any_lane, as_number, count, where
from cnsolve._jit.wide_types import Bits, Numbers


@inline
def follow_up_bound(layout: Layout, node: Node) -> Numbers:
    """A score that the player who has just moved is sure of; NO_BOUND if there is none."""
    sure = later_cells(layout, node.occupied) & layout.top_parity_rows
    if node.empty_cells % 2 == 1:
        sure = _with_odd_threat(layout, node, sure)
        if not any_lane(sure != 0):
            return as_number(sure) + NO_BOUND
    return _bound_given(layout, node, sure)


@formula
def _with_odd_threat(layout: Layout, node: Node, sure: Bits) -> Bits:
    """The sure cells if a column with a threat in the other rows is kept apart; else none."""
    threats, later = node.opponent_threats, later_cells(layout, node.occupied)
    odd_threats = threats & later & ~sure & ~from_lowest_up(layout, threats & sure)
    column = whole_columns(layout, odd_threats & 0 - odd_threats)
    return where(odd_threats == 0, 0, sure ^ (later & column))


@formula
def _bound_given(layout: Layout, node: Node, sure: Bits) -> Numbers:
    endings = from_lowest_up(layout, below(layout, node.opponent_threats & sure))
    follower_cells = node.mover ^ node.occupied | sure
    own = windows_within(layout, follower_cells)
    leaders = windows_within(layout, layout.all_cells & ~(follower_cells | above(layout, endings)))
    harmful = leaders.upright
    for lines, lower_lines in zip(leaders.sideways, own.sideways, strict=True):
        harmful |= lines & ~from_lowest_up(layout, lower_lines)

    # The follower wins once the leader plays under a sure threat. The leader can put that off
    # only until every other cell is full.
    unplayed = count(endings)
    wins = union(own.sideways) != 0
    return where(harmful == 0, where(wins, where(unplayed == 0, 1, unplayed >> 1), 0), NO_BOUND)
