"""Asking for a move from an agent that may be the user's own, and so may do anything."""

from cnsolve._agents.protocol import Agent
from cnsolve._agents.users import described
from cnsolve._errors import CnsolveError
from cnsolve._game.position import Position


def checked_choice(agent: Agent, position: Position) -> int:
    """The agent's column, or a one-line error if it fails or its column cannot be played."""
    try:
        column = agent.choose(position)
        position.play(column)
    except (Exception, SystemExit) as error:
        reason = str(error) if isinstance(error, CnsolveError) else described(error)
        raise CnsolveError(f"the agent failed on {position}: {reason}") from error
    return int(column)
