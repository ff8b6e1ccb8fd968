"""Games that an agent plays against itself, with a chance of random moves."""

from random import Random

import numpy as np

from cnsolve._game.lines import PLACED, Lines, boards_after, lengths
from cnsolve._game.position import trusted_position
from cnsolve._game.random_numbers import CERTAIN, Hashes, roll
from cnsolve._play.agents.names import parse_agent
from cnsolve._solver import Solver
from cnsolve._support.errors import AgentError, DatasetError


class AgentPlayers:
    patience = 200
    games_at_once = 1

    def __init__(self, name: str, randomness: float, solver: Solver, seed: int) -> None:
        spec = parse_agent(name)
        self._agent = spec.build(seed, solver)
        self.resumes = not spec.is_users_code
        self.random: Random | None = getattr(self._agent, "random", None)
        self._randomness = round(randomness * CERTAIN)
        self._geometry = solver.geometry

    def play_on(self, lines: Lines, dice: Hashes, goal: int, last: int) -> None:
        boards = boards_after(self._geometry, lines)
        for line, board, opening in zip(lines, boards, lengths(lines), strict=True):
            moves = None if line[0] >= PLACED else tuple(line[:opening].tolist())
            position = trusted_position(self._geometry, board, moves, 0)
            for ply in range(opening, last):
                with np.errstate(over="ignore"):  # The dice are meant to wrap around.
                    at_random = roll(dice, CERTAIN) < self._randomness
                    column = position.legal_moves[roll(dice, len(position.legal_moves))]
                if not at_random:
                    try:
                        column = self._agent.choose(position)
                    except AgentError as error:
                        raise DatasetError(str(error)) from error
                position = position.play(column)
                if position.is_over:
                    break
                line[ply] = column
