"""A position as the search holds it: one, or a node's children with one in each lane."""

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
    """A test for an early win or loss is decided while about this many cells are still empty."""
    return 2 * max(target - 1, -target)


@inline
def key_of(layout: Layout, node: Node, or_mirror_image: bool) -> Bits:
    """A number that no other position has; or the smaller of that and its mirror image's.

    A column of height h adds 2**h - 1 to the mover's discs in it, which are below 2**h. So the
    sum gives both the height and the discs, and stays clear of the next column.
    """
    key = node.mover + node.occupied
    if or_mirror_image:
        image = mirrored(layout, key)
        return where(image < key, image, key)
    return key
