"""The nodes and the time that a thread may spend on each board of a batch.

Running out of either puts the worker's deadline in the past, which interrupts its search.
"""

from cnsolve._exact.worker import Worker
from cnsolve._jit.decorators import inline
from cnsolve._jit.formulas import formula
from cnsolve._jit.memory import WORD_BYTES, load_word
from cnsolve._jit.wide_types import Flags, Numbers
from cnsolve._support.stopping import CLOCK


@inline
def start_board(worker: Worker) -> None:
    worker.board_last_node = worker.nodes + worker.nodes_a_board
    worker.board_deadline = _clock(worker) + worker.ticks_a_board


@inline
def allow_part(worker: Worker, parts: int) -> None:
    """Lets the next search use one of so many equal parts of the board's budget, if it is left."""
    worker.last_node = min(worker.board_last_node, worker.nodes + worker.nodes_a_board // parts)
    worker.deadline = min(worker.board_deadline, _clock(worker) + worker.ticks_a_board // parts)


@inline
def take_node(worker: Worker) -> bool:
    """Counts one more node, unless none is left."""
    if worker.nodes >= worker.last_node:
        worker.deadline = 0
        return False
    worker.nodes += 1
    return True


@formula
def nodes_on_board(worker: Worker) -> int:
    return worker.nodes - (worker.board_last_node - worker.nodes_a_board)


@formula
def is_spent(worker: Worker) -> Flags:
    return _clock(worker) >= worker.deadline


@formula
def _clock(worker: Worker) -> Numbers:
    return load_word(worker.signals_address + CLOCK * WORD_BYTES)
