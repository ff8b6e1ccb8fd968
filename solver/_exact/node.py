"""A position as the search holds it. The same type holds all its children, one in each lane."""

from typing import NamedTuple

from cnsolve._exact.bitboard import (
    mirrored,
    non_losing_moves,
    playable_cells,
    threat_cells,
)
from cnsolve._exact.layout import Layout
from cnsolve._jit.decorators import inline
from cnsolve._jit.lanes import lane, where
from cnsolve._jit.wide_types import Bits


class Node(NamedTuple):
    mover: Bits
    """The discs of the player to move."""
    occupied: Bits
    opponent_threats: Bits
    moves: Bits
    """The cells where the mover can play without losing at once."""
    empty_cells: int


@inline
def make_node(layout: Layout, mover: Bits, opponent: Bits, empty_cells: int) -> Node:
    occupied = mover | opponent
    threats = threat_cells(layout, opponent, occupied)
    moves = non_losing_moves(playable_cells(layout, occupied), threats)
    return Node(mover, occupied, threats, moves, empty_cells)


@inline
def after(layout: Layout, node: Node, move: Bits) -> Node:
    return make_node(layout, node.mover ^ node.occupied, node.mover | move, node.empty_cells - 1)


@inline
def one_of(children: Node, column: int) -> Node:
    return Node(
        children.mover,
        lane(children.occupied, column),
        lane(children.opponent_threats, column),
        lane(children.moves, column),
        children.empty_cells,
    )


@inline
def cells_left_over(target: int) -> int:
    """About how many cells are still empty when a search for this target score can stop."""
    return 2 * max(target - 1, -target)


@inline
def key_of(layout: Layout, node: Node, or_mirror_image: bool) -> Bits:
    """The position's unique key. With `or_mirror_image`, the smaller of it and its mirror image's.

    In a column of h discs, `occupied` is 2**h - 1 and `mover` is less than 2**h. So their sum tells
    both the height and the mover's discs, and never carries into the next column.
    """
    key = node.mover + node.occupied
    if or_mirror_image:
        image = mirrored(layout, key)
        return where(image < key, image, key)
    return key
