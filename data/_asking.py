"""Asking an agent, which may be the user's own code, for its move."""

from numbers import Integral

from cnsolve._agents.protocol import Agent
from cnsolve._agents.users import described
from cnsolve._errors import CnsolveError, DatasetError
from cnsolve._game.position import Position


def legal_choice(agent: Agent, position: Position) -> int | None:
    """The agent's column, or None if that is not a legal move."""
    try:
        column: object = agent.choose(position)
    except (CnsolveError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise DatasetError(f"the agent failed in {position}: {described(error)}") from error
    is_legal = isinstance(column, Integral) and int(column) in position.legal_moves
    return int(column) if is_legal else None  # type: ignore[call-overload]
