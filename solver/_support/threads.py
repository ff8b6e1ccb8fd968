"""Running kernels so that Ctrl-C, a deadline or another thread can stop them.

A signal cannot reach compiled code. So kernels run on worker threads and poll a flag, while the
calling thread waits in Python, where it can raise the flag.
"""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from typing import TypeVar

from cnsolve._support.errors import OptionError
from cnsolve._support.stopping import Stop

Result = TypeVar("Result")

TICK_SECONDS = 0.05
_GRACE_SECONDS = 0.3


def run_workers(
    work: Callable[[int], Result],
    workers: int,
    stop: Stop,
    on_tick: Callable[[], None] | None = None,
    tick: float = TICK_SECONDS,
) -> list[Result]:
    """Calls `work(0)`, `work(1)`... on a thread each, and returns their results.

    `work` must return soon after `stop` is set. `on_tick` is called on this thread every `tick`
    seconds. Ctrl-C, or an error in either function, sets `stop` and is raised here.
    """
    futures: list[Future[Result]] = []
    try:
        stop.is_set()
        futures.extend(_start(work, worker) for worker in range(workers))
        while True:
            timeout = tick if stop.is_set() else min(tick, stop.seconds_left())
            finished, running = wait(futures, max(timeout, 0), FIRST_EXCEPTION)
            stop.advance_clock()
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
            f"the system refused to start thread {worker + 1}; try fewer `threads`"
        ) from None
    return future
