"""Labelling on a Dask cluster. Only boards and labels travel, so no file system is shared."""

import functools
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import distributed
from distributed.comm.addressing import get_address_host_port
from distributed.utils import silence_logging_cmgr

from cnsolve import __version__
from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import Boards
from cnsolve._solver import Solver
from cnsolve._support.errors import DatasetError, OptionError
from cnsolve._support.progress import notices
from cnsolve._support.resources import memory_budget
from cnsolve.data._labelling.labeller import Group, Labelled, Labeller, Resources
from cnsolve.data._storage.schema import Columns

_CONNECT_SECONDS = 10
_TICK_SECONDS = 0.05
_GROUPS_A_THREAD = 2
"""One runs while the next travels."""

_solver_lock = threading.Lock()


@contextmanager
def connected(labeller: Labeller, resources: Resources) -> Iterator["ClusterRunner"]:
    address = str(resources.scheduler)
    try:
        get_address_host_port(address, strict=False)
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError:
        raise OptionError(
            f"a scheduler's address is like tcp://HOST:8786, not {address!r}"
        ) from None
    except OSError:
        raise DatasetError(f"no Dask scheduler answers at {address}") from None
    try:
        yield ClusterRunner(client, labeller, resources)
    finally:
        # Dask logs a traceback for closing a client whose scheduler is lost.
        with suppress(OSError), silence_logging_cmgr(logging.CRITICAL):
            client.close(timeout=0.5)


class ClusterRunner:
    """Keeps every worker thread supplied. Dask gives a lost worker's groups to the others."""

    def __init__(self, client: Any, labeller: Labeller, resources: Resources) -> None:
        self._client = client
        self._task = functools.partial(_label_on_worker, __version__, labeller, resources)
        self._threads = 0

    def prepare(self) -> None:
        with _losses_explained():
            if not self._client.nthreads():
                notices.info("waiting for a worker to join the cluster")
            self._submit(None).result()

    def groups_at_once(self) -> int:
        return _GROUPS_A_THREAD * max(1, self._threads)

    def run(self, groups: Iterator[Group], tick: Callable[[int], None]) -> Iterator[Labelled]:
        running: dict[Any, Group] = {}
        while True:
            with _losses_explained():
                self._threads = sum(self._client.nthreads().values())
            for group in islice(groups, max(0, self.groups_at_once() - len(running))):
                with _losses_explained():
                    running[self._submit(group.boards)] = group
            if not running:
                return
            finished = [future for future in running if future.done()]
            if not finished:
                time.sleep(_TICK_SECONDS)
            for future in finished:
                with _losses_explained():
                    answers, seconds = future.result()
                yield Labelled(running.pop(future), answers, seconds)
            tick(0)

    def _submit(self, boards: Boards | None) -> Any:
        return self._client.submit(self._task, boards, pure=False)


@contextmanager
def _losses_explained() -> Iterator[None]:
    try:
        yield
    except distributed.KilledWorker:
        raise DatasetError("workers keep dying; try a smaller `memory`, which resumes") from None
    except ImportError as error:
        raise DatasetError(f"cnsolve must be installed on every worker ({error})") from None
    except (CancelledError, OSError):
        raise DatasetError("lost the cluster; run the command again to resume") from None


def _label_on_worker(
    version: str, labeller: Labeller, resources: Resources, boards: Boards | None
) -> tuple[Columns, float]:
    """Without boards, it only prepares the worker."""
    if version != __version__:
        raise DatasetError(f"a worker has cnsolve {__version__}, but this is {version}")
    worker = distributed.get_worker()
    with _solver_lock:
        solver = _worker_solver(labeller.geometry, resources, worker.memory_manager.memory_limit)
        labeller.prepare(solver)
    if boards is None:
        return {}, 0
    task = worker.state.tasks.get(worker.get_current_task())

    def stop_if_unwanted(done: int, total: int) -> None:
        """Dask cannot interrupt a task, and a hard group would hold this thread for days."""
        if task is None or task.state == "cancelled":
            raise DatasetError("the group was cancelled")

    started = time.perf_counter()
    return labeller.answers(solver, boards, stop_if_unwanted), time.perf_counter() - started


@functools.lru_cache(maxsize=1)
def _worker_solver(geometry: Geometry, resources: Resources, worker_limit: int | None) -> Solver:
    """One for the worker process: its threads share the table, and it lasts from task to task."""
    memory = resources.memory or memory_budget(None)
    if resources.memory is None and worker_limit:
        memory = min(int(memory), worker_limit // 4)
    return replace(resources, threads=resources.threads or 1, memory=memory).solver(geometry)
