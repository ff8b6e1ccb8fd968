"""What `cnsolve solve` finds for each line."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cnsolve._game.position import Position
from cnsolve._game.rules import Boards
from cnsolve._game.scores import LOWER, UNPLAYABLE, plies_to_end
from cnsolve._search.policy import check_engine_choice
from cnsolve._solver import Solver
from cnsolve._support.errors import OptionError
from cnsolve.cli._input.position_lines import Line, Lines
from cnsolve.cli._output.messages import with_flags

UNKNOWN = "unknown"


class Answer(NamedTuple):
    line: Line
    fields: dict[str, Any]
    """As JSON Lines prints them. An unplayable column, or a score that is not proven, is None."""
    results: list[float | str]
    """As text prints them: the position's, or each column's. Unproven ones are UNKNOWN."""
    bounds: list[list[int]]
    """The lowest and highest that each result may be; empty for estimates."""


@dataclass(frozen=True)
class Question:
    """What is asked about every position."""

    all_moves: bool
    weak: bool
    depth: int | None
    heuristic: str | None
    time: float | None
    nodes: int | None

    def __post_init__(self) -> None:
        check_engine_choice(weak=self.weak, depth=self.depth, heuristic=self.heuristic)
        if self.depth is not None and self.has_budget:
            raise OptionError("--time and --nodes limit proofs, so they cannot go with --depth")

    @property
    def has_budget(self) -> bool:
        return self.time is not None or self.nodes is not None

    @property
    def name(self) -> str:
        """What a result is called: `score`, say, and then the columns' are `move_scores`."""
        return "value" if self.depth is not None else "outcome" if self.weak else "score"

    def prepare(self, solver: Solver) -> None:
        """Compiles, and refuses bad options, before any input is read or timed."""
        Position.from_moves([], solver.geometry)
        self._found(solver, [], np.zeros((0, solver.geometry.cells), np.int8))

    def answers(self, solver: Solver, lines: Lines) -> list[Answer]:
        is_good = np.array([error is None for error in lines.errors], np.bool_)
        each = list(lines)
        good = [line for line in each if line.error is None]
        found = iter(self._found(solver, good, lines.boards[is_good]))
        return [next(found) if line.error is None else _refusal(line) for line in each]

    def mismatch(self, answer: Answer) -> str | None:
        """How an answer differs from the scores that its line expects, if it does."""
        expected = [
            int(np.sign(score)) if self.weak and score != UNPLAYABLE else score
            for score in answer.line.expected
        ]
        if not expected:
            return None
        found = answer.results if len(expected) > 1 else [self.result(answer)]
        if found == expected:
            return None
        return f"expected {' '.join(map(str, expected))}, found {' '.join(map(str, found))}"

    def result(self, answer: Answer) -> float | str:
        """The result for the position itself, even if those of the columns were found too."""
        result: float | None = answer.fields[self.name]
        return UNKNOWN if result is None else result

    def _found(self, solver: Solver, lines: list[Line], boards: Boards) -> list[Answer]:
        if self.depth is None:
            return list(self._proofs(solver, lines, boards))
        return list(self._estimates(solver, lines, boards, self.depth))

    def _proofs(self, solver: Solver, lines: list[Line], boards: Boards) -> Iterator[Answer]:
        options: dict[str, Any] = {"time": self.time, "nodes": self.nodes, "weak": self.weak}
        by_move = np.array([self.all_moves or len(line.expected) > 1 for line in lines], np.bool_)
        move_bounds = solver.move_bound_boards(boards[by_move], **options)
        bounds = np.full((len(boards), 2), UNPLAYABLE, np.int16)
        bounds[by_move] = move_bounds.max(axis=1)
        rest = bounds[:, LOWER] == UNPLAYABLE  # A finished game has no moves to take a score from.
        bounds[rest] = solver.bound_boards(boards[rest], **options)

        rows, empty_cells = iter(move_bounds.tolist()), (boards == 0).sum(axis=-1).tolist()
        for index, (lower, upper) in enumerate(bounds.tolist()):
            moves = next(rows) if by_move[index] else []
            yield self._proof(lines[index], lower, upper, empty_cells[index], moves)

    def _proof(
        self, line: Line, lower: int, upper: int, empty_cells: int, moves: list[list[int]]
    ) -> Answer:
        outcome = (lower > 0) - (lower < 0)
        fields: dict[str, Any] = {
            self.name: lower if lower == upper else None,
            "outcome": outcome if outcome == (upper > 0) - (upper < 0) else None,
        }
        if not self.weak:
            fields["plies_to_end"] = plies_to_end(lower, empty_cells) if lower == upper else None
        if moves:
            scores = [low if low == high != UNPLAYABLE else None for low, high in moves]
            fields[f"move_{self.name}s"] = scores
        if self.has_budget:
            fields[f"{self.name}_bounds"] = [lower, upper]
        if self.has_budget and moves:
            fields["move_bounds"] = [None if each[LOWER] == UNPLAYABLE else each for each in moves]
        bounds = moves or [[lower, upper]]
        return Answer(
            line, fields, [low if low == high else UNKNOWN for low, high in bounds], bounds
        )

    def _estimates(
        self, solver: Solver, lines: list[Line], boards: Boards, depth: int
    ) -> Iterator[Answer]:
        found = solver.move_value_boards(boards, depth=depth, heuristic=self.heuristic)
        for index, line in enumerate(lines):
            value, proven = _rounded(found.value[index]), bool(found.proven[index])
            fields: dict[str, Any] = {"depth": depth, "value": value, "proven": proven}
            results = list(map(_rounded, found.move_values[index])) if self.all_moves else [value]
            if self.all_moves:
                fields["move_values"] = [None if math.isnan(each) else each for each in results]
            yield Answer(line, fields, [*results], [])


def _refusal(line: Line) -> Answer:
    return Answer(line, {"error": with_flags(str(line.error))}, [], [])


def _rounded(value: float) -> float:
    """To the seven digits that a value has, and as an int if it is whole."""
    rounded = float(f"{value:.7g}")
    return int(rounded) if rounded.is_integer() else rounded
