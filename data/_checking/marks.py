"""What each row adds to each figure of a grade."""

import math

import numpy as np

from cnsolve._game.scores import Mask, Scores, win_scores
from cnsolve._jit.records import Floats
from cnsolve.data._reading.guesses import NO_COLUMN, Guesses, Moves
from cnsolve.data._storage.schema import best_moves, outcome_keeping_moves, playable

Marks = dict[str, Floats]

_LEAST_LOG = math.log(1e-12)
"""Otherwise one best move that a model rules out would make the cross-entropy infinite."""
_NEED_SCORES = ("best_move", "random_best_move", "score_lost")


def marks_of(guesses: Guesses, per_move: Scores, empty_cells: Scores, is_weak: bool) -> Marks:
    """For unfinished positions, with each move's score, or with its outcome if `is_weak`."""
    marks: Marks = {}
    if guesses.moves is not None:
        marks |= _move_marks(guesses.moves, per_move, empty_cells)
    if guesses.logits is not None:
        marks |= _policy_marks(guesses.logits, best_moves(per_move))
    if guesses.values is not None:
        values, outcomes = guesses.values, np.sign(per_move.max(axis=1))
        marks["outcome_accuracy"] = np.rint(values.clip(-1, 1)) == outcomes
        marks["value_mse"] = (values - outcomes) ** 2
    return {
        name: each.astype(np.float64)
        for name, each in marks.items()
        if not (is_weak and name in _NEED_SCORES)
    }


def masked(guesses: Guesses, legal: Mask) -> Guesses:
    """As if the model could not choose a full column."""
    assert guesses.logits is not None
    moves = np.where(legal, np.nan_to_num(guesses.logits), -np.inf).argmax(axis=1)
    return guesses._replace(
        moves=np.where(guesses.moves == NO_COLUMN, NO_COLUMN, moves),
        logits=np.where(legal, guesses.logits, -np.inf),
    )


def _move_marks(moves: Moves, per_move: Scores, empty_cells: Scores) -> Marks:
    legal, best, keeping = playable(per_move), best_moves(per_move), outcome_keeping_moves(per_move)
    chosen = np.arange(len(moves)), moves
    is_legal = (moves != NO_COLUMN) & legal[chosen]
    # An illegal move counts as one that lets the opponent win at once.
    scores = np.where(is_legal, per_move[chosen], -win_scores(empty_cells, 2))
    return {
        "best_move": is_legal & best[chosen],
        "keeps_outcome": is_legal & keeping[chosen],
        "illegal": ~is_legal,
        "random_best_move": best.sum(axis=1) / legal.sum(axis=1),
        "random_keeps_outcome": keeping.sum(axis=1) / legal.sum(axis=1),
        "score_lost": per_move.max(axis=1) - scores,
    }


def _policy_marks(logits: Floats, best: Mask) -> Marks:
    with np.errstate(invalid="ignore"):  # A row may rule out every column.
        shifted = logits - logits.max(axis=1, keepdims=True)
        logs = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    logs = np.nan_to_num(logs, nan=-np.inf)
    return {
        "cross_entropy": -(logs.clip(min=_LEAST_LOG) * best).sum(axis=1) / best.sum(axis=1),
        "best_mass": (np.exp(logs) * best).sum(axis=1).clip(max=1),
    }
