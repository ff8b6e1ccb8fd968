"""A player that always answers in time, whatever state the engine is in."""

import os
import pickle
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, cast

from cnsolve._contest import engine_process
from cnsolve._contest.clock import Clock
from cnsolve._contest.engine_process import Request, Setup, send
from cnsolve._contest.stand_in import stand_in_move
from cnsolve._errors import CnsolveError
from cnsolve._game.position import Position
from cnsolve._progress import notices
from cnsolve._workers import Stop

_STAND_IN_SECONDS = 0.25
_ENDED = "ended"


class Contestant:
    """Plays the engine's move if it comes in time, and a stand-in's if not.

    The engine runs in a child process, which starts compiling at once and ends with this object.
    """

    def __init__(self, setup: Setup) -> None:
        self.geometry = setup.geometry
        self.has_failed = False
        """Whether the engine has reported an error, or has ended."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {engine_process.__name__} import main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )
        self.close = weakref.finalize(self, _end, self._process)
        self._messages: SimpleQueue[object] = SimpleQueue()
        self._has_ended = False
        self._lock = threading.Lock()
        arguments = (self._process.stdout, self._messages)
        threading.Thread(target=_receive, args=arguments, daemon=True).start()
        self._ask(setup)

    def choose(self, position: Position, clock: Clock) -> int:
        """A legal column. The position need not be valid, so long as it has one."""
        with self._lock:
            if self._is_busy:  # It is compiling, or still on an earlier move.
                self._answer(max(0, clock.waiting_time - _STAND_IN_SECONDS))
            if not self._is_busy and not self._has_ended:
                self._ask(Request(position.board, clock.thinking_time))
                column = self._answer(clock.last_moment)
                if column is not None:
                    return column
            notices.info("the engine has no move in time, so a simpler player chooses this one")
            return stand_in_move(position, Stop(min(_STAND_IN_SECONDS, clock.thinking_time)))

    def _ask(self, message: Setup | Request) -> None:
        self._is_busy = True
        with suppress(OSError):  # That the engine has ended shows in its messages.
            send(cast(IO[bytes], self._process.stdin), message)

    def _answer(self, seconds: float) -> int | None:
        """Waits for the engine's answer to what it was last asked, and returns it if a column."""
        try:
            message = self._messages.get(timeout=seconds)
        except Empty:
            return None
        self._is_busy = False
        self._has_ended = message is _ENDED
        if self._has_ended or isinstance(message, CnsolveError):
            self.has_failed = True
            notices.warning("the engine has ended" if self._has_ended else message)
        return message if isinstance(message, int) else None


def _receive(pipe: IO[bytes], messages: SimpleQueue[object]) -> None:
    with pipe, suppress(EOFError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(pipe))
    messages.put(_ENDED)


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    with suppress(OSError):
        cast(IO[bytes], process.stdin).close()
