"""Batches that take a fraction of a second, whether a position needs microseconds or minutes."""

import time
from collections.abc import Iterator

_QUICK_SECONDS = 0.1
_SLOW_SECONDS = 1.0
_LARGEST = 1 << 16


class Pacer:
    """Cuts work into batches, sized by how long the last one took."""

    def __init__(self, smallest: int) -> None:
        self._smallest = self._size = smallest

    def batches(self, start: int, end: int) -> Iterator[slice]:
        while start < end:
            batch, began = slice(start, min(start + self._size, end)), time.perf_counter()
            yield batch
            seconds = time.perf_counter() - began
            if seconds > _SLOW_SECONDS:
                self._size = max(self._smallest, self._size // 4)
            elif seconds < _QUICK_SECONDS and batch.stop - start == self._size:
                self._size = min(_LARGEST, self._size * 2)
            start = batch.stop
