"""What every agent is."""

from typing import TYPE_CHECKING, Protocol, runtime_checkable

from cnsolve._support.errors import PositionError

if TYPE_CHECKING:
    from cnsolve._game.position import Position


@runtime_checkable
class Agent(Protocol):
    def choose(self, position: "Position") -> int:
        """The 0-based column to play in an unfinished position."""
        ...


def playable_columns(position: "Position") -> tuple[int, ...]:
    if columns := position.legal_moves:
        return columns
    raise PositionError("the game is over, so there is no move to choose")
