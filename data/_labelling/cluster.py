"""Labelling on a Dask cluster. Only boards and labels travel, so no file system is shared."""

import functools
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

import distributed
from distributed.comm.addressing import get_address_host_port
from distributed.utils import silence_logging_cmgr

from cnsolve import __version__
from cnsolve._game.geometry import Geometry
from cnsolve._solver import Solver
from cnsolve._support.errors import DatasetError, OptionError
from cnsolve._support.limits import MIN_MEMORY
from cnsolve._support.progress import notices
from cnsolve._support.resources import format_size, memory_budget
from cnsolve.data._labelling.labeller import Labeller, Resources
from cnsolve.data._labelling.runner import Group, Outcome, Work, attempt

_CONNECT_SECONDS = 10
_TICK_SECONDS = 0.05
_GROUPS_A_THREAD = 2
"""One runs while the next travels."""
_UNPAUSED_SHARE = 0.75
"""Dask pauses a worker at 80% of its memory limit until it uses less, which it never would."""
_WORKER_BYTES = 350 << 20
"""What a worker needs besides its table, while it compiles."""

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


class _Job(NamedTuple):
    version: str
    options: dict[str, Any]
    """The labeller's, as they are here. A worker's heuristic or book may be another."""
    labeller: Labeller
    resources: Resources


class ClusterRunner:
    """Keeps every worker thread supplied. Dask gives a lost worker's groups to the others."""

    def __init__(self, client: Any, labeller: Labeller, resources: Resources) -> None:
        self._client = client
        self._job = _Job(__version__, labeller.options, labeller, resources)
        self._threads: int | None = None

    def prepare(self) -> None:
        with _losses_explained():
            future = self._submit(_prepare_worker)
            self._count_threads()
            while not future.done():
                time.sleep(_TICK_SECONDS)
                self._count_threads()
            if smaller := future.result():
                notices.info(
                    "a worker's memory limit leaves %s for its table, less than `memory`",
                    format_size(smaller),
                )

    def groups_at_once(self) -> int:
        return _GROUPS_A_THREAD * self.solving_at_once()

    def solving_at_once(self) -> int:
        return self._threads or 1

    def run(self, work: Work) -> None:
        running: dict[Any, Group] = {}
        while True:
            with _losses_explained():
                self._count_threads()
            while len(running) < self.groups_at_once() and (group := work.take()):
                with _losses_explained():
                    future = self._submit(_label_on_worker, group)
                running[future] = group
            if not running:
                return
            finished = [future for future in running if future.done()]
            if not finished:
                time.sleep(_TICK_SECONDS)
            for future in finished:
                with _losses_explained():
                    outcome = future.result()
                work.keep(running.pop(future), outcome)
            work.tick(0)

    def _submit(self, task: Callable[..., object], *arguments: object) -> Any:
        """As one callable, since Dask would take tuples among the arguments apart."""
        return self._client.submit(functools.partial(task, self._job, *arguments), pure=False)

    def _count_threads(self) -> None:
        before, self._threads = self._threads, sum(self._client.nthreads().values())
        if self._threads == 0 and before is None:
            notices.info("waiting for a worker to join the cluster")
        elif self._threads == 0 and before:
            notices.warning("no worker is left in the cluster; waiting for one to join")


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


def _prepare_worker(job: _Job) -> int | None:
    """Returns the size of the worker's table, if that is less than was asked for."""
    _prepared_solver(job)
    asked, limit = job.resources.memory, distributed.get_worker().memory_manager.memory_limit
    size = table_bytes(asked, limit)
    return size if asked is not None and size < memory_budget(asked) else None


def _label_on_worker(job: _Job, group: Group) -> Outcome:
    solver, worker = _prepared_solver(job), distributed.get_worker()
    task = worker.state.tasks.get(worker.get_current_task())

    def stop_if_unwanted(_: int) -> None:
        """Dask cannot interrupt a task, and a hard group would hold this thread for days."""
        if task is None or task.state == "cancelled":
            raise DatasetError("the group was cancelled")

    outcomes: list[Outcome] = []
    attempt(job.labeller, solver, group, stop_if_unwanted, lambda _, each: outcomes.append(each))
    return outcomes[0]


def _prepared_solver(job: _Job) -> Solver:
    if job.version != __version__:
        raise DatasetError(f"a worker has cnsolve {__version__}, but this is {job.version}")
    options = _worker_options(job.labeller)
    if job.options.get("book") != options.get("book"):
        raise DatasetError(
            "a worker has another opening book; install the same, or use `book=False`"
        )
    if job.options != options:
        raise DatasetError(
            f"a worker has another version of the heuristic {job.labeller.heuristic}"
        )
    limit = distributed.get_worker().memory_manager.memory_limit
    with _solver_lock:
        solver = _worker_solver(job.labeller.geometry, job.resources, limit)
        job.labeller.prepare(solver)
    return solver


@functools.lru_cache(maxsize=1)
def _worker_options(labeller: Labeller) -> dict[str, Any]:
    return labeller.options


@functools.lru_cache(maxsize=1)
def _worker_solver(geometry: Geometry, resources: Resources, worker_limit: int | None) -> Solver:
    """One for the worker process: its threads share the table, and it lasts from task to task."""
    memory = table_bytes(resources.memory, worker_limit)
    return replace(resources, threads=resources.threads or 1, memory=memory).solver(geometry)


def table_bytes(asked: int | str | None, worker_limit: int | None) -> int:
    size = memory_budget(asked)
    if not worker_limit:
        return size
    room = int(worker_limit * _UNPAUSED_SHARE) - _WORKER_BYTES
    if room < MIN_MEMORY:
        raise DatasetError(
            f"a worker's memory limit of {format_size(worker_limit)} is too low; "
            "start the workers with at least 512MB each"
        )
    return min(size, room, worker_limit // 4 if asked is None else room)
