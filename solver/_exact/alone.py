"""Proving boards within a budget of nodes, so that nothing else has a say in what is proven.

A budget proves more when the tables hold what earlier searches found, and less when they are
small. So here each board starts from empty tables, whose size is fixed.
"""

import numpy as np

from cnsolve._books.book_file import Book
from cnsolve._exact.layout import Layout
from cnsolve._exact.proof import EXACT, for_the_mover, unknown_bounds
from cnsolve._exact.root import narrow_boards
from cnsolve._exact.storage import Storage
from cnsolve._game.rules import Boards
from cnsolve._game.scores import LOWER, UPPER, Mask, Scores
from cnsolve._support.stopping import Stop

TABLE_BYTES = 64 << 20
_FIRST_TABLE_BYTES = 0
"""The smallest possible, since it is emptied for each board."""


class LoneProver:
    """For one thread."""

    def __init__(self, layout: Layout, book: Book | None) -> None:
        self.nodes = 0
        self._layout = layout
        self._storage = Storage(layout, 1, TABLE_BYTES, book, _FIRST_TABLE_BYTES)

    def move_bounds(self, boards: Boards, legal: Mask, nodes: int, stop: Stop) -> Scores:
        """A position's own score comes first, as it is the cheaper to prove and the more useful.

        Its moves share a quarter of the budget, and whatever that has left over.
        """
        own, children = unknown_bounds(len(boards), 1), unknown_bounds(*legal.shape)
        with self._storage.workers(1, stop, as_team=False) as [worker]:

            def narrow(row: slice, bounds: Scores, most_nodes: int) -> int:
                worker.nodes_a_board, cursor = most_nodes, np.zeros(1, np.int64)
                boxed, board, by_move = np.asarray(worker), boards[row], bounds is children
                spent = narrow_boards(
                    self._layout, boxed, board, bounds[row], EXACT, by_move, cursor
                )
                self.nodes += spent
                return spent

            for index in np.flatnonzero(legal.any(axis=1)):
                row = slice(index, index + 1)
                self._storage.forget(worker)
                spent = narrow(row, own, nodes * 3 // 4)
                children[row, :, LOWER] = -own[row, :, UPPER]  # No move does better than the best.
                children[index, ~legal[index]] = 0
                narrow(row, children, nodes - spent)
        return for_the_mover(children, legal)
