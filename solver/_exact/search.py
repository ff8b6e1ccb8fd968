"""Null-window, fail-soft alpha-beta negamax.

A node works on a batch of its moves at once, one in each lane of a vector. It first settles what it
can about them without searching, and then searches the rest, the most promising first.
"""

from cnsolve._exact import budget, move_queue, table, team
from cnsolve._exact.book_probe import NOT_IN_BOOK, book_score
from cnsolve._exact.children import Children, children_of, next_batch
from cnsolve._exact.follow_up import follow_up_bound
from cnsolve._exact.guard import guard_bound
from cnsolve._exact.layout import Layout
from cnsolve._exact.node import Node, after
from cnsolve._exact.ordering import priorities
from cnsolve._exact.table import Place
from cnsolve._exact.worker import Worker
from cnsolve._game.scores import NO_BOUND, win_score
from cnsolve._jit.decorators import inline, subroutine
from cnsolve._jit.lanes import any_lane, count, highest, where
from cnsolve._jit.wide_types import Bits, Flags

ABANDONED = 0
"""What an interrupted search returns. It means nothing, and nothing is stored."""


@subroutine
def search(layout: Layout, worker: Worker, node: Node, place: Place, target: int) -> int:
    """Tests whether the mover scores at least `target`, and stores the result at `place`.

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

    if count(node.moves) == 1:  # As in a third of all nodes. One move needs no lanes or queue.
        child = after(layout, node, node.moves)
        best = _bound_without_key(layout, node.moves, child, target)
        if best == NO_BOUND:
            only = children_of(layout, worker, node.moves, child)
            best, is_open = _settle(layout, only, target)
            if is_open:
                best = -search(layout, worker, child, only.places, 1 - target)
                if team.is_interrupted(worker):
                    return ABANDONED
    else:
        best, waiting, queue = NO_BOUND, node.moves, move_queue.empty(layout)
        while waiting != 0 and best < target:
            moves, waiting = next_batch(waiting)
            nodes = after(layout, node, moves)
            bound = _bound_without_key(layout, moves, nodes, target)
            if bound == NO_BOUND:
                children = children_of(layout, worker, moves, nodes)
                bound, are_open = _settle(layout, children, target)
                if any_lane(are_open):
                    order = priorities(layout, worker, node, children, target)
                    queue = move_queue.extended(layout, queue, children, order, are_open)
            best = max(best, bound)

        is_first = True
        while best < target and not move_queue.is_empty(queue):
            child, its_place = move_queue.front(layout, queue, node)
            if not team.enter(worker, child, its_place, is_first or move_queue.is_put_off(queue)):
                queue = move_queue.with_front_put_off(queue)
                continue
            score = -search(layout, worker, child, its_place, 1 - target)
            team.leave(worker, child, its_place)
            if not team.is_interrupted(worker):
                best, queue, is_first = max(best, score), move_queue.without_front(queue), False
            elif not team.resumes(worker, node.empty_cells):
                return ABANDONED

    table.remember(layout, worker, place, best, best >= target, worker.nodes - nodes_before)
    return best


@inline
def _bound_without_key(layout: Layout, moves: Bits, children: Node, target: int) -> int:
    """A bound that settles these moves before their keys are worked out; NO_BOUND if none does."""
    # A move that leaves no safe reply wins on the third ply. Any other wins on the fifth at the
    # earliest. The same test for losses was made by the parent, as a test for its own wins.
    is_move, empty_cells = moves != 0, children.empty_cells + 1
    if any_lane(is_move & (children.moves == 0)):
        return win_score(empty_cells, 3)
    if win_score(empty_cells, 5) < target:
        return win_score(empty_cells, 5)

    sure = follow_up_bound(layout, children)
    if any_lane(is_move & (sure >= target)):
        return int(highest(where(is_move, sure, NO_BOUND)))
    return NO_BOUND


@inline
def _settle(layout: Layout, children: Children, target: int) -> tuple[int, Flags]:
    """The best bound from the moves that need no search, and which moves still need one."""
    is_move, none_open = children.moves != 0, children.moves != children.moves

    if target <= 0:
        sure = guard_bound(layout, children.nodes, children.opponents_chances, target)
        if any_lane(is_move & (sure >= target)):
            return highest(where(is_move, sure, NO_BOUND)), none_open

    child_lower, child_upper = table.look_up(layout, children.places)
    at_least, at_most = 0 - child_upper, 0 - child_lower
    if any_lane(is_move & (at_least >= target)):
        return highest(where(is_move, at_least, NO_BOUND)), none_open
    falls_short = is_move & (at_most < target)
    return highest(where(falls_short, at_most, NO_BOUND)), is_move & ~falls_short
