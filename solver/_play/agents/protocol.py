"""What every agent is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol, SupportsIndex, runtime_checkable

from cnsolve._game.position import Position
from cnsolve._support.errors import PositionError
from cnsolve._support.stopping import NO_LIMIT, Limit


@runtime_checkable
class Agent(Protocol):
    def choose(self, position: Position) -> int:
        """The 0-based column to play in an unfinished position."""
        ...


AnyAgent = str | Agent | type[Agent] | Callable[[Position], SupportsIndex]
"""A name, an object with `choose`, a class of such objects, or a function."""


class BaseAgent(ABC):
    """An `Agent` as cnsolve runs it. Users' agents are wrapped in one; see `users.py`."""

    def prepare(self) -> None:  # noqa: B027
        """Compiles or loads all that a game could need, so that no move has to wait for that."""

    def choose(self, position: Position, limit: Limit = NO_LIMIT) -> int:
        """An agent that searches plays the best move found so far when `limit` is reached."""
        if position.is_over:
            raise PositionError("the game is over, so there is no move to choose")
        return self._choose(position, limit)

    @abstractmethod
    def _choose(self, position: Position, limit: Limit) -> int: ...
