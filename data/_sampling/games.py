"""Games for the `careful` and `random` samplers. Each stops before a move that would end it."""

from typing import Protocol

import numpy as np

from cnsolve._game.geometry import Geometry
from cnsolve._game.lines import END, Lines, set_up, wins_at
from cnsolve._game.random_numbers import CERTAIN, Hashes, roll
from cnsolve._game.rules import (
    EMPTY,
    NO_CELL,
    Board,
    Shape,
    landing_cell,
    opponent,
    player_to_move,
    shape_of,
)
from cnsolve._jit.decorators import kernel, subroutine

_TAKE_BACKS = 24
"""How often a game that ends too early may undo moves and retry, so as to reach late plies."""


class Players(Protocol):
    patience: int
    """After this many games in a row with no new position at a ply, that ply counts as *dry*."""
    games_at_once: int
    """The smallest batch of games that is worth a call to `play_on`."""

    def play_on(self, lines: Lines, dice: Hashes, goal: int, last: int) -> None:
        """Continues each line, to the ply `goal` if it can, and no further than `last`."""


class RandomPlayers:
    """Each move is uniformly random with probability `randomness`, and otherwise careful."""

    patience = 500
    games_at_once = 16

    def __init__(self, geometry: Geometry, randomness: float) -> None:
        self._geometry = geometry
        self._randomness = round(randomness * CERTAIN)

    def play_on(self, lines: Lines, dice: Hashes, goal: int, last: int) -> None:
        boards = np.zeros((len(lines), self._geometry.cells), np.int8)
        scratch = np.empty((2, self._geometry.cells), np.int64)
        shape = shape_of(self._geometry)
        _play_all(shape, lines, boards, dice, self._randomness, goal, last, scratch)


@kernel
def _play_all(
    shape: Shape,
    lines: Lines,
    boards: Lines,
    dice: Hashes,
    randomness: int,
    goal: int,
    last: int,
    scratch: np.ndarray,
) -> None:
    cells_played, choices = scratch[0], scratch[1]
    for game in range(len(lines)):
        line, board = lines[game], boards[game]
        opening = ply = set_up(shape, board, line)
        take_backs = 0
        while ply < last:
            player = player_to_move(ply)
            if roll(dice, CERTAIN) < randomness:
                cell = choices[roll(dice, _landing_cells(shape, board, choices))]
            else:
                cell = _careful_cell(shape, board, player, dice, choices)
            if not wins_at(shape, board, cell, player):
                board[cell], line[ply], cells_played[ply] = player, cell % shape.width, cell
                ply += 1
            elif ply < goal and take_backs < _TAKE_BACKS:
                take_backs += 1
                for _ in range(min(ply - opening, 2 + roll(dice, 4 + take_backs // 2))):
                    ply -= 1
                    board[cells_played[ply]], line[ply] = EMPTY, END
            else:
                break


@subroutine
def _careful_cell(
    shape: Shape, board: Board, player: int, dice: Hashes, choices: np.ndarray
) -> int:
    """A win; else a block; else any move that is not right under a win for the opponent."""
    count = _landing_cells(shape, board, choices)
    for whose in (player, opponent(player)):
        for index in range(count):
            if wins_at(shape, board, choices[index], whose):
                return int(choices[index])
    while True:
        index = roll(dice, count)
        cell = int(choices[index])
        above = cell - shape.width
        if count == 1 or above < 0 or not wins_at(shape, board, above, opponent(player)):
            return cell
        count -= 1
        choices[index] = choices[count]


@subroutine
def _landing_cells(shape: Shape, board: Board, cells: np.ndarray) -> int:
    count = 0
    for column in range(shape.width):
        cell = landing_cell(shape, board, column)
        if cell != NO_CELL:
            cells[count] = cell
            count += 1
    return count
