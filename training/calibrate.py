"""Fits the curves of solver/_heuristics/calibration.py to exact outcomes."""

from dataclasses import replace

import numpy as np
import torch

from cnsolve._depth.network import PER_LOG_ODDS
from cnsolve._game.boards import plies
from cnsolve._heuristics.calibration import SITUATIONS, curve, situation
from cnsolve._search.searcher import Searcher
from cnsolve._support.progress import unreported
from cnsolve._support.stopping import Limit

DEPTHS = 3, 4
PLAIN_SLOPE = 0.6 / PER_LOG_ODDS
"""The slope of a curve that takes the log odds at their word."""
PULL = 0.5
"""How strongly a curve with few rows is kept near that one."""


def fitted_curves(heuristic, datasets):
    heuristic = replace(heuristic, is_calibrated=False)
    found = [_searched(heuristic, *each, depth) for each in datasets for depth in DEPTHS]
    values, outcomes, situations, weights = (
        torch.tensor(np.concatenate(each)) for each in zip(*found, strict=True)
    )
    changes = torch.zeros(2, SITUATIONS, 2, dtype=torch.float64)
    changes[1] = torch.tensor([-0.1, 0.1])  # Two equal steps would never part.
    changes.requires_grad_()
    optimiser = torch.optim.LBFGS([changes], max_iter=100, line_search_fn="strong_wolfe")

    def curves():
        return torch.stack([PLAIN_SLOPE * changes[0].exp(), changes[1]])

    def loss():
        optimiser.zero_grad()
        errors = curve(values, *curves()[:, situations]) - outcomes
        total = (weights * errors**2).sum() + PULL * (changes**2).sum()
        total.backward()
        return total

    optimiser.step(loss)
    return curves().detach().numpy().astype(np.float32)


def _searched(heuristic, geometry, boards, move_outcomes, depth):
    """The values that prove nothing. A position's counts as much as those of all its moves."""
    searcher = Searcher(geometry, threads=1, memory=8 << 20, book=False)
    found = searcher.value_boards(boards, Limit(depth=depth), heuristic, unreported)
    values = np.column_stack([found.value, found.move_values])
    outcomes = np.column_stack([np.nanmax(move_outcomes, axis=1), move_outcomes])
    is_open = np.isnan(np.column_stack([found.expected, found.move_expected])) & ~np.isnan(values)
    situations = situation(geometry.cells - plies(boards), depth)[:, None]
    weights = np.append(1, np.full(geometry.width, 1 / geometry.width))
    return [each[is_open] for each in np.broadcast_arrays(values, outcomes, situations, weights)]
