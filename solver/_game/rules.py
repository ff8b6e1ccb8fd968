"""The rules, on one flat int8 board: top row first; 0 empty, 1 first player, 2 second player.

These compile into any kernel, for any geometry, and run as plain Python too.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._jit.decorators import inline

Board = NDArray[np.int8]
Boards = NDArray[np.int8]
"""An `(n, cells)` array."""

EMPTY = 0
NO_CELL = -1
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
"""The steps along a line, as (rows down, columns right)."""


class Shape(NamedTuple):
    """A geometry as a run-time argument, so that a kernel is compiled once for all board sizes."""

    width: int
    height: int
    connect: int


def shape_of(geometry: Geometry) -> Shape:
    return Shape(geometry.width, geometry.height, geometry.connect)


@inline
def player_to_move(ply: int) -> int:
    return 1 + (ply & 1)


@inline
def closer_of(cells: int) -> int:
    """The player who would place the last disc on a board of so many cells."""
    return player_to_move(cells - 1)


@inline
def opponent(player: int) -> int:
    return 3 - player


@inline
def has_room(board: Board, column: int) -> bool:
    return bool(board[column] == EMPTY)


@inline
def landing_cell(shape: Shape, board: Board, column: int) -> int:
    """Where a disc dropped into this column comes to rest; NO_CELL if the column is full."""
    for row in range(shape.height - 1, -1, -1):
        if board[row * shape.width + column] == EMPTY:
            return row * shape.width + column
    return NO_CELL


@inline
def drop(shape: Shape, board: Board, column: int, player: int) -> int:
    """Drops a disc into a column that has room, and returns its cell."""
    cell = landing_cell(shape, board, column)
    board[cell] = player
    return cell


@inline
def run_beyond(shape: Shape, board: Board, cell: int, player: int, down: int, right: int) -> int:
    """How many of the player's discs follow this cell, unbroken, in one direction."""
    row, column = cell // shape.width + down, cell % shape.width + right
    length = 0
    while 0 <= row < shape.height and 0 <= column < shape.width:
        if board[row * shape.width + column] != player:
            break
        row, column, length = row + down, column + right, length + 1
    return length


@inline
def longest_run(shape: Shape, board: Board, cell: int, player: int) -> int:
    """The longest run through this cell, counting the cell as the player's whatever it holds."""
    longest = 0
    for down, right in DIRECTIONS:
        ahead = run_beyond(shape, board, cell, player, down, right)
        behind = run_beyond(shape, board, cell, player, -down, -right)
        longest = max(longest, behind + 1 + ahead)
    return longest


@inline
def completes_line(shape: Shape, board: Board, cell: int, player: int) -> bool:
    return longest_run(shape, board, cell, player) >= shape.connect
