"""Labelled positions as the network sees them: lists of features."""

from typing import NamedTuple

import numba
import numpy as np

from cnsolve._depth.grid import landing
from cnsolve._depth.hot_cells import list_features
from cnsolve._depth.kernels import board_loader
from cnsolve._depth.network import (
    BY_NETWORK,
    new_network_grid,
    play_forced_moves,
    window_row,
)
from cnsolve._depth.search import IN_PLAY
from cnsolve._game.rules import player_to_move
from cnsolve._heuristics.features import NO_FEATURE, column_row

_CHUNK = 4096

load, place, undo = board_loader(BY_NETWORK), BY_NETWORK.place, BY_NETWORK.undo


class Samples(NamedTuple):
    rows: np.ndarray
    """The features of every sample, end to end."""
    counts: np.ndarray
    roles: np.ndarray
    """1 where the mover is the closer."""
    outcomes: np.ndarray
    """From -1 to 1, for the mover."""

    def first(self, count, rows):
        return Samples(self.rows[:rows].copy(), *(each[:count].copy() for each in self[1:]))

    @staticmethod
    def joined(parts):
        return Samples(*map(np.concatenate, zip(*parts, strict=True)))


def children(network, geometry, boards, move_outcomes):
    """A sample for each move with an outcome that is not NaN, unless forced moves end the game."""
    grid = new_network_grid(geometry, network)
    move_outcomes = np.ascontiguousarray(move_outcomes, np.float32)
    room, chunks = room_for(grid, _CHUNK * geometry.width), []
    for start in range(0, len(boards), _CHUNK):
        part = slice(start, start + _CHUNK)
        chunks.append(room.first(*_fill(room, grid, boards[part], move_outcomes[part])))
    return Samples.joined(chunks)


def room_for(grid, count):
    rows = count * (3 * grid.window_count + 3 * grid.cells)
    kinds = (rows, np.int16), (count, np.int16), (count, np.int8), (count, np.float32)
    return Samples(*(np.empty(*kind) for kind in kinds))


@numba.njit
def _fill(samples, grid, boards, move_outcomes):
    count = rows = 0
    for index in range(len(boards)):
        load(grid, boards[index], 1)
        discs = grid.discs
        for column, outcome in enumerate(move_outcomes[index]):
            if np.isnan(outcome):
                continue
            grid.forced_moves[discs, 0] = landing(grid, column)
            place(grid, landing(grid, column), player_to_move(discs))
            if play_forced_moves(grid) == IN_PLAY:
                samples.counts[count] = all_features(grid, samples.rows[rows:])
                samples.roles[count] = (grid.cells - grid.discs) % 2
                samples.outcomes[count] = -outcome if (grid.discs - discs) % 2 else outcome
                rows += samples.counts[count]
                count += 1
            while grid.discs > discs:
                undo(grid, np.int64(grid.forced_moves[grid.discs - 1, 0]))
    return count, rows


@numba.njit
def all_features(grid, rows):
    count = list_features(grid)
    for index in range(count):
        rows[index] = grid.feature_rows[index]
    for column in range(grid.width):
        rows[count] = column_row(grid.height - grid.levels[column])
        count += 1
    for window in range(grid.window_count):
        rows[count] = window_row(grid, np.int64(grid.codes[window]))
        count += rows[count] != NO_FEATURE
    return count
