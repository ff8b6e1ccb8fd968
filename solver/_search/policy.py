"""How a search divides its limit: the exact engine tries for a proof, and an estimate follows."""

from enum import Enum, auto

from cnsolve._game.position import Position
from cnsolve._search.result import SearchResult
from cnsolve._support.errors import OptionError
from cnsolve._support.stopping import Limit

ENGINE_VERSION = 2
"""Datasets with budgeted labels record it. Raise it with any change to what a budget proves."""


class Goal(Enum):
    """What the caller wants to know about a position."""

    ANALYSIS = auto()
    """Every column's score and the best line; an estimate for each column if that fails."""
    REVIEW = auto()
    """The score and the best moves; an estimate for each column if that fails."""
    STRONGEST_MOVES = auto()
    """The moves to play: by proof where there is one, and otherwise by estimate."""
    PROVEN_BEST_MOVES = auto()
    PROVEN_MOVE_SCORES = auto()

    @property
    def allows_estimates(self) -> bool:
        return self in (Goal.ANALYSIS, Goal.REVIEW, Goal.STRONGEST_MOVES)


def proof_share(position: Position, limit: Limit, goal: Goal) -> float:
    """The share of the limit that the exact engine gets."""
    if not goal.allows_estimates:
        return 1
    if limit.depth or not position.geometry.fits_exact_engine:
        return 0
    # With more than so many empty cells, a proof is unlikely unless the game is about to end.
    empty_cells = position.geometry.cells - position.ply
    if goal is Goal.STRONGEST_MOVES:
        return 0.6 if empty_cells <= 48 else 0
    return 0.85 if empty_cells <= 64 else 0.25


def needs_estimate(result: SearchResult, goal: Goal) -> bool:
    """Whether the depth-limited engine should go on from what has been proven."""
    if goal is Goal.STRONGEST_MOVES:
        # Even among moves proven to draw or lose, some are harder for the opponent to answer.
        return result.guaranteed <= 0
    if goal is Goal.REVIEW:
        return not result.proven_best
    return goal is Goal.ANALYSIS and not result.complete


def check_engine_choice(*, weak: bool, depth: int | None, heuristic: str | None) -> None:
    """For batches, which one engine does alone: `depth` chooses which, and each has its options."""
    if depth is None and heuristic is not None:
        raise OptionError("`heuristic` needs `depth`")
    if depth is not None and weak:
        raise OptionError("give `weak` or `depth`, not both")
