"""Asking for a move from an agent that may be the user's own, and so may do anything."""

from numbers import Integral
from typing import NamedTuple

from cnsolve._game.position import Position
from cnsolve._play.agents.protocol import Agent
from cnsolve._play.agents.users import described
from cnsolve._support.errors import CnsolveError


class Fault(NamedTuple):
    """Why an agent has no move."""

    reason: str
    error: BaseException | None = None
    """What it raised, if it did."""


def choice_or_fault(agent: Agent, position: Position) -> int | Fault:
    try:
        column: object = agent.choose(position)
    except (Exception, SystemExit) as error:
        return Fault(f"it raised {described(error)}", error)
    if not isinstance(column, Integral) or isinstance(column, bool):
        return Fault(f"it returned a {type(column).__name__}, not a column")
    if int(column) not in position.legal_moves:
        return Fault(f"it returned {column}, but could play only {list(position.legal_moves)}")
    return int(column)


def checked_choice(agent: Agent, position: Position) -> int:
    """The agent's column, or a one-line error if it has none that can be played."""
    choice = choice_or_fault(agent, position)
    if isinstance(choice, Fault):
        raise CnsolveError(f"the agent failed on {position}: {choice.reason}")
    return choice
