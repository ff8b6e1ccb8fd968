"""Reading what was pasted into the page. The page needs moves, so a bare board is given some."""

import re
from random import Random

from cnsolve._game.geometry import Geometry
from cnsolve._game.position import Position
from cnsolve._game.reading.links import link_geometry
from cnsolve._game.rules import player_to_move
from cnsolve._support.errors import PositionError, ZeroMoveError
from cnsolve.cli._input.text_files import position_in

_ATTEMPTS = 2000


def pasted_game(text: str, geometry: Geometry) -> dict[str, object]:
    text, note = position_in(text, zero_based=False), ""
    geometry = link_geometry(text, geometry)
    try:
        position = _parsed(text, geometry, zero_based=False)
    except ZeroMoveError:
        position, note = _parsed(text, geometry, zero_based=True), "Its columns count from 0."
    if (moves := position.moves) is None:
        moves, note = (
            _some_order(position),
            "A board has no order of moves, so this one is made up.",
        )
    return vars(geometry) | {"moves": moves, "note": note}


def _parsed(text: str, geometry: Geometry, zero_based: bool) -> Position:
    """The page has no options for how cells are spelled, so no error may offer any."""
    try:
        return Position.parse(text, geometry, zero_based=zero_based)
    except PositionError as error:
        reason, *offers = re.split(
            "(?:, so use|, and this is by the closest:) (?=`)", str(error), maxsplit=1
        )
        if not offers:
            raise
        advice = "write the top row first, with X for the player who began and O for the other"
        raise PositionError(f"{reason}; {advice}") from None


def _some_order(position: Position) -> tuple[int, ...]:
    geometry, random = position.geometry, Random(0)
    columns = position.board.reshape(geometry.height, geometry.width)[::-1].T.tolist()
    for _ in range(_ATTEMPTS):
        if moves := _taken_back([[cell for cell in each if cell] for each in columns], random):
            try:
                return Position.from_moves(moves, geometry).moves or ()
            except PositionError:  # The winning line was not the last to be made.
                continue
    if position.ply == 0:
        return ()
    raise PositionError("no game was found that leads to this board; paste its moves instead")


def _taken_back(stacks: list[list[int]], random: Random) -> list[int] | None:
    """Lifts the discs off in turn, mostly from high stacks, so that the last few have a choice."""
    moves: list[int] = []
    for ply in reversed(range(sum(map(len, stacks)))):
        tops = [at for at, stack in enumerate(stacks) if stack[-1:] == [player_to_move(ply)]]
        if not tops:
            return None
        moves += random.choices(tops, [len(stacks[at]) ** 2 for at in tops])
        stacks[moves[-1]].pop()
    return moves[::-1]
