"""The rules on batches of boards, and the checks that stand between users' arrays and kernels."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cnsolve._game.geometry import STANDARD, Geometry, checked_geometry
from cnsolve._game.rules import EMPTY, Boards, Shape, drop, has_room, player_to_move, shape_of
from cnsolve._game.validation import FAULT_REASONS, Fault, verdicts
from cnsolve._jit.decorators import kernel
from cnsolve._jit.records import Int64s
from cnsolve._support.errors import PositionError


def legal_moves(boards: ArrayLike, geometry: Geometry = STANDARD) -> NDArray[np.bool_]:
    """The playable columns of each board, as `(n, width)`. A finished game has none."""
    valid, won_by = _with_winners(geometry, boards)
    legal: NDArray[np.bool_] = valid[:, : geometry.width] == EMPTY
    legal[won_by != 0] = False
    return legal


def winners(boards: ArrayLike, geometry: Geometry = STANDARD) -> NDArray[np.int8]:
    """The player who has a line on each board, 1 or 2, or 0 if neither has."""
    return _with_winners(geometry, boards)[1]


def play_moves(boards: ArrayLike, columns: ArrayLike, geometry: Geometry = STANDARD) -> Boards:
    """New `(n, cells)` boards, on each of which the mover has played its 0-based column."""
    valid, won_by = _with_winners(geometry, boards)
    chosen = _as_array(columns)
    if chosen.shape != (len(valid),) or (chosen.dtype.kind not in "iu" and len(valid)):
        raise PositionError(
            f"`columns` must be {len(valid):,} whole numbers, one for each board, "
            f"not {chosen.shape} of {chosen.dtype}"
        )
    after = valid.copy()
    index = _drop_all(shape_of(geometry), after, chosen.astype(np.int64), won_by)
    if index == len(valid):
        return after
    if won_by[index] or valid[index].all():
        raise PositionError(f"board {index}: the game is over")
    fault = "is full" if 0 <= chosen[index] < geometry.width else "is not on the board"
    raise PositionError(f"board {index}: column {chosen[index]} {fault}")


def checked_boards(geometry: Geometry, boards: ArrayLike) -> Boards:
    """The boards as an array that kernels can take, or a PositionError naming the first bad one."""
    return _with_winners(geometry, boards)[0]


def cell_array(geometry: Geometry, boards: ArrayLike) -> Boards:
    """The boards as a writable, contiguous int8 array, checked for shape and cell values only."""
    array = _as_array(boards)
    if array.shape == (0,):
        array = np.zeros((0, geometry.cells), np.int8)
    if array.shape[1:] not in ((geometry.cells,), (geometry.height, geometry.width)):
        raise PositionError(
            f"boards of {geometry} have the shape (n, {geometry.cells}), not {array.shape}"
        )
    if array.dtype.kind in "iuf" and 0 <= array.min(initial=0) <= array.max(initial=0) <= 2:
        cells: Boards = np.require(array, np.int8, ["C", "W"])
        if array.dtype.kind != "f" or (cells == array).all():
            return cells.reshape(len(array), geometry.cells)
    raise PositionError("a cell must be 0 (empty), 1 (first player) or 2 (second player)")


def plies(boards: Boards) -> NDArray[np.int16]:
    counts: NDArray[np.int16] = (boards != EMPTY).sum(axis=1, dtype=np.int16)
    return counts


def mirrored(geometry: Geometry, boards: Boards) -> Boards:
    """The left-right mirror image of one board, or of each in a batch."""
    return boards.reshape(-1, geometry.width)[:, ::-1].copy().reshape(boards.shape)


def _as_array(values: ArrayLike) -> NDArray[Any]:
    try:
        return np.asarray(values)
    except ValueError:
        raise PositionError("the boards or their rows differ in length") from None


def _with_winners(geometry: Geometry, boards: ArrayLike) -> tuple[Boards, NDArray[np.int8]]:
    array = cell_array(checked_geometry(geometry), boards)
    found = verdicts(geometry, array)
    for index in np.flatnonzero(found < 0)[:1]:
        raise PositionError(f"board {index}: {FAULT_REASONS[Fault(found[index])]}")
    return array, found


@kernel
def _drop_all(shape: Shape, boards: Boards, columns: Int64s, won_by: NDArray[np.int8]) -> int:
    """Returns how many moves it played, since it stops at the first illegal one."""
    for index in range(len(boards)):
        board, column = boards[index], columns[index]
        if won_by[index] or not 0 <= column < shape.width or not has_room(board, column):
            return index
        discs = 0
        for cell in range(len(board)):
            discs += board[cell] != EMPTY
        drop(shape, board, column, player_to_move(discs))
    return len(boards)
