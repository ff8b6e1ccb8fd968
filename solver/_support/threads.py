"""Running kernels so that Ctrl-C, a deadline or another thread can stop them.

A signal cannot reach compiled code. So kernels run on worker threads and poll a flag, while the
calling thread waits in Python, where it can raise the flag.
"""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from typing import TypeVar

import numpy as np

from cnsolve._support.errors import OptionError

Result = TypeVar("Result")

_TICK_SECONDS = 0.05
_GRACE_SECONDS = 0.3


class Stop:
    """A request to stop searching: by `set()`, after `seconds`, or when its `parent` stops."""

    def __init__(self, seconds: float | None = None, parent: "Stop | None" = None) -> None:
        self.flag = np.zeros(1, np.int64)
        """What kernels poll. Only `run_workers` passes on a deadline or a parent's stop."""
        own_deadline = math.inf if seconds is None else time.perf_counter() + seconds
        self.deadline: float = min(own_deadline, parent.deadline if parent else math.inf)
        self._parent = parent

    def set(self) -> None:
        self.flag[0] = 1

    def is_set(self) -> bool:
        if self.seconds_left() <= 0 or (self._parent and self._parent.is_set()):
            self.set()
        return bool(self.flag[0])

    def seconds_left(self) -> float:
        return self.deadline - time.perf_counter()


def run_workers(
    work: Callable[[int], Result],
    workers: int,
    stop: Stop,
    on_tick: Callable[[], None] | None = None,
) -> list[Result]:
    """Calls `work(0)`, `work(1)`... on a thread each, and returns their results.

    `work` must return soon after `stop` is set. An error in a worker or in `on_tick`, which is
    called on this thread many times a second, sets `stop` and is raised here, as is Ctrl-C.
    """
    futures: list[Future[Result]] = []
    try:
        stop.is_set()
        futures.extend(_start(work, worker) for worker in range(workers))
        while True:
            timeout = _TICK_SECONDS if stop.is_set() else min(_TICK_SECONDS, stop.seconds_left())
            finished, running = wait(futures, max(timeout, 0), FIRST_EXCEPTION)
            for future in finished:
                future.result()
            if on_tick:
                on_tick()
            if not running:
                return [future.result() for future in futures]
    except BaseException:
        stop.set()
        wait(futures, _GRACE_SECONDS)  # A worker that is still compiling is left behind.
        raise


def _start(work: Callable[[int], Result], worker: int) -> Future[Result]:
    """Unlike an executor's threads, these never hold up the interpreter's exit."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work(worker))
        except BaseException as error:
            future.set_exception(error)

    try:
        threading.Thread(target=run, daemon=True, name=f"cnsolve-{worker}").start()
    except RuntimeError:
        raise OptionError(
            f"the system refused to start thread {worker + 1}; try fewer --threads"
        ) from None
    return future
