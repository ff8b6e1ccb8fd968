"""Games that an agent plays against itself, with a chance of random moves."""

import numpy as np

from cnsolve._game.lines import PLACED, Lines, boards_after, lengths
from cnsolve._game.position import Position, trusted_position
from cnsolve._game.random_numbers import CERTAIN, Hashes, roll
from cnsolve._play.agents.names import build_agent, parse_agent
from cnsolve._solver import Solver
from cnsolve._support.errors import DatasetError
from cnsolve.data._asking import legal_choice


class AgentPlayers:
    patience = 200
    games_at_once = 1

    def __init__(self, name: str, randomness: float, solver: Solver, seed: int) -> None:
        self._agent = build_agent(parse_agent(name), seed=seed, solver=solver)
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
                    column = self._choice(position)
                position = position.play(column)
                if position.is_over:
                    break
                line[ply] = column

    def _choice(self, position: Position) -> int:
        column = legal_choice(self._agent, position)
        if column is None:
            raise DatasetError(f"the sampler's agent chose an illegal move in {position}")
        return column
