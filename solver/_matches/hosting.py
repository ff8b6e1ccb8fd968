"""The referee's end of a host process."""

import math
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from time import perf_counter
from typing import Any

from cnsolve._agents.names import AgentSpec
from cnsolve._errors import CnsolveError

_RUN_HOST = (
    "import sys; sys.path[:] = sys.argv[1:]; from cnsolve._matches.host import serve; serve()"
)


class HostEndedError(CnsolveError):
    """The process ended, or was ended, before it answered."""


class HostProcess:
    """One thread makes calls, and any may end the process. The next call starts another."""

    def __init__(self, specs: list[AgentSpec], solver_options: dict[str, Any]) -> None:
        self._set_up = specs, solver_options
        self._process: subprocess.Popen[bytes] | None = None
        self._deadline = math.inf
        self._closed = False
        self._lock = threading.Lock()

    def start(self) -> None:
        """Has a process ready, with the agents' code loaded."""
        with self._lock:
            if self._process or self._closed:
                return
            # In a session of its own it never sees Ctrl-C, which is for the referee to handle.
            self._process = subprocess.Popen(
                [sys.executable, "-c", _RUN_HOST, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
            )
        self.call("set_up", *self._set_up)

    def call(self, method: str, *arguments: object, patience: float = math.inf) -> Any:
        """Calls a method of `Host`. After `patience` seconds, `end_if_overdue` gives it up."""
        process = self._process
        self._deadline = perf_counter() + patience
        try:
            if not (process and process.stdin and process.stdout):
                raise EOFError
            pickle.dump((method, arguments), process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self._end()
            raise HostEndedError("an agent's process ended without answering") from None
        finally:
            self._deadline = math.inf
        if isinstance(reply, CnsolveError):
            raise reply
        return reply

    def end_if_overdue(self) -> None:
        if perf_counter() > self._deadline:
            self._end()

    def close(self) -> None:
        self._closed = True
        self._end()

    def _end(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()
