"""The referee's end of a host process."""

import math
import threading
from typing import Any

from cnsolve._play.agents.names import AgentSpec
from cnsolve._play.child_process import Child
from cnsolve._play.host import Host
from cnsolve._support.errors import CnsolveError


class HostEndedError(CnsolveError):
    """The process ended, or was ended, before it answered."""


class HostProcess:
    """One thread makes calls, and any may close it. If the process ends, `start` makes another."""

    def __init__(self, specs: list[AgentSpec], solver_options: dict[str, Any]) -> None:
        self._set_up = specs, solver_options
        self._child: Child | None = None
        self._closed = False
        self._lock = threading.Lock()

    def start(self) -> None:
        """Has a process ready, with the agents' code loaded."""
        with self._lock:
            if self._child or self._closed:
                return
            self._child = Child(Host)
        self.call("set_up", *self._set_up)

    def call(self, method: str, *arguments: object, patience: float = math.inf) -> Any:
        """Calls a method of `Host`, and ends the process if that takes over `patience` seconds."""
        child = self._child
        try:
            if child is None:
                raise EOFError
            child.send((method, arguments))
            reply = child.receive(patience)
        except (EOFError, TimeoutError):
            self._end()
            raise HostEndedError("an agent's process ended without answering") from None
        if isinstance(reply, CnsolveError):
            raise reply
        return reply

    def close(self) -> None:
        self._closed = True
        self._end()

    def _end(self) -> None:
        with self._lock:
            child, self._child = self._child, None
        if child:
            child.end()
