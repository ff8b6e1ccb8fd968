"""What a search has found out about one position, from either engine or both."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, SupportsFloat

import numpy as np

from cnsolve._analysis import Analysis
from cnsolve._depth.results import Estimate
from cnsolve._depth.values import WIN, expected_within, is_decided, reported, score_bounds
from cnsolve._game.position import Position
from cnsolve._game.scores import plies_to_end, win_score
from cnsolve._heuristics.heuristic import Heuristic
from cnsolve._reasons import Reason
from cnsolve._review import proven_outcome

if TYPE_CHECKING:
    from cnsolve._exact.proof import Proof


class SearchResult:
    """Bounds on the score of the position and of each legal move, which only ever narrow."""

    def __init__(self, position: Position, heuristic: Heuristic) -> None:
        self.position, self.heuristic = position, heuristic
        self.empty_cells = position.geometry.cells - position.ply
        self.lower, self.upper = -win_score(self.empty_cells, 2), win_score(self.empty_cells, 1)
        if position.winner:
            self.lower = self.upper = -win_score(self.empty_cells, 0)
        self.moves = dict.fromkeys(position.legal_moves, (self.lower, self.upper))
        self.reasons: dict[int, Reason] = {}
        self.granted = -1.0
        """The most seconds that a review has allowed for a search of the position."""
        self._proven_line: tuple[int, ...] = ()
        self._estimate: Estimate | None = None
        self.nodes, self.seconds = 0, 0.0

    @property
    def complete(self) -> bool:
        return all(lower == upper for lower, upper in self.moves.values())

    @property
    def outcome(self) -> int | None:
        return proven_outcome((self.lower, self.upper))

    @property
    def guaranteed(self) -> int:
        """The highest score that some known move guarantees."""
        return max(lower for lower, _ in self.moves.values())

    @property
    def proven_best(self) -> tuple[int, ...]:
        """The columns that no other can beat."""
        return tuple(column for column, (lower, _) in self.moves.items() if lower == self.upper)

    @property
    def contenders(self) -> tuple[int, ...]:
        """The columns worth choosing from, going by proofs alone.

        These are the columns proven best. Failing that, they are the fastest proven wins, and
        failing that, all that are not proven worse than another.
        """
        if self.proven_best:
            return self.proven_best
        return tuple(
            column
            for column, (lower, upper) in self.moves.items()
            if (lower == self.guaranteed if self.guaranteed > 0 else upper >= self.lower)
        )

    @property
    def best_moves(self) -> tuple[int, ...]:
        """The contenders, narrowed down by the estimate if that has a say."""
        estimate = self._estimate
        if estimate and estimate.best_only:
            return estimate.best_moves
        if self.proven_best or self.position.is_over:
            return self.proven_best
        if estimate is None:
            return self.contenders
        # A proven draw may beat a column with a higher value, or lose to one with a lower.
        outcomes = self._move_expected if self.heuristic.is_calibrated else {}
        ranks = {each: (outcomes.get(each), estimate.values[each]) for each in self.contenders}
        return tuple(column for column in ranks if ranks[column] == max(ranks.values()))

    @property
    def _move_expected(self) -> dict[int, float]:
        """For each column that has one, the expected outcome."""
        geometry, estimate = self.position.geometry, self._estimate
        guesses = np.full(geometry.width, np.nan)
        if estimate:
            values, depth = estimate.values, estimate.depth
            guesses = self.heuristic.guesses(geometry, values, self.empty_cells, depth)
        outcomes = {each: expected_within(guesses[each], self.moves[each]) for each in self.moves}
        return {column: float(each) for column, each in outcomes.items() if not np.isnan(each)}

    def add_proof(self, proof: "Proof", seconds: float) -> None:
        self.lower, self.upper = max(self.lower, proof.lower), min(self.upper, proof.upper)
        self._narrow(dict(enumerate(np.c_[proof.move_lower, proof.move_upper].tolist())))
        self._proven_line = proof.line
        self.nodes, self.seconds = self.nodes + proof.nodes, self.seconds + seconds

    def add_estimate(self, estimate: Estimate, seconds: float) -> None:
        if not estimate.best_only:
            bounds = score_bounds(estimate.values, estimate.depth, self.empty_cells)
            self._narrow(dict(enumerate(bounds.tolist())))
        if self._estimate is None or estimate.depth >= self._estimate.depth:
            self._estimate = estimate
        self.nodes, self.seconds = self.nodes + estimate.nodes, self.seconds + seconds

    def share_with(self, after: "SearchResult", column: int) -> None:
        """A move's score is that of the position after it, seen from the other side."""
        self._narrow({column: (-after.upper, -after.lower)})
        if after.moves:
            after.upper, after.lower = (-bound for bound in self.moves[column])
            after._narrow({})

    def _narrow(self, known: Mapping[int, Sequence[int]]) -> None:
        """For some columns, the lowest and highest score that each may have."""
        for column, (lower, upper) in self.moves.items():
            at_least, at_most = known.get(column, (lower, upper))
            self.moves[column] = max(lower, at_least), min(upper, at_most, self.upper)
        self.lower = max(self.lower, self.guaranteed)
        self.upper = min(self.upper, max(upper for _, upper in self.moves.values()))
        # Some column achieves the position's score, so if only one can, it does.
        able = [column for column, (_, upper) in self.moves.items() if upper >= self.lower]
        if len(able) == 1:
            self.moves[able[0]] = self.lower, self.upper

    def analysis(self, depth: int | None, why: bool = False) -> Analysis:
        """`depth` is the depth that was asked for, if any was."""
        exact = self.position.is_over or bool(self.proven_best)
        bounds = tuple(self.moves.get(column) for column in range(self.position.geometry.width))
        best_moves, move_expected = self.best_moves, self._move_expected
        best_expected = move_expected.get(best_moves[0], math.nan) if best_moves else math.nan
        value, values = None, None
        if estimate := self._estimate:
            values = tuple(map(_unless_nan, reported(estimate.values)))
            value = values[best_moves[0]]
            depth = depth if depth and estimate.finished else estimate.depth
        elif depth:  # The game is over.
            ending = np.array(-WIN if self.position.winner else 0.0)
            value, values = float(reported(ending)), (None,) * len(bounds)
        return Analysis(
            position=self.position,
            exact=exact,
            complete=self.complete,
            score=self.lower if exact else None,
            outcome=self.outcome,
            plies_to_end=int(plies_to_end(self.lower, self.empty_cells)) if exact else None,
            move_scores=tuple(each[0] if each and each[0] == each[1] else None for each in bounds),
            score_bounds=(self.lower, self.upper),
            move_bounds=bounds,
            best_moves=best_moves,
            line=self._line(best_moves, exact),
            depth=depth,
            heuristic=self.heuristic.name if values else None,
            value=value,
            move_values=values,
            nodes=self.nodes,
            seconds=self.seconds,
            expected=_unless_nan(expected_within(best_expected, (self.lower, self.upper))),
            move_expected=tuple(map(move_expected.get, range(len(bounds)))),
            reasons=tuple(map(self.reasons.get, range(len(bounds)))) if why else None,
        )

    def _line(self, best_moves: tuple[int, ...], exact: bool) -> tuple[int, ...]:
        """Under a proven outcome it holds no guess, which might lead to another outcome."""
        if self.outcome is not None and not exact:
            outcomes = {each: proven_outcome(self.moves[each]) for each in best_moves}
            return tuple(each for each in best_moves if outcomes[each] == self.outcome)[:1]
        lines = [self._proven_line, best_moves[:1]]
        if estimate := self._estimate:
            reaches_the_end = estimate.depth >= self.empty_cells or is_decided(estimate.best_value)
            if reaches_the_end or not exact:
                lines.append(estimate.line)
        return max((line for line in lines if line and line[0] in best_moves), key=len, default=())


def _unless_nan(number: SupportsFloat) -> float | None:
    return None if math.isnan(number) else float(number)
