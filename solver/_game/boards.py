"""The rules on batches of boards, and the validation that stands between arrays and kernels."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import (
    EMPTY,
    Board,
    Shape,
    completes_line,
    drop,
    has_room,
    player_to_move,
    shape_of,
)
from cnsolve._jit.decorators import inline, kernel, subroutine
from cnsolve._jit.records import widened
from cnsolve._support.errors import PositionError

Boards = NDArray[np.int8]
"""An `(n, cells)` array."""


class Fault(IntEnum):
    """What is wrong with a board. Negative, so that a verdict is a fault or else the winner."""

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


def checked_boards(geometry: Geometry, boards: ArrayLike) -> Boards:
    """The boards as an array that kernels can take, or a PositionError naming the first bad one."""
    array = cell_array(geometry, boards)
    found = verdicts(geometry, array)
    for index in np.flatnonzero(found < 0)[:1]:
        raise PositionError(f"board {index}: {FAULT_REASONS[Fault(found[index])]}")
    return array


def cell_array(geometry: Geometry, boards: ArrayLike) -> Boards:
    """The boards as a writable, contiguous int8 array, checked for shape and cell values only."""
    try:
        array = np.asarray(boards)
    except ValueError:
        raise PositionError("the boards or their rows differ in length") from None
    if array.shape == (0,):
        array = np.zeros((0, geometry.cells), np.int8)
    if array.shape[1:] not in ((geometry.cells,), (geometry.height, geometry.width)):
        raise PositionError(
            f"boards of {geometry} have the shape (n, {geometry.cells}), not {array.shape}"
        )
    if array.dtype.kind not in "iuf" or not ((array == 0) | (array == 1) | (array == 2)).all():
        raise PositionError("a cell must be 0 (empty), 1 (first player) or 2 (second player)")
    return np.require(array.reshape(len(array), geometry.cells), np.int8, ["C", "W"])


def verdicts(geometry: Geometry, boards: Boards) -> NDArray[np.int8]:
    """For each board its Fault if it has one, or else its winner: 1, 2, or 0 for none."""
    found = np.empty(len(boards), np.int8)
    _judge_all(shape_of(geometry), boards, found)
    return found


def plies(boards: Boards) -> NDArray[np.int16]:
    counts: NDArray[np.int16] = (boards != EMPTY).sum(axis=1, dtype=np.int16)
    return counts


def legal_moves(geometry: Geometry, boards: Boards) -> NDArray[np.bool_]:
    """The playable columns of each valid board, as `(n, width)`. A finished game has none."""
    in_play = verdicts(geometry, boards) == 0
    legal: NDArray[np.bool_] = (boards[:, : geometry.width] == EMPTY) & in_play[:, np.newaxis]
    return legal


def mirrored(geometry: Geometry, boards: Boards) -> Boards:
    """The left-right mirror image of one board, or of each in a batch."""
    return boards.reshape(-1, geometry.width)[:, ::-1].copy().reshape(boards.shape)


def played(geometry: Geometry, boards: Boards, columns: NDArray[np.integer]) -> Boards:
    """The boards after one legal move each."""
    after = boards.copy()
    _drop_all(shape_of(geometry), after, plies(boards), columns.astype(np.int64))
    return after


def replay(geometry: Geometry, columns: Sequence[int]) -> tuple[Board, int, int]:
    """Plays columns that are on the board from the start, for as long as they are legal.

    Returns the board, how many moves were played, and the winner or 0.
    """
    board = np.zeros(geometry.cells, np.int8)
    return board, *_replay(shape_of(geometry), board, np.array(columns, np.int8))


@kernel
def _replay(shape: Shape, board: Board, columns: NDArray[np.int8]) -> tuple[int, int]:
    for ply in range(len(columns)):
        if not has_room(board, columns[ply]):
            return ply, 0
        player = player_to_move(ply)
        if completes_line(shape, board, drop(shape, board, columns[ply], player), player):
            return ply + 1, player
    return len(columns), 0


@kernel
def _drop_all(
    shape: Shape, boards: Boards, discs: NDArray[np.int16], columns: NDArray[np.int64]
) -> None:
    for index in range(len(boards)):
        drop(shape, boards[index], columns[index], player_to_move(discs[index]))


@kernel
def _judge_all(shape: Shape, boards: Boards, found: NDArray[np.int8]) -> None:
    board = np.empty(boards.shape[1], np.int8)  # Judging lifts discs, so it works on a copy.
    for index in range(len(boards)):
        for cell in range(len(board)):
            board[cell] = boards[index, cell]
        found[index] = _judge(shape, board)


@inline
def _judge(shape: Shape, board: Board) -> int:
    lead = 0
    for cell in range(len(board)):
        if board[cell] != EMPTY:
            lead += 1 if board[cell] == 1 else -1
            if cell + shape.width < len(board) and board[cell + shape.width] == EMPTY:
                return Fault.FLOATING_DISC.value
    if lead != 0 and lead != 1:
        return Fault.IMPOSSIBLE_COUNTS.value

    winners = _players_with_lines(shape, board)
    if winners == 0:
        return 0
    if winners == 1 | 2:
        return Fault.TWO_WINNERS.value
    moved_last = 1 if lead else 2
    if winners == moved_last and _one_disc_made_every_line(shape, board, moved_last):
        return winners
    return Fault.PLAY_AFTER_WIN.value


@subroutine
def _players_with_lines(shape: Shape, board: Board) -> int:
    """The players who have a line, or-ed together."""
    players = 0
    for cell in range(len(board)):
        player = widened(board[cell])
        if player != EMPTY and completes_line(shape, board, cell, player):
            players |= player
    return players


@inline
def _one_disc_made_every_line(shape: Shape, board: Board, player: int) -> bool:
    for cell in range(len(board)):
        if board[cell] == player and (cell < shape.width or board[cell - shape.width] == EMPTY):
            board[cell] = EMPTY
            made_every_line = _players_with_lines(shape, board) == 0
            board[cell] = player
            if made_every_line:
                return True
    return False
