"""Asking an agent, which may be the user's own code, for its move."""

from cnsolve._game.position import Position
from cnsolve._play.agents.faults import Fault, choice_or_fault
from cnsolve._play.agents.protocol import Agent
from cnsolve._play.agents.users import described
from cnsolve._support.errors import CnsolveError, DatasetError


def legal_choice(agent: Agent, position: Position) -> int | None:
    """The agent's column, or None if that is not a legal move."""
    match choice := choice_or_fault(agent, position):
        case Fault(error=CnsolveError() | MemoryError() as error):
            raise error
        case Fault(error=BaseException() as error):
            raise DatasetError(f"the agent failed in {position}: {described(error)}") from error
    return None if isinstance(choice, Fault) else choice
