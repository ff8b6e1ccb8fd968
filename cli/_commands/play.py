"""`cnsolve play`: a game in the terminal."""

from typing import Annotated

import cnsolve
from cnsolve._game.notation import EMPTY_BOARD
from cnsolve._support.limits import real_number, whole_number
from cnsolve.cli import _options as options
from cnsolve.cli._command import argument, flag
from cnsolve.cli._output.numbering import Numbering


def play(
    first: Annotated[str, argument("[X]", "human, or an agent such as rules or best.")] = "human",
    second: Annotated[str, argument("[O]", "Who plays second.")] = "best",
    position: Annotated[
        str, flag("--position POSITION", "Start from these moves, or this grid or link.", False)
    ] = EMPTY_BOARD,
    delay: Annotated[float, flag("--delay SECONDS", "Wait before each agent's move.")] = 0,
    seed: options.OptionalSeed = None,
    *,
    game: options.GameFlags,
    spelling: options.SpellingFlags,
    resources: options.ResourceFlags,
) -> None:
    """Play a game in the terminal, or watch two agents play."""
    from cnsolve.cli._games.terminal import TerminalGame

    geometry = game.geometry_for(position)
    solver = resources.solver(geometry)
    whole_number("`seed`", seed or 0, 0)
    delay = real_number("`delay`", delay)
    start = cnsolve.Position.parse(position, geometry, **vars(spelling))
    TerminalGame(start, (first, second), solver, seed, delay, Numbering(spelling.zero_based)).run()
