"""Several threads on one position.

The threads of a team all search the same tree, and share the far table. Each records which nodes
it is in. When a thread is about to search a move that a teammate is already searching, it leaves
that move for last, so the team spreads out over the moves. When a thread finishes a node, it
*recalls* any teammate still in that node, which then unwinds to the node above.

This changes only the order of the work, never a score.
"""

from cnsolve._exact import budget, far_table, move_queue
from cnsolve._exact.far_table import Place
from cnsolve._exact.layout import Layout
from cnsolve._exact.move_queue import Queue
from cnsolve._exact.node import Node
from cnsolve._exact.worker import Worker
from cnsolve._jit.decorators import inline
from cnsolve._jit.formulas import formula
from cnsolve._jit.lanes import as_number, hash_of
from cnsolve._jit.memory import WORD_BYTES, load_word, record_at
from cnsolve._jit.wide_types import Flags, Numbers
from cnsolve._support.stopping import STOPPED

_NOWHERE = -1


@inline
def enter(worker: Worker, node: Node, place: Place) -> None:
    worker.path[node.empty_cells] = _mark(place)


@inline
def leave(worker: Worker, node: Node, place: Place) -> None:
    """Leaves a finished node, and recalls the teammates who are still in it."""
    worker.path[node.empty_cells] = _NOWHERE
    for member in range(worker.team_size):
        teammate = _member(worker, member)
        if _is_in(teammate, node, place):
            teammate.recalled_from = max(teammate.recalled_from, node.empty_cells)


@inline
def free_move_first(layout: Layout, worker: Worker, node: Node, queue: Queue) -> Queue:
    """Sends each move that a teammate is searching to the back of the queue, once."""
    if worker.team_size > 0 and node.empty_cells > worker.near_cells + 1:
        while not move_queue.is_put_off(queue):
            child = move_queue.front(layout, queue, node)
            if not _is_taken(worker, child, far_table.locate(layout, worker, child)):
                break
            queue = move_queue.with_front_put_off(queue)
    return queue


@formula
def is_stopped(worker: Worker) -> Flags:
    return load_word(worker.signals_address + STOPPED * WORD_BYTES) != 0


@formula
def is_interrupted(worker: Worker) -> Flags:
    """Whether the search that has just returned may have been cut short, and means nothing."""
    return is_stopped(worker) | budget.is_spent(worker) | (worker.recalled_from != 0)


@inline
def resumes(worker: Worker, empty_cells: int) -> bool:
    """Ends an interruption if this node is above the one that the thread was recalled from."""
    if is_stopped(worker) or budget.is_spent(worker) or empty_cells <= worker.recalled_from:
        return False
    worker.recalled_from = 0
    for below in range(empty_cells):
        worker.path[below] = _NOWHERE
    return True


@inline
def _is_taken(worker: Worker, node: Node, place: Place) -> bool:
    is_taken = False
    for member in range(worker.team_size):
        is_taken |= _is_in(_member(worker, member), node, place)
    return is_taken


@inline
def _member(worker: Worker, member: int) -> Worker:
    teammate: Worker = record_at(worker.team_addresses[member], worker)
    return teammate


@inline
def _is_in(worker: Worker, node: Node, place: Place) -> bool:
    return bool(worker.path[node.empty_cells] == _mark(place))


@formula
def _mark(place: Place) -> Numbers:
    return as_number(hash_of(place.tag) + place.address)
