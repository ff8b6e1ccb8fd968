"""The guard bound: how long the player who has just moved can hold out by guarding a few cells.

The *defender* has just moved and the *attacker* is to move. The defender is sure to keep the
attacker out of a cell that cannot be played yet by *guarding* it: never play just under it, and
take it if the attacker does. Here O can still win only on the diagonal from the top left corner,
or in a column. X guards `+`, and answers on top of O's other discs:

    . . . X .
    . + X O .
    . . O X .
    . X X O O

The bound applies if the defender can guard all the attacker's threats, and one column that all the
attacker's sideways windows cross. It lasts while the defender has a *spare* move: any empty cell
but the one under a guarded cell and those above that one. If all the guarded cells are in one
column, an even number of rows apart, and the attacker runs out of spare moves first, then it lasts
to the end of the game.
"""

from cnsolve._exact.bitboard import below, from_lowest_up, later_cells, moved_left, whole_columns
from cnsolve._exact.chances import Chances
from cnsolve._exact.layout import Layout
from cnsolve._exact.node import Node
from cnsolve._exact.windows import windows_within
from cnsolve._game.scores import NO_BOUND
from cnsolve._jit.formulas import formula
from cnsolve._jit.lanes import count, where
from cnsolve._jit.wide_types import Bits, Numbers


@formula
def guard_bound(layout: Layout, node: Node, attackers: Chances, target: int) -> Numbers:
    """A score of at most 0 that the defender is sure of; NO_BOUND if there is none."""
    crossings = attackers.sideways
    unguardable = ~later_cells(layout, node.occupied) | below(layout, crossings)
    # A draw by guarding these rows needs an even number of empty cells: see follow_up.py.
    unguardable |= where(target == 0, layout.top_parity_rows, 0)
    column = _column_to_guard(layout, attackers.starts, crossings & unguardable)
    guarded = attackers.threats | crossings & column
    under = below(layout, guarded)
    can_guard = ((column != 0) | (crossings == 0)) & (guarded & under == 0)

    # Elsewhere the defender can answer on top of the attacker's disc, which stops upright lines.
    unanswered = (node.mover | under | below(layout, under) & ~node.occupied) & ~guarded
    cannot_stack = windows_within(layout, unanswered).upright == 0

    # The defender is stuck at the earliest when only these cells are left, on the defender's turn.
    not_spare = count(from_lowest_up(layout, under))
    stuck_at = not_spare - (not_spare + node.empty_cells + 1 & 1)
    elsewhere = layout.top_parity_rows | ~whole_columns(layout, guarded & 0 - guarded)
    never_stuck = (guarded == 0) | (guarded & elsewhere == 0) & (node.empty_cells & 1 == 1)
    return where(can_guard & cannot_stack, where(never_stuck, 0, 0 - (stuck_at >> 1)), NO_BOUND)


def _column_to_guard(layout: Layout, starts: Bits, unguardable: Bits) -> Bits:
    """The first column with no unguardable cell that all windows from these cells cross, if any."""
    left_of_a_window = moved_left(layout, starts)
    for doubling in range(max(0, layout.width - 2).bit_length()):
        left_of_a_window |= left_of_a_window >> (layout.height << doubling)
    right_of_a_window = (starts | 0 - starts) << layout.connect * layout.height
    ruled_out = whole_columns(layout, unguardable | left_of_a_window | right_of_a_window)
    candidates = layout.all_cells & ~ruled_out
    return whole_columns(layout, candidates & 0 - candidates)
