"""The memory that the kernels work in: the tables, the book, and a record for each thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from cnsolve._books.book_file import Book
from cnsolve._exact.far_table import SMALLEST_TABLE
from cnsolve._exact.layout import Layout
from cnsolve._exact.near_table import BUCKET_PROOFS
from cnsolve._exact.weights import weights_for
from cnsolve._exact.worker import Worker
from cnsolve._jit.memory import WORD_BYTES, aligned_words
from cnsolve._jit.records import Int64s, new_record
from cnsolve._support.limits import MAX_NODES
from cnsolve._support.stopping import NO_LIMIT, TICKS_A_SECOND, Limit, Stop

FIRST_NEAR_TABLE_BYTES = 3 << 18
MOST_NEAR_TABLE_BYTES = 32 << 20
FIRST_FAR_TABLE_BYTES = 4 << 20

_NEAR_TABLES_SHARE = 16
"""Together they may grow to this fraction of the size that the far table may."""
_NEVER_STOPS = Stop()
_NEVER = 1 << 30
_FOREVER = 1 << 60


class Storage:
    """Workers hold raw addresses into this object's arrays, so it must outlive every search."""

    def __init__(
        self,
        layout: Layout,
        threads: int,
        memory: int,
        book: Book | None,
        first_far_bytes: int = FIRST_FAR_TABLE_BYTES,
    ) -> None:
        self._layout, self._book = layout, book
        near_bytes = layout.proof_words * BUCKET_PROOFS * WORD_BYTES
        self._first_near_mask = _mask(min(FIRST_NEAR_TABLE_BYTES, memory // threads), near_bytes)
        most_near_bytes = min(MOST_NEAR_TABLE_BYTES, memory // threads // _NEAR_TABLES_SHARE)
        self._largest_near_mask = max(self._first_near_mask, _mask(most_near_bytes, near_bytes))
        far_bytes = layout.bucket_words * WORD_BYTES
        self._largest_far_mask = max(_mask(memory, far_bytes), SMALLEST_TABLE - 1)
        first_far_mask = max(_mask(first_far_bytes, far_bytes), SMALLEST_TABLE - 1)
        self._first_far_mask = min(first_far_mask, self._largest_far_mask)
        self._far_table = aligned_words((self._largest_far_mask + 1) * layout.bucket_words)
        self._far_mask = np.array([self._first_far_mask], np.int64)
        self.weights = weights_for(layout.connect)
        self._near_tables: list[Int64s] = []
        self._idle: list[Worker] = []
        self._set_for_quick_tries: list[Worker] = []
        self._lock = threading.Lock()

    @contextmanager
    def workers(
        self, count: int, stop: Stop, each_board: Limit = NO_LIMIT, run: int = 1, *, as_team: bool
    ) -> Iterator[list[Worker]]:
        """Lends `count` workers."""
        with self._lock:
            self._idle += self._set_for_quick_tries
            self._set_for_quick_tries = []
            lent = [self._idle_worker() for _ in range(count)]
        _set_up(lent, stop, each_board, run, as_team)
        yield lent
        with self._lock:  # Not after an error, when a worker may still be running.
            self._idle += reversed(lent)

    def try_quickly(self, work: Callable[[Worker], int], most: int) -> int:
        """Calls `work` with a worker that never stops, but spends only `most` nodes on each board.

        Setting a worker up takes longer than an easy search, so it is kept for the next try.
        """
        with self._lock:
            if self._set_for_quick_tries:
                worker = self._set_for_quick_tries.pop()
            else:
                worker = self._idle_worker()
                _set_up([worker], _NEVER_STOPS, NO_LIMIT, run=1, as_team=False)
        np.asarray(worker)["nodes_a_board"] = most  # Far quicker than as an attribute.
        nodes = work(worker)
        with self._lock:
            self._set_for_quick_tries.append(worker)
        return nodes

    def forget(self, worker: Worker) -> None:
        """Makes the tables as they were when new. This must be the only worker."""
        [near_table] = self._near_tables
        near_table[: (worker.near_mask + 1) * BUCKET_PROOFS * self._layout.proof_words].fill(0)
        worker.near_mask = self._first_near_mask
        self._far_table[: (self._far_mask.item() + 1) * self._layout.bucket_words].fill(0)
        self._far_mask[0], worker.far_stores = self._first_far_mask, 0

    def _idle_worker(self) -> Worker:
        return self._idle.pop() if self._idle else self._new_worker()

    def _new_worker(self) -> Worker:
        proofs = (self._largest_near_mask + 1) * BUCKET_PROOFS
        near_table = aligned_words(proofs * self._layout.proof_words)
        self._near_tables.append(near_table)
        worker = new_record(Worker, book_empty_cells=_NEVER)
        worker.near_table = near_table.ctypes.data
        worker.near_mask, worker.near_largest_mask = self._first_near_mask, self._largest_near_mask
        worker.far_table = self._far_table.ctypes.data
        worker.far_mask_address = self._far_mask.ctypes.data
        worker.far_largest_mask = self._largest_far_mask
        worker.weights_address = self.weights.ctypes.data
        if book := self._book:
            worker.book_empty_cells = self._layout.cells - book.plies
            worker.book_shapes = book.shapes.ctypes.data
            worker.book_shape_count = book.shapes.shape[1]
            worker.book_entries = book.entries.ctypes.data
        return worker


def _set_up(workers: list[Worker], stop: Stop, each_board: Limit, run: int, as_team: bool) -> None:
    seconds = each_board.time
    addresses = [np.asarray(worker).ctypes.data for worker in workers]
    for worker in workers:
        worker.boards = worker.recalled_from = 0
        worker.run = run
        worker.signals_address = stop.signals.ctypes.data
        worker.nodes_a_board = MAX_NODES if each_board.nodes is None else each_board.nodes
        worker.ticks_a_board = _FOREVER if seconds is None else int(seconds * TICKS_A_SECOND)
        worker.far_writers = len(workers)
        worker.team_addresses[: len(workers)] = addresses
        worker.team_size = len(workers) if as_team else 0


def _mask(memory: int, bucket_bytes: int) -> int:
    """One less than the number of buckets that fit, rounded down to a power of two."""
    return (1 << (memory // bucket_bytes >> 1).bit_length()) - 1
