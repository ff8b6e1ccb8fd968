"""A player that always answers in time, whatever state the engine is in."""

import threading
import weakref

from cnsolve._game.position import Position
from cnsolve._play.child_process import Child
from cnsolve._play.contests.clock import Clock
from cnsolve._play.contests.engine_process import Engine, Request, Setup
from cnsolve._play.contests.stand_in import stand_in_move
from cnsolve._support.errors import CnsolveError
from cnsolve._support.progress import notices
from cnsolve._support.threads import Stop

_STAND_IN_SECONDS = 0.25


class Contestant:
    """Plays the engine's move if it comes in time, and a stand-in's if not.

    The engine runs in a child process, which starts compiling at once and ends with this object.
    """

    def __init__(self, setup: Setup) -> None:
        self.geometry = setup.geometry
        self.has_failed = False
        """Whether the engine has reported an error, or has ended."""
        self._engine = Child(Engine)
        self.close = weakref.finalize(self, self._engine.end)
        self._is_set_up = False
        self._has_ended = False
        self._lock = threading.Lock()
        self._ask(setup)

    def choose(self, position: Position, clock: Clock) -> int:
        """A legal column. The position need not be valid, so long as it has one."""
        with self._lock:
            if self._is_busy:  # It is compiling, or still on an earlier move.
                self._answer(max(0, clock.waiting_time - _STAND_IN_SECONDS))
            if self._is_set_up and not self._is_busy and not self._has_ended:
                self._ask(Request(position.board, clock.thinking_time))
                column = self._answer(clock.last_moment)
                if column is not None:
                    return column
            notices.info("the engine has no move in time, so a simpler player chooses this one")
            return stand_in_move(position, Stop(min(_STAND_IN_SECONDS, clock.thinking_time)))

    def _ask(self, message: Setup | Request) -> None:
        self._is_busy = True
        self._engine.send(message)

    def _answer(self, seconds: float) -> int | None:
        """Waits for the engine's answer to what it was last asked, and returns it if a column."""
        try:
            reply = self._engine.receive(seconds)
        except TimeoutError:
            return None
        except EOFError:
            reply, self._has_ended = CnsolveError("the engine has ended"), True
        self._is_busy = False
        self._is_set_up |= reply is None
        if isinstance(reply, CnsolveError):
            self.has_failed = True
            notices.warning(reply)
        return reply if isinstance(reply, int) else None
