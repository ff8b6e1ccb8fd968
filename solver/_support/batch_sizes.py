"""Batches that each take about the same time, whether a position needs microseconds or minutes."""

from collections.abc import Iterator
from time import perf_counter

_LARGEST = 1 << 16
_MOST_GROWTH = 4


class BatchSizer:
    """Chooses the size of the next batch from how long the last one took."""

    def __init__(self, smallest: int, seconds: float = 0.25) -> None:
        self.size = self._smallest = smallest
        self._seconds = seconds

    def record(self, size: int, seconds: float) -> None:
        affordable = int(size * self._seconds / max(seconds, 1e-6))
        largest = min(_LARGEST, max(self.size, size * _MOST_GROWTH))
        self.size = max(self._smallest, min(affordable, largest))

    def batches(self, start: int, end: int) -> Iterator[slice]:
        """Cuts a range into slices, and times the work that the caller does on each."""
        while start < end:
            stop, began = min(start + self.size, end), perf_counter()
            yield slice(start, stop)
            self.record(stop - start, perf_counter() - began)
            start = stop
