"""Telling whether boards obey the rules, and who has won.

For speed, each row of a board becomes one integer, with a bit for each of the first player's discs
in its lower half and a bit for each of the second player's in its upper half.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import Boards, Shape, shape_of
from cnsolve._jit.decorators import inline, kernel
from cnsolve._jit.records import Int64s, widened

_HALF = 32
_FIRST_PLAYERS = (1 << _HALF) - 1


class Fault(IntEnum):
    """What is wrong with a board. These are negative, so that none can be taken for a winner."""

    FLOATING_DISC = -1
    IMPOSSIBLE_COUNTS = -2
    TWO_WINNERS = -3
    PLAY_AFTER_WIN = -4


FAULT_REASONS = {
    Fault.FLOATING_DISC: "a disc floats above an empty cell (the top row comes first)",
    Fault.IMPOSSIBLE_COUNTS: "the first player must have as many discs as the second, or one more",
    Fault.TWO_WINNERS: "both players have a line",
    Fault.PLAY_AFTER_WIN: "play went on after a win",
}


def verdicts(geometry: Geometry, boards: Boards) -> NDArray[np.int8]:
    """For each board of cells 0, 1 and 2: its Fault, or else its winner, or else 0."""
    found = np.empty(len(boards), np.int8)
    _judge_all(shape_of(geometry), boards, np.empty(geometry.height, np.int64), found)
    return found


@kernel
def _judge_all(shape: Shape, boards: Boards, rows: Int64s, found: NDArray[np.int8]) -> None:
    for index in range(len(boards)):
        lead = floating = above = 0
        for row in range(shape.height):
            discs = 0
            for column in range(shape.width):
                cell = widened(boards[index, np.uint64(row * shape.width + column)])
                discs = discs << 1 | cell & 1 | cell >> 1 << _HALF
                lead += (cell & 1) - (cell >> 1)
            floating |= above & ~_occupied(discs)
            rows[row], above = discs, _occupied(discs)
        if floating:
            found[index] = Fault.FLOATING_DISC.value
        elif lead != 0 and lead != 1:
            found[index] = Fault.IMPOSSIBLE_COUNTS.value
        else:
            found[index] = _winner(shape, rows, 1 if lead else 2)


@inline
def _occupied(discs: int) -> int:
    return (discs | discs >> _HALF) & _FIRST_PLAYERS


@inline
def _winner(shape: Shape, rows: Int64s, moved_last: int) -> int:
    ends = _line_ends(shape, rows)
    if ends == 0:
        return 0
    if ends & _FIRST_PLAYERS and ends >> _HALF:
        return Fault.TWO_WINNERS.value
    winner = 2 if ends >> _HALF else 1
    if winner == moved_last and _one_disc_made_every_line(shape, rows, winner):
        return winner
    return Fault.PLAY_AFTER_WIN.value


@inline
def _line_ends(shape: Shape, rows: Int64s) -> int:
    """Bits that are set in a player's half if that player has a line."""
    ends = 0
    for top in range(shape.height):
        flat = upright = leftwards = rightwards = rows[top]
        for step in range(1, shape.connect):
            below = rows[top + step] if top + step < shape.height else 0
            flat = flat >> 1 & rows[top]
            upright &= below
            leftwards = leftwards << 1 & below
            rightwards = rightwards >> 1 & below
        ends |= flat | upright | leftwards | rightwards
    return ends


@inline
def _one_disc_made_every_line(shape: Shape, rows: Int64s, player: int) -> bool:
    """Whether lifting one of the player's top discs leaves no line."""
    shift, above = _HALF * (player - 1), 0
    for row in range(shape.height):
        discs = rows[row]
        on_top = discs & (_FIRST_PLAYERS & ~above) << shift
        while on_top:
            rows[row] = discs ^ on_top & -on_top
            if _line_ends(shape, rows) == 0:
                return True
            on_top &= on_top - 1
        rows[row], above = discs, _occupied(discs)
    return False
