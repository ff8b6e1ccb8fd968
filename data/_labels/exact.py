"""Labels that are proven for every move: its score, or only its outcome."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from cnsolve._game.boards import plies, winners
from cnsolve._game.geometry import Geometry, require_exact_engine
from cnsolve._game.rules import Boards
from cnsolve._game.scores import LOWER, UNPLAYABLE, UPPER, Mask, Scores, plies_to_end, win_scores
from cnsolve._solver import Solver
from cnsolve.data._labels.base import Answers, Faults, Labels, label_columns
from cnsolve.data._storage.schema import Column, Columns, LabelKind, any_in_row


@dataclass(frozen=True)
class ExactLabels(Labels):
    name: ClassVar[LabelKind] = "exact"
    description = "Every label is exact, and was computed by a solver."
    columns = label_columns(
        score=Column(np.int16, "The exact score"),
        outcome=Column(np.int8, "1, 0 or -1: a win, draw or loss with perfect play"),
        plies_to_end=Column(np.int16, "How many more plies the game lasts with perfect play"),
        move_scores=Column(np.int16, "The score of playing each column", per_move=True),
    )
    answer_columns = ("move_scores",)
    advice = (
        "positions with more discs solve far faster, and `nodes=20000` labels any board, "
        "with an estimate where that budget proves too little"
    )
    proves_every_move = True

    def __post_init__(self) -> None:
        require_exact_engine(self.geometry)

    def solve(self, solver: Solver, boards: Boards, **watch: Any) -> Answers:
        weak = self.outcomes_only
        bounds = solver.move_bound_boards(boards, weak=weak, **watch)
        lower, upper = bounds[..., LOWER], bounds[..., UPPER]
        return Answers({self.answer_columns[0]: lower.copy()}, ~any_in_row(lower != upper))

    @classmethod
    def _derived(cls, geometry: Geometry, boards: Boards, answers: Columns) -> Columns:
        return score_columns(geometry, boards, answers["move_scores"])

    @classmethod
    def _answer_faults(cls, stored: Columns, legal: Mask) -> Faults:
        is_wrong = out_of_range(stored["board"], stored["move_scores"], legal)
        yield "move_scores is out of range", is_wrong


class WeakLabels(ExactLabels):
    name = "weak"
    description = "Every label is an exact win, draw or loss, and was computed by a solver."
    columns = label_columns(
        outcome=ExactLabels.columns["outcome"],
        move_outcomes=Column(np.int16, "The outcome of playing each column", per_move=True),
    )
    answer_columns = ("move_outcomes",)
    option = "weak"
    outcomes_only = True

    @classmethod
    def _derived(cls, geometry: Geometry, boards: Boards, answers: Columns) -> Columns:
        return {"outcome": score_columns(geometry, boards, answers["move_outcomes"])["outcome"]}

    @classmethod
    def _answer_faults(cls, stored: Columns, legal: Mask) -> Faults:
        is_outcome = np.isin(stored["move_outcomes"], (-1, 0, 1))
        yield "move_outcomes is out of range", any_in_row(legal & ~is_outcome)


def score_columns(geometry: Geometry, boards: Boards, move_scores: Scores) -> Columns:
    """A position's score is that of its best move. In a finished game, the mover lost or drew."""
    score, empty_cells = move_scores.max(axis=1), geometry.cells - plies(boards)
    over = score == UNPLAYABLE
    score[over] = np.where(winners(boards[over], geometry), -win_scores(empty_cells[over], 0), 0)
    distance = plies_to_end(score, empty_cells)
    return {"score": score, "outcome": np.sign(score), "plies_to_end": distance}


def out_of_range(boards: Boards, move_scores: Scores, legal: Mask) -> Mask:
    highest = win_scores((boards == 0).sum(axis=1, keepdims=True), 1)
    return any_in_row(legal & (np.abs(move_scores.astype(np.int32)) > highest))
