"""A batch of a node's moves, one in each lane, and what is worked out about where they lead."""

from typing import NamedTuple

from cnsolve._exact import table
from cnsolve._exact.chances import Chances, chances_of
from cnsolve._exact.key import key_of, only_where
from cnsolve._exact.layout import BATCH_MOVES, Layout
from cnsolve._exact.node import Node
from cnsolve._exact.table import Place
from cnsolve._exact.worker import Worker
from cnsolve._jit.decorators import inline
from cnsolve._jit.formulas import formula
from cnsolve._jit.lanes import side_by_side
from cnsolve._jit.wide_types import Bits


class Children(NamedTuple):
    moves: Bits
    """A lane that holds no cell is unused, and all else in it means nothing."""
    nodes: Node
    opponents_chances: Chances
    places: Place


@formula
def next_batch(cells: Bits) -> tuple[Bits, Bits]:
    """The first few of these cells, one in each lane, and the cells that are left."""
    moves = []
    for _ in range(BATCH_MOVES):
        moves.append(cells & 0 - cells)
        cells &= cells - 1
    return side_by_side(*moves), cells


@inline
def children_of(layout: Layout, worker: Worker, moves: Bits, nodes: Node) -> Children:
    opponents, own = chances_of(layout, nodes)
    # Unused lanes all get one key, so that their look-ups never wait for memory.
    keys = only_where(moves != 0, key_of(layout, nodes, opponents, own))
    return Children(moves, nodes, opponents, table.locate(layout, worker, keys))
