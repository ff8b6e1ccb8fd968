"""Progress, on stderr: a bar on a terminal, and elsewhere a line every half minute."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from functools import partial

import cnsolve
from cnsolve._support.progress import Progress, StageProgress
from cnsolve.cli._output.messages import tell

_SECONDS_BETWEEN_LINES = 30
_SECONDS_BEFORE_A_BAR = 1
_BAR_WIDTH = 16

_Line = Callable[[], str]
_Counts = Callable[[], tuple[int, int] | None]
"""Gives the work done, and its total or 0 if that is not known; None before the work begins."""


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress]:
    """A callback that shows the work done, the rate and the time left."""
    status = _Status()
    with _shown(lambda: status.line(time.monotonic()), status.counts):
        yield partial(status.report, unit)


@contextmanager
def stage_bars() -> Iterator[StageProgress]:
    """The same for the stages of work on a dataset, one after another."""
    status = _Status()
    with _shown(lambda: status.line(time.monotonic()), status.counts):
        yield lambda stage, done, total: status.report(f"rows, {stage}", done, total)


def search_status(solver: "cnsolve.Solver") -> AbstractContextManager[None]:
    """A search has no total, so this shows its time, its nodes and its bounds so far."""
    started, first = time.monotonic(), solver.nodes

    def line() -> str:
        text = f"after {_duration(time.monotonic() - started)}, {solver.nodes - first:,} nodes"
        bounds = solver.bounds_so_far
        return f"{text}: the score is from {bounds[0]} to {bounds[1]}" if bounds else text

    return _shown(line, lambda: (0, 0))


@contextmanager
def _shown(line: _Line, counts: _Counts) -> Iterator[None]:
    """From a thread, since some work goes on for hours without a report."""
    ended, is_terminal = threading.Event(), sys.stderr.isatty()

    def show() -> None:
        while not ended.wait(_SECONDS_BEFORE_A_BAR if is_terminal else _SECONDS_BETWEEN_LINES):
            if not is_terminal:
                tell(line())
            elif counts():  # Until then, the user may still be typing the input.
                _draw_bar(line, counts, ended)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        if is_terminal:  # The bar must be gone before any result is printed.
            thread.join()


def _draw_bar(line: _Line, counts: _Counts, ended: threading.Event) -> None:
    """On one row. In a narrow terminal the bar gives way first, and then the line is cut short."""
    from rich import console, live, progress_bar, table, text

    def drawn() -> table.Table:
        done, total = counts() or (0, 0)
        row = table.Table.grid(table.Column(), table.Column(no_wrap=True), padding=(0, 1))
        row.add_row(progress_bar.ProgressBar(total or None, done, _BAR_WIDTH), text.Text(line()))
        return row

    stderr = console.Console(stderr=True)
    with live.Live(console=stderr, get_renderable=drawn, transient=True, redirect_stdout=False):
        ended.wait()


class _Status:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._latest = "", 0, 0, 0, self._started

    def report(self, unit: str, done: int, total: int) -> None:
        old_unit, _, old_total, first, since = self._latest
        if (unit, total) != (old_unit, old_total):
            # Work resumed from an earlier run does not count towards the rate.
            first, since = done, time.monotonic()
        self._latest = unit, done, total, first, since

    def counts(self) -> tuple[int, int] | None:
        unit, done, total, *_ = self._latest
        return (done, total) if unit else None

    def line(self, now: float) -> str:
        unit, done, total, first, since = self._latest
        elapsed, rate = _duration(now - self._started), (done - first) / max(now - since, 1e-3)
        if not unit or 0 < total <= done:
            return f"after {elapsed}, still working"
        speed = f"{rate:,.0f}/s" if rate >= 10 else f"{rate:.2g}/s"
        if total == 0:
            return f"after {elapsed}, {done:,} {unit}: {speed}"
        left = f"{_duration((total - done) / rate)} left" if rate > 0 else "time left unknown"
        return f"after {elapsed}, {done:,} of {total:,} {unit}: {speed}, {left}"


def _duration(seconds: float) -> str:
    return str(timedelta(seconds=round(min(seconds, timedelta.max.days * 86_400))))
