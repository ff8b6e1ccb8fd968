"""Connect-N for the search: the flat board, with its windows and threats kept up to date.

A move is the cell that a disc lands in. A window is `connect` cells in a row (window_codes.py). A
threat is an empty cell that would complete a line. `weighted.py` and `network.py` each extend the
grid with what one kind of heuristic needs, and play moves on it.
"""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np

from cnsolve._depth.search import DRAWN, IN_PLAY, LOST
from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import EMPTY, opponent, player_to_move
from cnsolve._heuristics.window_codes import BOTH_COUNTS, Window, all_windows, counted
from cnsolve._jit.decorators import inline
from cnsolve._jit.records import Int8s, Int16s, Int32s, Int64s
from cnsolve._support.limits import MAX_SIDE

ALTERNATE_LEVELS = 0x55555
"""Every second bit of a column's threats, from the lowest."""
MAX_CELLS = MAX_SIDE * MAX_SIDE
MAX_WINDOWS = 4 * MAX_CELLS
_MAX_WINDOWS_OF_CELL = 4 * (MAX_SIDE // 2)
_MOST_MARKS = 3
_CELLS_PER_KEY_WORD = 32


class Grid:
    # Fixed by the geometry.
    width: int
    height: int
    connect: int
    cells: int
    centre_first: Annotated[Int8s, MAX_SIDE]
    column_of: Annotated[Int8s, MAX_CELLS]
    level_of: Annotated[Int8s, MAX_CELLS]
    """The number of cells below each cell."""
    window_count: int
    empty_codes: Annotated[Int32s, MAX_WINDOWS]
    spans: Annotated[Int16s, MAX_WINDOWS, 2]
    """Each window's first cell, and the step to its next."""
    link_counts: Annotated[Int8s, MAX_CELLS]
    links: Annotated[Int32s, MAX_CELLS, _MAX_WINDOWS_OF_CELL, 1 + _MOST_MARKS]
    """For each window through a cell: its number, and what each player adds to its code."""

    # The position.
    viewer: int
    """The player for whom it is evaluated."""
    discs: int
    has_line: bool
    board: Annotated[Int8s, MAX_CELLS]
    levels: Annotated[Int8s, MAX_SIDE]
    key: Annotated[Int64s, MAX_CELLS // _CELLS_PER_KEY_WORD + 1]
    codes: Annotated[Int32s, MAX_WINDOWS]
    threats: Annotated[Int32s, MAX_CELLS + 1, 2, MAX_SIDE]
    """For each player and column, a bit for each level. The bits of filled cells are stale. They
    are kept for each number of discs, so that taking a move back costs nothing."""


class Evaluator(NamedTuple):
    """The compiled functions of one kind of grid."""

    place: Callable[[Any, int, int], None]
    """Drops a player's disc into a cell."""
    undo: Callable[[Any, int], None]
    evaluate: Callable[[Any], float]
    """The value for the grid's viewer."""
    stored_depth: int
    """See `Rules`."""


def key_words(geometry: Geometry) -> int:
    return -(-geometry.cells // _CELLS_PER_KEY_WORD)


def distances_from_centre(width: int) -> Any:
    return np.abs(np.arange(width) - (width - 1) / 2)


def grid_fields(
    geometry: Geometry,
    empty_code: Callable[[Window], int],
    marks: Callable[[Window, int], tuple[int, ...]],
) -> dict[str, object]:
    """The fixed fields, given the code of an empty window and the marks of each of its cells."""
    width, height, cells = geometry.width, geometry.height, geometry.cells
    windows = all_windows(geometry)
    links = np.zeros((cells, _MAX_WINDOWS_OF_CELL, 1 + _MOST_MARKS), int)
    link_counts = np.zeros(cells, int)
    for number, window in enumerate(windows):
        for cell in window.cells:
            link = number, *marks(window, cell)
            links[cell, link_counts[cell], : len(link)] = link
            link_counts[cell] += 1
    return {
        "width": width,
        "height": height,
        "connect": geometry.connect,
        "cells": cells,
        "centre_first": np.argsort(distances_from_centre(width), kind="stable"),
        "column_of": np.arange(cells) % width,
        "level_of": height - 1 - np.arange(cells) // width,
        "window_count": len(windows),
        "empty_codes": list(map(empty_code, windows)),
        "spans": np.reshape([(each.cells.start, each.cells.step) for each in windows], (-1, 2)),
        "link_counts": link_counts,
        "links": links,
    }


@inline
def clear(grid: Grid, viewer: int) -> None:
    grid.viewer, grid.discs, grid.has_line = viewer, 0, False
    for window in range(grid.window_count):
        grid.codes[window] = grid.empty_codes[window]
    for cell in range(grid.cells):
        grid.board[cell] = EMPTY
        grid.levels[grid.column_of[cell]] = grid.key[cell // _CELLS_PER_KEY_WORD] = 0


@inline
def add_disc(grid: Grid, cell: int, player: int) -> None:
    """The caller then updates each window through the cell, and calls `note_window` on it."""
    before, after = grid.discs, grid.discs + 1
    grid.discs = after
    grid.board[cell] = player
    grid.levels[grid.column_of[cell]] += 1
    grid.key[cell // _CELLS_PER_KEY_WORD] ^= _key_bits(cell, player)
    for side in range(2):
        for column in range(MAX_SIDE):  # A fixed length compiles to a few vector moves.
            grid.threats[after, side, column] = grid.threats[before, side, column]


@inline
def note_window(grid: Grid, window: int, code: int, player: int) -> None:
    """Records the threat or the line, if any, that the player has just made in this window."""
    if code & BOTH_COUNTS == counted(grid.connect - 1, player):
        cell = grid.spans[window, 0]
        while grid.board[cell] != EMPTY:
            cell += grid.spans[window, 1]
        grid.threats[grid.discs, player - 1, grid.column_of[cell]] |= 1 << grid.level_of[cell]
    elif code & BOTH_COUNTS == counted(grid.connect, player):
        grid.has_line = True


@inline
def remove_disc(grid: Grid, cell: int) -> None:
    player = grid.board[cell]
    grid.discs -= 1
    grid.has_line = False
    grid.board[cell] = EMPTY
    grid.levels[grid.column_of[cell]] -= 1
    grid.key[cell // _CELLS_PER_KEY_WORD] ^= _key_bits(cell, player)
    remove_marks(grid, cell, player)


@inline
def remove_marks(grid: Grid, cell: int, mark: int) -> None:
    for link in range(grid.link_counts[cell]):
        grid.codes[grid.links[cell, link, 0]] -= grid.links[cell, link, mark]


@inline
def _key_bits(cell: int, player: int) -> int:
    return player << 2 * (cell % _CELLS_PER_KEY_WORD)


@inline
def key(grid: Grid) -> Int64s:
    return grid.key


@inline
def result(grid: Grid) -> int:
    if grid.has_line:
        return LOST
    return DRAWN if grid.discs == grid.cells else IN_PLAY


@inline
def threats_in(grid: Grid, column: int, player: int) -> int:
    """A player's threats in a column, as bits: the lowest is the cell that can be played now."""
    return int(grid.threats[grid.discs, player - 1, column] >> grid.levels[column])


@inline
def landing(grid: Grid, column: int) -> int:
    """The move in this column; negative if it is full."""
    return int((grid.height - 1 - grid.levels[column]) * grid.width + column)


@inline
def list_moves(grid: Grid, depth: int, moves: Int16s) -> int:
    """Centre first, leaving out moves that cannot be better than one that is listed.

    A move that wins at once is listed alone. If the search is deep enough to see the reply, a move
    that fails to block a threat, or lands just below one, loses at once and so is never better.
    """
    mover = player_to_move(grid.discs)
    count, block, last_resort = 0, -1, -1
    for index in range(grid.width):
        column = grid.centre_first[index]
        cell = landing(grid, column)
        if cell < 0:
            continue
        if threats_in(grid, column, mover) & 1:
            moves[0] = cell
            return 1
        dangers = threats_in(grid, column, opponent(mover)) if depth > 1 else 0
        if dangers & 1:
            block = cell
        elif dangers & 2:
            last_resort = cell
        else:
            moves[count] = cell
            count += 1
    if block >= 0 or count == 0:
        moves[0] = block if block >= 0 else last_resort
        return 1
    return count
