"""Reporting the progress of labelling, with a warning about a hard row or a run of days."""

import time
from collections.abc import Callable
from typing import Literal

from cnsolve._support.progress import StageProgress, notices
from cnsolve.data._storage.schema import LabelKind

PATIENCE_SECONDS = 15

_DAY = 24 * 60 * 60
_UNITS = {"years": 365 * _DAY, "days": _DAY, "hours": 60 * 60, "minutes": 60}
_MORE_DISCS = (
    "positions with more discs solve far faster, and `nodes=20000` labels any board, "
    "with an estimate where that budget proves too little"
)
_ADVICE = {
    "exact": _MORE_DISCS,
    "weak": _MORE_DISCS,
    "depth": "a smaller `depth` is far faster",
    "budgeted": "fewer `nodes` or a smaller `depth` are far faster",
    "book": "a book of more `plies` has easier positions, but more of them",
}


def rough_duration(seconds: float) -> str:
    unit, size = next((each for each in _UNITS.items() if seconds >= 2 * each[1]), ("s", 1))
    return f"{float(f'{seconds / size:.2g}'):,.0f} {unit}"


class Forecast:
    def __init__(
        self,
        done: int,
        total: int,
        kind: LabelKind | Literal["book"],
        progress: StageProgress,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.done = self._resumed_at = done
        self._total = total
        self._advice = _ADVICE[kind]
        self._progress = progress
        self._clock = clock
        self._started = clock()
        self._warned = False
        self.tick(0)

    def tick(self, under_way: int) -> None:
        seconds, done = self._clock() - self._started, self.done + under_way
        self._progress("labelling", done, self._total)
        if not self._warned and seconds >= PATIENCE_SECONDS and done > self._resumed_at:
            days = seconds / (done - self._resumed_at) * (self._total - done) / _DAY
            if days >= 1:
                self._warned = True
                self._warn(f"at this rate the rest will take {days:,.1f} days")

    def stalled(self, row: int, position: str, seconds: float) -> None:
        self._warn(
            f"the position {position} (number {row + 1:,} of {self._total:,}) "
            f"is unsolved after {seconds:,.0f} s, and may take days"
        )

    def _warn(self, forecast: str) -> None:
        notices.warning("%s; %s", forecast, self._advice)
