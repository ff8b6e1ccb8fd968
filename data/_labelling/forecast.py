"""Reporting the progress of labelling, with a warning if it is going to take days."""

import time
from collections.abc import Callable

from cnsolve._support.progress import StageProgress, notices

_PATIENCE_SECONDS = 15
_DAY = 24 * 60 * 60
_ADVICE = {
    False: "later `plies` solve far faster, and `depth` gives estimates at any ply",
    True: "a smaller `depth` is far faster",
}


class Forecast:
    def __init__(
        self,
        done: int,
        total: int,
        estimates: bool,
        progress: StageProgress,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.done = self._resumed_at = self._furthest = done
        self._total = total
        self._advice = _ADVICE[estimates]
        self._progress = progress
        self._clock = clock
        self._started = self._advanced = clock()
        self._warned = False
        self.tick(0)

    def finished(self, rows: int) -> None:
        self.done += rows
        self.tick(0)

    def tick(self, under_way: int) -> None:
        now, done = self._clock(), self.done + under_way
        if done > self._furthest:
            self._furthest, self._advanced = done, now
        self._progress("labelling", done, self._total)
        if self._warned or now - self._started < _PATIENCE_SECONDS:
            return
        if now - self._advanced >= _PATIENCE_SECONDS:
            self._warn(f"no row was finished in {_PATIENCE_SECONDS} s, so this may take days")
        else:
            days = (now - self._started) / (done - self._resumed_at) * (self._total - done) / _DAY
            if days >= 1:
                self._warn(f"at this rate the labels will take {days:,.1f} days")

    def _warn(self, forecast: str) -> None:
        self._warned = True
        notices.warning("%s; %s", forecast, self._advice)
