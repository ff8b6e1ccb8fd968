"""Reading what was pasted into the page. The page needs moves, so a bare board is given some."""

from contextlib import suppress
from dataclasses import replace
from random import Random

from cnsolve._game.geometry import Geometry
from cnsolve._game.position import Position
from cnsolve._game.reading.choosing import SpellingError
from cnsolve._game.reading.spelling import DIGITS, Reading
from cnsolve._game.rules import player_to_move
from cnsolve._support.errors import PositionError, ZeroMoveError
from cnsolve.cli._input.one_position import geometry_in, position_in

_ATTEMPTS = 2000


def pasted_game(text: str, geometry: Geometry) -> dict[str, object]:
    """The game; or, if the discs do not show who began, `choices` with one for each player."""
    reading = Reading.of(geometry_in(text, geometry))
    try:
        return _game(text, reading)
    except ZeroMoveError:
        return _game(text, reading.counting_from(0)) | {"note": "Its columns count from 0."}
    except SpellingError as error:
        choices = [each for each in error.choices if not each.relative]
        if len({each.order for each in choices}) != 1:
            advice = "write the top row first, with X for the player who began and O for the other"
            raise PositionError(f"{error.reason}; {advice}") from None
    games = (
        _game(text, replace(reading, order=each.order, symbols=each.symbols))
        | {"began": (each.symbols or DIGITS)[1].upper()}
        for each in choices
    )
    return {"choices": list(games)}


def _game(text: str, reading: Reading) -> dict[str, object]:
    position = position_in("the text", text, reading)
    is_drawing = position.moves is None
    return vars(position.geometry) | {
        "moves": _some_order(position) if is_drawing else position.moves,
        "note": "A board has no order of moves, so this one is made up." * is_drawing,
        "is_drawing": is_drawing,
    }


def _some_order(position: Position) -> tuple[int, ...]:
    geometry, random = position.geometry, Random(0)
    columns = position.board.reshape(geometry.height, geometry.width)[::-1].T.tolist()
    for _ in range(_ATTEMPTS):
        with suppress(PositionError):  # It got stuck, or the winning line was not made last.
            moves = _taken_back([[cell for cell in each if cell] for each in columns], random)
            return Position.from_moves(moves, geometry).moves or ()
    raise PositionError("no game was found that leads to this board; paste its moves instead")


def _taken_back(stacks: list[list[int]], random: Random) -> list[int]:
    """Lifts the discs off in turn, mostly from high stacks, so that the last few have a choice."""
    moves: list[int] = []
    for ply in reversed(range(sum(map(len, stacks)))):
        tops = [at for at, stack in enumerate(stacks) if stack[-1:] == [player_to_move(ply)]]
        if not tops:
            raise PositionError("no column has the last mover's disc on top")
        moves += random.choices(tops, [len(stacks[at]) ** 2 for at in tops])
        stacks[moves[-1]].pop()
    return moves[::-1]
