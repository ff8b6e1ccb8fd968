from collections import Counter

import numba
import pytest
from plain_search import late_positions, plain_score

from cnsolve import Geometry
from cnsolve._exact.bitboard import pack
from cnsolve._exact.follow_up import NO_BOUND, follow_up_bound
from cnsolve._exact.layout import Layout
from cnsolve._exact.node import make_node


@numba.njit
def bound_for_last_mover(layout, board, empty_cells):
    leader, follower = pack(layout, board)
    return follow_up_bound(layout, make_node(layout, leader, follower, empty_cells))


@pytest.mark.parametrize(
    ("sizes", "count"),
    [
        ((7, 6, 4), 4000),
        ((6, 5, 4), 4000),
        *(
            pytest.param(sizes, 60_000, marks=pytest.mark.long)
            for sizes in [(7, 6, 4), (5, 7, 4), (9, 4, 4), (4, 6, 3), (9, 7, 5), (10, 8, 5)]
        ),
    ],
    ids=str,
)
def test_the_follower_gets_at_least_the_bound(sizes, count):
    geometry, layout, kinds = Geometry(*sizes), Layout(*sizes), Counter()
    for position in late_positions(geometry, range(6, 15), count, seed=2):
        empty_cells = geometry.cells - position.ply
        bound = bound_for_last_mover(layout, position.board, empty_cells)
        if bound != NO_BOUND:
            assert -plain_score(position) >= bound, position
            kinds[empty_cells % 2, min(bound, 2)] += 1

    # Draws and wins with an even number of empty cells; wins with an odd number.
    assert {(0, 0), (0, 2), (1, 2)} <= set(kinds)
    assert kinds[0, 1] or geometry.connect == 3  # Such short lines are threats long before the end.
