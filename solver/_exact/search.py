"""Null-window, fail-soft alpha-beta negamax.

A node works on all its moves at once, one in each lane of a vector. It first settles what it can
about them without searching, and then searches the rest, the most promising first.
"""

from cnsolve._exact import budget, table, team
from cnsolve._exact.book_probe import NOT_IN_BOOK, book_score
from cnsolve._exact.follow_up import NO_BOUND, follow_up_bound
from cnsolve._exact.layout import Layout
from cnsolve._exact.move_queue import (
    NO_MOVE,
    best_of,
    column_of,
    is_put_off,
    put_off,
    queue_of,
    without,
)
from cnsolve._exact.node import Node, after, one_of
from cnsolve._exact.ordering import priorities
from cnsolve._exact.worker import Worker
from cnsolve._game.scores import win_score
from cnsolve._jit.decorators import inline, subroutine
from cnsolve._jit.lanes import any_lane, count, highest, where
from cnsolve._jit.wide_types import Bits, Flags

ABANDONED = 0
"""What an interrupted search returns. It means nothing, and nothing is stored."""


@subroutine
def search(layout: Layout, worker: Worker, node: Node, target: int) -> int:
    """Tests whether the mover scores at least `target`.

    A result of `target` or more is a lower bound on the score; any other is an upper bound. The
    mover must have a move that does not lose at once, and none that wins at once.
    """
    nodes_before = worker.nodes
    if not budget.take_node(worker):
        return ABANDONED
    if node.empty_cells == worker.book_empty_cells:
        score = book_score(layout, worker, node.mover, node.occupied)
        if score != NOT_IN_BOOK:
            return score

    if count(node.moves) == 1:  # As in a third of all nodes. One move needs no lanes or order.
        child = after(layout, node, node.moves)
        best, unsettled = _settle(layout, worker, node.moves, child, target)
        if unsettled:
            best = -search(layout, worker, child, 1 - target)
            if team.is_interrupted(worker):
                return ABANDONED
    else:
        moves = node.moves & layout.columns
        children = after(layout, node, moves)
        best, open_moves = _settle(layout, worker, moves, children, target)
        if any_lane(open_moves):
            order = priorities(layout, worker, node, moves, children, target)
            queue, is_first = queue_of(layout, order, open_moves), True
            while best < target:
                move = best_of(queue)
                if move == NO_MOVE:
                    break
                child = one_of(children, column_of(move))
                if not team.enter(worker, child, is_first or is_put_off(move)):
                    queue = put_off(queue, move)
                    continue
                score = -search(layout, worker, child, 1 - target)
                team.leave(worker, child)
                if not team.is_interrupted(worker):
                    best, queue, is_first = max(best, score), without(queue, move), False
                elif not team.resumes(worker, node.empty_cells):
                    return ABANDONED

    table.remember(layout, worker, node, best, best >= target, worker.nodes - nodes_before)
    return best


@inline
def _settle(
    layout: Layout, worker: Worker, moves: Bits, children: Node, target: int
) -> tuple[int, Flags]:
    """The best bound from the moves that need no search, and which moves still need one."""
    is_move, none_open = moves != 0, moves != moves
    place = table.locate(layout, worker, children)  # First, so that memory has time to answer.

    # A move that leaves no safe reply wins on the third ply. Any other wins on the fifth at the
    # earliest. The same test for losses was made by the parent, as a test for its own wins.
    empty_cells = children.empty_cells + 1
    if any_lane(is_move & (children.moves == 0)):
        return win_score(empty_cells, 3), none_open
    if win_score(empty_cells, 5) < target:
        return win_score(empty_cells, 5), none_open

    sure = follow_up_bound(layout, children)
    if any_lane(is_move & (sure >= target)):
        return highest(where(is_move, sure, NO_BOUND)), none_open

    child_lower, child_upper = table.look_up(layout, place)
    at_least, at_most = 0 - child_upper, 0 - child_lower
    if any_lane(is_move & (at_least >= target)):
        return highest(where(is_move, at_least, NO_BOUND)), none_open
    falls_short = is_move & (at_most < target)
    return highest(where(falls_short, at_most, NO_BOUND)), is_move & ~falls_short
