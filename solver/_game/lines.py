"""Lines of play, many at a time, and replaying them into boards.

A line is a row of int8. It holds 0-based columns, and is padded with END: the game `4453` is
`[3, 3, 4, 2, END, END, ...]`. A line may start from a board whose moves are not known. It then
opens with that board's discs, bottom row first, each written as `column + PLACED * player`.
"""

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import (
    DIRECTIONS,
    EMPTY,
    Board,
    Boards,
    Shape,
    completes_line,
    drop,
    has_room,
    player_to_move,
    shape_of,
)
from cnsolve._game.validation import verdicts
from cnsolve._jit.decorators import inline, kernel
from cnsolve._jit.records import Int64s, widened
from cnsolve._support.errors import PositionError

Line = NDArray[np.int8]
Lines = NDArray[np.int8]

END = -1
PLACED = 32


def blank_lines(count: int, plies: int) -> Lines:
    return np.full((count, plies), END, np.int8)


def lengths(lines: Lines) -> Int64s:
    found: Int64s = (lines != END).sum(axis=1, dtype=np.int64)
    return found


def replay(geometry: Geometry, lines: Lines) -> tuple[Boards, Int64s]:
    """Plays the moves of each line from the empty board, for as long as they are legal.

    Returns the boards, and how many moves were played on each.
    """
    # Looking for a win after each move is most of the work, and few games have one.
    boards, played = _replayed(geometry, lines, stop_at_wins=False)
    won = verdicts(geometry, boards) != 0
    boards[won], played[won] = _replayed(geometry, lines[won], stop_at_wins=True)
    return boards, played


def _replayed(geometry: Geometry, lines: Lines, stop_at_wins: bool) -> tuple[Boards, Int64s]:
    boards, played = np.zeros((len(lines), geometry.cells), np.int8), np.zeros(len(lines), np.int64)
    _replay_all(shape_of(geometry), lines, stop_at_wins, boards, played)
    return boards, played


def replay_one(geometry: Geometry, columns: list[int], first: int) -> tuple[Board, int]:
    """The board and the winner, or 0, of one game. For one, this is quicker than a kernel.

    The columns must be on the board. An illegal move is an error, which counts them from `first`.
    """
    stride = geometry.width + 1  # An empty cell after each row keeps lines from wrapping round.
    cells, filled = bytearray(stride * geometry.height), []
    landing, player = list(range(len(cells) - stride, len(cells))), 1
    for column in columns:
        if (cell := landing[column]) < 0:
            break
        cells[cell], landing[column], player = player, cell - stride, 3 - player
        filled.append(cell)
    winner = 0
    # Moves are taken back until the first line is undone.
    while _holds_line(cells, stride, geometry.connect):
        last = filled.pop()
        winner, cells[last] = cells[last], EMPTY
    if winner:
        cells[last] = winner
    if (played := len(filled) + bool(winner)) < len(columns):
        if winner or played == geometry.cells:
            raise PositionError(f"move {played + 1} comes after the end of the game")
        column = columns[played] + first
        raise PositionError(f"move {played + 1} is in column {column}, which is full")
    del cells[geometry.width :: stride]
    return np.frombuffer(cells, np.int8), winner


def _holds_line(cells: bytearray, stride: int, connect: int) -> bool:
    # As one number, each cell is a byte with a bit for each player, so shifts line cells up.
    discs = int.from_bytes(cells, "little")
    for down, right in DIRECTIONS:
        starts, step = discs, 8 * (down * stride + right)
        for _ in range(connect - 1):
            starts &= starts >> step
        if starts:
            return True
    return False


def boards_after(geometry: Geometry, lines: Lines) -> Boards:
    """The boards of lines that are known to be legal, which is far faster than `replay`."""
    boards = np.zeros((len(lines), geometry.cells), np.int8)
    _set_up_all(shape_of(geometry), lines, np.empty(geometry.width, np.int64), boards)
    return boards


@inline
def column_at(line: Line, ply: int) -> int:
    return widened(line[ply]) % PLACED


@inline
def player_at(line: Line, ply: int) -> int:
    return widened(line[ply]) // PLACED or player_to_move(ply)


@kernel
def _set_up_all(shape: Shape, lines: Lines, landing: Int64s, boards: Boards) -> None:
    for index in range(len(lines)):
        line = lines[index]
        for column in range(shape.width):
            landing[column] = (shape.height - 1) * shape.width + column
        for ply in range(len(line)):
            if line[ply] == END:
                break
            column = column_at(line, ply)
            boards[index, landing[column]] = player_at(line, ply)
            landing[column] -= shape.width


@kernel
def _replay_all(
    shape: Shape, lines: Lines, stop_at_wins: bool, boards: Boards, played: Int64s
) -> None:
    for index in range(len(lines)):
        board = boards[index]
        for ply in range(lines.shape[1]):
            column, player = widened(lines[index, ply]), player_to_move(ply)
            if not 0 <= column < shape.width or not has_room(board, column):
                break
            played[index] += 1
            cell = drop(shape, board, column, player)
            if stop_at_wins and completes_line(shape, board, cell, player):
                break
