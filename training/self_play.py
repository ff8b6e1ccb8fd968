"""Labels for the openings that nothing solves: the network plays itself, with a search."""

import numpy as np

from cnsolve._depth.engine import DepthEngine
from cnsolve._depth.network import PER_LOG_ODDS
from cnsolve._game.boards import legal_moves, play_moves
from cnsolve._heuristics.heuristic import Heuristic

TRUST_IN_THE_GAME = 0.85
"""The lambda of TD(lambda): how much of a move's label comes from the moves that follow it."""
TEMPERATURE = 0.02
SLIPS = 0.05
"""The share of moves that are played at random, after the opening."""
OTHER_MOVES = 2
"""Besides the move that is played, about so many are labelled, with the search's values."""


def searched(network, geometry):
    """A function from boards and a depth to the expected outcome of each move."""
    engine, heuristic = DepthEngine(geometry, 1, 8 << 20), Heuristic("pupil", lambda _: network)

    def outcomes(boards, depth):
        values = engine.move_values(boards, depth, heuristic, None, None).move_values
        return np.tanh(values / (2 * PER_LOG_ODDS))

    return outcomes


def self_play(network, geometry, games, depth, rng):
    """The games' boards, and the outcomes of some of their moves, with NaN for the others."""
    outcomes_of = searched(network, geometry)
    boards = np.zeros((games, geometry.cells), np.int8)
    opening_plies = 2 + rng.random(games) ** 2 * geometry.cells / 2
    turns = []
    for ply in range(geometry.cells):
        active = np.flatnonzero(legal_moves(boards, geometry).any(axis=1))
        if not active.size:
            break
        outcomes = outcomes_of(boards[active], depth)
        is_loose = (ply < opening_plies[active]) | (rng.random(len(active)) < SLIPS)
        columns = _chosen(outcomes, is_loose, rng)
        turns.append((active, boards[active], outcomes, columns))
        boards[active] = play_moves(boards[active], columns, geometry)
    return _labelled(turns, games, rng)


def _chosen(outcomes, is_loose, rng):
    """A loose move is any that does not lose outright."""
    preferences = np.where(is_loose[:, None], -99.0 * (outcomes == -1), outcomes / TEMPERATURE)
    return np.nanargmax(preferences + rng.gumbel(size=outcomes.shape) + 0 * outcomes, axis=1)


def _labelled(turns, games, rng):
    """From the last move back, each move's label is corrected by what the later searches found."""
    later = np.full(games, np.nan)
    labels = []
    for active, _, outcomes, columns in reversed(turns):
        played = outcomes[np.arange(len(active)), columns]
        surprise = np.nan_to_num(-later[active] - played)
        later[active] = (np.nanmax(outcomes, axis=1) + TRUST_IN_THE_GAME * surprise).clip(-1, 1)
        is_kept = rng.random(outcomes.shape) < OTHER_MOVES / outcomes.shape[1]
        kept = np.where(is_kept, outcomes, np.nan)
        kept[np.arange(len(active)), columns] = played + surprise
        labels.append(kept)
    return np.concatenate([boards for _, boards, _, _ in reversed(turns)]), np.concatenate(labels)
