"""Labels for the openings that nothing solves, from quick games.

The network plays by looking one move ahead. Some sides are played by `parity` instead. Against
itself alone, the network settles into one style and never learns what refutes it.

A position's label is the network's value of its best move, corrected by what the rest of the game
showed. That is temporal-difference learning, TD(lambda).
"""

import numba
import numpy as np
from samples import all_features, room_for

from cnsolve._depth.grid import clear, key_words, landing, list_moves, result
from cnsolve._depth.kernels import KERNELS
from cnsolve._depth.network import (
    BY_NETWORK,
    PER_LOG_ODDS,
    install,
    new_network_grid,
    play_forced_moves,
)
from cnsolve._depth.search import IN_PLAY
from cnsolve._depth.state import new_search
from cnsolve._depth.weighted import new_weighted_grid
from cnsolve._game.rules import player_to_move
from cnsolve._heuristics.heuristic import Weights
from cnsolve._heuristics.parity import PARITY
from cnsolve._support.stopping import Stop

TRUST_IN_THE_GAME = 0.96
"""Lambda: how much of a correction is passed back to the position before."""
TEMPERATURE = 0.005
SLIPS = 0.03
"""The share of moves that are played at random, after the opening."""
PARITY_DEPTH = 3

place, undo, evaluate = BY_NETWORK.place, BY_NETWORK.undo, BY_NETWORK.evaluate
search_boards = KERNELS[Weights].search_boards


class Arena:
    """Where the games of one board size are played."""

    def __init__(self, geometry, network):
        self._grid = new_network_grid(geometry, network)
        search = new_search(key_words(geometry), 1 << 20)
        self._parity = search, new_weighted_grid(geometry, PARITY.weights(geometry)), Stop().signals

    def play(self, network, games, parity_share, rng):
        """`parity` takes each side of each game with the chance `parity_share`."""
        install(self._grid, network)
        room = room_for(self._grid, games * self._grid.cells)
        return room.first(*_play(room, self._grid, self._parity, games, parity_share, rng))


@numba.njit
def _play(samples, grid, parity, games, parity_share, rng):
    count = rows = 0
    for _ in range(games):
        clear(grid, 1)  # Every value here is for the first player.
        opening_plies = 2 + rng.random() ** 3 * grid.cells / 2
        is_parity, turns = rng.random(2) < parity_share, []
        while play_forced_moves(grid) == IN_PLAY:
            samples.counts[count] = all_features(grid, samples.rows[rows:])
            samples.roles[count] = (grid.cells - grid.discs) % 2
            count, rows = count + 1, rows + samples.counts[count]
            side = 1 - 2 * (grid.discs % 2)
            outcomes = _move_outcomes(grid, side)
            if grid.discs < opening_plies or rng.random() < SLIPS:
                preferences = 0 * outcomes
            elif is_parity[grid.discs % 2]:
                preferences = _parity_values(parity, grid, outcomes > -np.inf)
            else:
                preferences = outcomes / TEMPERATURE
            column = _drawn(preferences, rng)
            turns.append((count - 1, side, side * outcomes[column], side * np.nanmax(outcomes)))
            place(grid, landing(grid, column), player_to_move(grid.discs))

        label = float(result(grid) * (1 - 2 * (grid.discs % 2)))
        for sample, side, played, best in turns[::-1]:
            label = min(max(best + TRUST_IN_THE_GAME * (label - played), -1), 1)
            samples.outcomes[sample] = side * label
    return count, rows


@numba.njit
def _move_outcomes(grid, side):
    """For the mover; NaN for a column that is full or loses at once."""
    moves, outcomes = np.empty(grid.width, np.int16), np.full(grid.width, np.nan)
    for move in moves[: list_moves(grid, 2, moves)]:
        place(grid, np.int64(move), player_to_move(grid.discs))
        outcomes[grid.column_of[move]] = np.tanh(side * evaluate(grid) / (2 * PER_LOG_ODDS))
        undo(grid, np.int64(move))
    return outcomes


@numba.njit
def _parity_values(parity, grid, columns):
    """High for the best of these columns, and 0 for the others."""
    board, values = grid.board[: grid.cells].copy(), np.empty((1, grid.width))
    search_boards(
        *parity,
        board.reshape(1, -1),
        columns.reshape(1, -1),
        np.int64(PARITY_DEPTH),
        np.bool_(True),
        values,
    )
    return 99.0 * (values[0] == np.nanmax(values)) + 0 * values[0]


@numba.njit
def _drawn(preferences, rng):
    """A column, with a chance in proportion to `exp(preference)`."""
    chosen, highest = -1, -np.inf
    for column, preference in enumerate(preferences):
        drawn = preference - np.log(rng.exponential())
        if drawn > highest:
            chosen, highest = column, drawn
    return chosen
