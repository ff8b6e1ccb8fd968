"""The agents that do not search. They are plain Python, so they never wait for a compile."""

from random import Random

from cnsolve._game.position import Position
from cnsolve._game.rules import landing_cell, longest_run, opponent, shape_of
from cnsolve._play.agents.protocol import playable_columns


class RandomAgent:
    def __init__(self, random: Random) -> None:
        self._random = random

    def choose(self, position: Position) -> int:
        return self._random.choice(playable_columns(position))


class RulesAgent:
    """Wins; else blocks; else plays nearest the centre, where it makes the longest run."""

    def __init__(self, random: Random) -> None:
        self._random = random

    def choose(self, position: Position) -> int:
        shape, board, player = shape_of(position.geometry), position.board.tolist(), position.player

        def priority(column: int) -> tuple[int, ...]:
            cell = landing_cell(shape, board, column)
            own_run = longest_run(shape, board, cell, player)
            if own_run >= shape.connect:
                return (2,)
            if longest_run(shape, board, cell, opponent(player)) >= shape.connect:
                return (1,)
            return 0, -abs(2 * column - (shape.width - 1)), own_run

        priorities = {column: priority(column) for column in playable_columns(position)}
        highest = max(priorities.values())
        return self._random.choice([each for each in priorities if priorities[each] == highest])
