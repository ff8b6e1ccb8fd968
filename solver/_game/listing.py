"""Listing every position that play can reach, ply by ply, with one line that reaches each.

Of a position and its mirror image, only the first one found is listed.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._game.keys import PositionSet, child_keys
from cnsolve._game.lines import Lines, blank_lines, boards_after, lengths
from cnsolve._game.rules import (
    EMPTY,
    Boards,
    Shape,
    completes_line,
    landing_cell,
    player_to_move,
    shape_of,
)
from cnsolve._jit.decorators import kernel
from cnsolve._jit.records import Int64s
from cnsolve._support.errors import OptionError
from cnsolve._support.resources import format_size

_CELLS_A_STEP = 1 << 20
"""Expanded at a time, so that Ctrl-C gets its turn."""


class Level(NamedTuple):
    """The positions of one ply, as `(n, ply)` lines in the order in which they were found."""

    unfinished: Lines
    finished: Lines


def levels_from(geometry: Geometry, openings: Lines) -> Iterator[Level]:
    """The positions of each ply, from 0, that follow from these unfinished openings."""
    parents, growth = blank_lines(0, 0), float(geometry.width)
    for ply in range(geometry.cells + 1):
        starts = openings[lengths(openings) == ply, :ply].copy()
        level = _next_level(geometry, parents, starts, int(len(parents) * growth))
        if len(parents):  # Room for the next ply's set, so that it seldom has to grow.
            growth = min(1.2 * sum(map(len, level)) / len(parents), geometry.width)
        parents = level.unfinished
        yield level


def levels_up_to(geometry: Geometry, last_ply: int, memory: int) -> Iterator[Level]:
    """The positions of each ply from the empty board. It refuses at once what may not fit."""
    for ply in range(1, last_ply + 1):
        if bytes_to_list(geometry, ply) > memory:
            raise OptionError(
                f"the positions of {geometry} up to ply {last_ply} may not fit in "
                f"{format_size(memory)} of memory; `plies={ply - 1}` does"
            )
    return islice(levels_from(geometry, blank_lines(1, geometry.cells)), last_ply + 1)


def bytes_to_list(geometry: Geometry, ply: int) -> int:
    """The most memory that it takes to list one ply from the ply before it."""
    parents, children = _most_positions(geometry, ply - 1), _most_positions(geometry, ply)
    working = max(children * ply, PositionSet.bytes_for(geometry, children))
    return (parents + children) * ply + working


def _most_positions(geometry: Geometry, ply: int) -> int:
    """Half of the ways to stack and colour the discs, or of the games if those are fewer."""
    stackings = sum(
        (-1) ** overfull
        * math.comb(geometry.width, overfull)
        * math.comb(ply - overfull * (geometry.height + 1) + geometry.width - 1, geometry.width - 1)
        for overfull in range(ply // (geometry.height + 1) + 1)
    )
    return int(min(stackings * math.comb(ply, ply // 2), geometry.width**ply)) // 2 + 1


def _next_level(geometry: Geometry, parents: Lines, starts: Lines, expected: int) -> Level:
    ply, step = starts.shape[1], max(1, _CELLS_A_STEP // (geometry.cells * geometry.width))
    seen, player = PositionSet(geometry, expected + step * geometry.width), player_to_move(ply - 1)
    unfinished, finished = [starts[seen.add(boards_after(geometry, starts))]], [starts[:0]]
    for first in range(0, len(parents), step):
        boards = boards_after(geometry, parents[first : first + step])
        is_new = seen.add_keys(child_keys(geometry, boards, player))
        moves = np.flatnonzero(boards[:, : geometry.width] == EMPTY)[is_new]
        index, column = np.divmod(moves, geometry.width)
        lines = np.column_stack([parents[first:].take(index, 0), column.astype(np.int8)])
        is_over = np.full(len(lines), ply == geometry.cells)
        _mark_wins(shape_of(geometry), boards, index, column, player, is_over)
        unfinished.append(lines.compress(~is_over, 0))
        finished.append(lines.compress(is_over, 0))
    del seen  # Joining the parts needs its memory.
    return Level(np.concatenate(unfinished), np.concatenate(finished))


@kernel
def _mark_wins(
    shape: Shape,
    boards: Boards,
    index: Int64s,
    column: Int64s,
    player: int,
    wins: NDArray[np.bool_],
) -> None:
    for move in range(len(index)):
        board = boards[index[move]]
        wins[move] |= completes_line(shape, board, landing_cell(shape, board, column[move]), player)
