"""Lines of play as arrays, and their move strings, in bulk.

A line is a row of int8: its 0-based columns, then END. A line that starts from a bare board opens
with that board's discs, each as `column + PLACED * player`, and has no move string.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cnsolve._game.boards import Boards
from cnsolve._game.geometry import Geometry
from cnsolve._game.notation import EMPTY_BOARD, format_moves
from cnsolve._game.position import Position
from cnsolve._game.rules import (
    Board,
    Shape,
    completes_line,
    drop,
    has_room,
    player_to_move,
    shape_of,
)
from cnsolve._jit.decorators import kernel, subroutine

Line = NDArray[np.int8]
Lines = NDArray[np.int8]

END = -1
PLACED = 32

IN_PLAY, FINISHED, ILLEGAL = range(3)


def blank_lines(count: int, plies: int) -> Lines:
    return np.full((count, plies), END, np.int8)


def lengths(lines: Lines) -> NDArray[np.int64]:
    found: NDArray[np.int64] = (lines != END).sum(axis=1, dtype=np.int64)
    return found


def lines_of(geometry: Geometry, positions: Sequence[Position]) -> Lines:
    lines = blank_lines(len(positions), geometry.cells)
    for line, position in zip(lines, positions, strict=True):
        if position.moves is None:
            cells = np.flatnonzero(position.board)[::-1]
            line[: position.ply] = cells % geometry.width + PLACED * position.board[cells]
        else:
            line[: position.ply] = position.moves
    return lines


def replayed(geometry: Geometry, lines: Lines) -> tuple[Boards, NDArray[np.int8]]:
    """The board after each line, and whether that is IN_PLAY, FINISHED or ILLEGAL."""
    boards = np.zeros((len(lines), geometry.cells), np.int8)
    states = np.empty(len(lines), np.int8)
    _replay_all(shape_of(geometry), np.ascontiguousarray(lines), boards, states)
    return boards, states


def boards_after(geometry: Geometry, lines: Lines) -> Boards:
    """The boards of lines known to be legal and unfinished, far faster than `replayed`."""
    boards = np.zeros((len(lines), geometry.cells), np.int8)
    _set_up_all(shape_of(geometry), lines, boards)
    return boards


def move_strings(geometry: Geometry, lines: Lines) -> pa.Array:
    """What `format_moves` writes for each line; null for one that starts from a bare board."""
    plies = lengths(lines)
    names = pa.array([str(column + 1) for column in range(geometry.width)])
    moves = pa.ListArray.from_arrays(
        np.append(0, plies.cumsum()).astype(np.int32), names.take(lines[lines != END] % PLACED)
    )
    if _is_bracketed(geometry):
        strings = pc.binary_join_element_wise("[", pc.binary_join(moves, ","), "]", "")
    else:
        strings = pc.binary_join(moves, "")
    strings = pc.if_else(plies == 0, EMPTY_BOARD, strings)
    return pc.if_else((lines[:, :1] >= PLACED).any(axis=1), None, strings)


def read_move_strings(geometry: Geometry, strings: pa.Array) -> tuple[Boards, NDArray[np.bool_]]:
    """The boards of the strings that are legal and written as `move_strings` writes them.

    The second array says which those are. All other notation is for `Position.parse`.
    """
    bracketed = _is_bracketed(geometry)
    pattern = r"^\[[1-9][0-9]?(,[1-9][0-9]?)*\]$" if bracketed else "^[1-9]+$"
    strings = pc.fill_null(strings.cast(pa.string()), "")
    well_formed = pc.match_substring_regex(strings, pattern).to_numpy(zero_copy_only=False)
    well_formed &= pc.binary_length(strings).to_numpy() <= 3 * geometry.cells + 1
    kept = strings.filter(well_formed)
    if bracketed:
        moves = pc.split_pattern(pc.utf8_trim(kept, "[]"), ",")
        counts = pc.list_value_length(moves).to_numpy()
        columns = moves.flatten().cast(pa.int8()).to_numpy() - 1
    else:
        counts = pc.binary_length(kept).to_numpy()
        columns = np.frombuffer("".join(kept.to_pylist()).encode(), np.int8) - ord("1")

    plies = np.zeros(len(strings), np.int64)
    plies[well_formed] = counts
    lines = blank_lines(len(strings), plies.max(initial=0))
    lines[np.arange(lines.shape[1]) < plies[:, np.newaxis]] = columns.clip(max=geometry.width)
    boards, states = replayed(geometry, lines)
    is_empty_board = pc.equal(strings, EMPTY_BOARD).to_numpy(zero_copy_only=False)
    return boards, (well_formed & (states != ILLEGAL)) | is_empty_board


def _is_bracketed(geometry: Geometry) -> bool:
    return format_moves(geometry, [0]).startswith("[")


@subroutine
def place(shape: Shape, board: Board, line: Line, ply: int) -> int:
    """Drops a line's disc of this ply, and returns its cell."""
    player = line[ply] // PLACED if line[ply] >= PLACED else player_to_move(ply)
    return drop(shape, board, line[ply] % PLACED, player)


@subroutine
def set_up(shape: Shape, board: Board, line: Line) -> int:
    """Plays a legal line that has an END on an empty board, and returns its length."""
    ply = 0
    while line[ply] != END:
        place(shape, board, line, ply)
        ply += 1
    return ply


@kernel
def _set_up_all(shape: Shape, lines: Lines, boards: Boards) -> None:
    for index in range(len(lines)):
        set_up(shape, boards[index], lines[index])


@subroutine
def wins_at(shape: Shape, board: Board, cell: int, player: int) -> bool:
    """`completes_line`, compiled once and not into every caller."""
    return completes_line(shape, board, cell, player)


@subroutine
def _replay(shape: Shape, line: Line, board: Board) -> int:
    state = IN_PLAY
    for ply in range(len(line)):
        if line[ply] == END:
            break
        column = line[ply] % PLACED
        if state == FINISHED or column >= shape.width or not has_room(board, column):
            return ILLEGAL
        cell = place(shape, board, line, ply)
        if ply + 1 == len(board) or wins_at(shape, board, cell, np.int64(board[cell])):  # type: ignore[arg-type]
            state = FINISHED
    return state


@kernel
def _replay_all(shape: Shape, lines: Lines, boards: Boards, states: NDArray[np.int8]) -> None:
    for index in range(len(lines)):
        states[index] = _replay(shape, lines[index], boards[index])
