"""The agents that do not search. They are plain Python, so they never wait for a compile."""

from dataclasses import dataclass
from random import Random

from cnsolve._game.position import Position
from cnsolve._game.rules import landing_cell, longest_run, opponent, shape_of
from cnsolve._play.agents.protocol import BaseAgent
from cnsolve._support.stopping import Limit


@dataclass
class RandomAgent(BaseAgent):
    random: Random

    def _choose(self, position: Position, limit: Limit) -> int:
        return self.random.choice(position.legal_moves)


@dataclass
class RulesAgent(BaseAgent):
    """Wins or blocks if it can. Otherwise it plays the most central column with the longest run."""

    random: Random

    def _choose(self, position: Position, limit: Limit) -> int:
        shape, board, player = shape_of(position.geometry), position.board.tolist(), position.player

        def priority(column: int) -> tuple[int, ...]:
            cell = landing_cell(shape, board, column)
            own_run = longest_run(shape, board, cell, player)
            if own_run >= shape.connect:
                return (2,)
            if longest_run(shape, board, cell, opponent(player)) >= shape.connect:
                return (1,)
            return 0, -abs(2 * column - (shape.width - 1)), own_run

        priorities = {column: priority(column) for column in position.legal_moves}
        highest = max(priorities.values())
        return self.random.choice([each for each in priorities if priorities[each] == highest])
