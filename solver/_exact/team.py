"""Several threads on one position.

All search the same tree and share the far table. Each shows its path through the top of the tree,
and puts off a move that another is already in, so they spread out where every move must be tried.
A thread that finishes a node recalls the others from it. None of this decides a score: it only
changes the order of the work.
"""

from cnsolve._exact.worker import Worker
from cnsolve._jit.decorators import inline
from cnsolve._jit.lanes import as_number, folded
from cnsolve._jit.memory import WORD_BYTES, load_word, record_at
from cnsolve._jit.wide_types import Bits

_NOWHERE = -1


@inline
def is_shared(worker: Worker, empty_cells: int) -> bool:
    """Whether nodes with so many empty cells are large enough to be worth sharing out."""
    return bool(empty_cells >= worker.team_cells)


@inline
def is_taken(worker: Worker, empty_cells: int, key: Bits) -> bool:
    taken = False
    for member in range(worker.team_size):
        taken |= _member(worker, member).path[empty_cells] == _mark(key)
    return taken


@inline
def enter(worker: Worker, empty_cells: int, key: Bits) -> None:
    worker.path[empty_cells] = _mark(key)


@inline
def leave(worker: Worker, empty_cells: int, key: Bits) -> None:
    worker.path[empty_cells] = _NOWHERE
    if is_interrupted(worker):
        return
    for member in range(worker.team_size):
        other = _member(worker, member)
        if other.path[empty_cells] == _mark(key):
            other.recalled_from = max(other.recalled_from, empty_cells)


@inline
def is_stopped(worker: Worker) -> bool:
    return bool(load_word(worker.stop_flag_address) != 0)


@inline
def is_interrupted(worker: Worker) -> bool:
    """Whether the search that has just returned may have been cut short, and means nothing."""
    return bool(load_word(worker.stop_flag_address) | worker.recalled_from != 0)


@inline
def resumes(worker: Worker, empty_cells: int) -> bool:
    """Ends an interruption if this node is above the one that the thread was recalled from."""
    if is_stopped(worker) or empty_cells <= worker.recalled_from:
        return False
    worker.recalled_from = 0
    return True


@inline
def _member(worker: Worker, member: int) -> Worker:
    return record_at(load_word(worker.team_addresses + member * WORD_BYTES), worker)


@inline
def _mark(key: Bits) -> int:
    return int(as_number(folded(key)))
