"""Fits the weights of the `parity` heuristic, and prints them for solver/_heuristics/parity.py.

The present heuristic plays itself from random openings on several boards. A logistic regression
then predicts each game's result from its quiet positions.
"""

import numba
import numpy as np

from cnsolve import Geometry, Solver
from cnsolve._depth.kernels import board_loader
from cnsolve._depth.weighted import BY_WEIGHTS, new_weighted_grid
from cnsolve._game.boards import legal_moves, play_moves, plies
from cnsolve._game.validation import verdicts
from cnsolve._heuristics.heuristic import Threat
from cnsolve._heuristics.parity import parity_weights

GAMES = {
    "FOR_SHORT_LINES": {(7, 6, 4): 3000, (8, 7, 4): 1000, (10, 8, 4): 1500},
    "FOR_LONG_LINES": {(7, 6, 5): 6000, (9, 7, 5): 800, (10, 8, 5): 800},
}
DEPTH = 5
SHARE_KEPT = 0.3
"""Of a game's positions, since neighbours say much the same."""
WINDOW_SHAPE = (2, 4, 8)
WINDOW_WEIGHTS = int(np.prod(WINDOW_SHAPE))
WEIGHTS = WINDOW_WEIGHTS + len(Threat)
RIDGE = 30

load, evaluate = board_loader(BY_WEIGHTS), BY_WEIGHTS.evaluate


def self_play(geometry, games, rng):
    """The positions after each game's opening, and the opener's result in that game."""
    solver = Solver(geometry)
    boards = np.zeros((games, geometry.cells), np.int8)
    opening = rng.integers(2, geometry.cells // 4, games)
    seen, game_of = [], []
    while (active := np.flatnonzero(legal_moves(boards, geometry).any(axis=1))).size:
        in_opening = plies(boards[active]) < opening[active]
        values = np.where(legal_moves(boards[active], geometry), 0.0, np.nan)
        found = solver.move_value_boards(
            boards[active[~in_opening]], depth=DEPTH, heuristic="parity"
        )
        values[~in_opening] = found.move_values
        undecided = active[~in_opening][
            ~found.proven & (rng.random(len(found.proven)) < SHARE_KEPT)
        ]
        seen.append(boards[undecided])
        game_of.append(undecided)
        columns = np.nanargmax(values + rng.random(values.shape) / 2, axis=1)
        boards[active] = play_moves(boards[active], columns, geometry)
    winners = verdicts(geometry, boards)[np.concatenate(game_of)]
    return np.concatenate(seen), np.where(winners == 0, 0.5, winners == opener(geometry))


def opener(geometry):
    return 1 + geometry.cells % 2


@numba.njit
def evaluate_all(grid, boards, viewer):
    values = np.empty(len(boards))
    for index in range(len(boards)):
        load(grid, boards[index], viewer)
        values[index] = evaluate(grid)
    return values


def features(geometry, boards):
    """The heuristic is linear, so each feature is its value with that weight 1 and the rest 0."""
    columns = []
    for unit in np.eye(WEIGHTS, dtype=int):
        weights = parity_weights(unit[:WINDOW_WEIGHTS].reshape(WINDOW_SHAPE), unit[WINDOW_WEIGHTS:])
        columns.append(evaluate_all(new_weighted_grid(geometry, weights), boards, opener(geometry)))
    return np.column_stack(columns)


def logistic_regression(inputs, results):
    weights = np.zeros(inputs.shape[1])
    for _ in range(12):
        predicted = 1 / (1 + np.exp(-inputs @ weights))
        slope = inputs.T @ (predicted - results) + RIDGE * weights
        curvature = (inputs.T * predicted * (1 - predicted)) @ inputs + RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, slope)
    return weights


def fit(games_by_size, rng):
    inputs, results = [], []
    for number, (size, games) in enumerate(games_by_size.items()):
        geometry = Geometry(*size)
        boards, outcomes = self_play(geometry, games, rng)
        # Having the move is worth something, but the same to every position at a search's horizon.
        turn = np.eye(2 * len(games_by_size))[2 * number + plies(boards) % 2]
        inputs.append(np.hstack([features(geometry, boards), turn]))
        results.append(outcomes)
    fitted = logistic_regression(np.vstack(inputs), np.concatenate(results))
    hundredths = np.rint(100 * fitted[:WEIGHTS]).astype(int)
    windows, threats = np.split(hundredths, [WINDOW_WEIGHTS])
    return windows.reshape(WINDOW_SHAPE).tolist(), threats.tolist()


if __name__ == "__main__":
    for name, games_by_size in GAMES.items():
        print(name, "=", fit(games_by_size, np.random.default_rng(0)), flush=True)
