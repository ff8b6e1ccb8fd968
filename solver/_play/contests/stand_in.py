"""A move found in plain Python, for when the engine has none in time."""

from cnsolve._game.position import Position
from cnsolve._play.agents.names import make_agent
from cnsolve._support.stopping import Stop

_LOOKAHEAD = 3
"""The most moves of the opponent's within which a forced loss is looked for."""


def stand_in_move(position: Position, stop: Stop) -> int:
    """The move of `rules`. If that is seen to lose, the most central move that is not."""
    favourite = make_agent("rules").choose(position)
    middle = (position.geometry.width - 1) / 2
    candidates = sorted(
        position.legal_moves, key=lambda column: (column != favourite, abs(column - middle))
    )
    choice = favourite
    for moves in range(1, _LOOKAHEAD + 1):
        holding = (each for each in candidates if not _wins(position.play(each), moves, stop))
        found = next(holding, choice)
        if stop.is_set():
            break
        choice = found
    return choice


def _wins(position: Position, moves: int, stop: Stop) -> bool:
    """Whether the mover can force a line within so many moves. Once stopped, it may be wrong."""
    if stop.is_set():
        return False
    children = [position.play(column) for column in position.legal_moves]
    if any(child.winner for child in children):
        return True
    return moves > 1 and any(
        all(_wins(child.play(reply), moves - 1, stop) for reply in child.legal_moves)
        for child in children
        if not child.is_over
    )
