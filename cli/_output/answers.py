"""What `cnsolve solve` finds for a line, and the three forms that it prints it in."""

import csv
import json
import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from cnsolve._game.position import Position
from cnsolve._game.scores import UNPLAYABLE, plies_to_end
from cnsolve._solver import Solver
from cnsolve.cli._input.position_lines import Line
from cnsolve.cli._output.messages import printable

Answer = dict[str, Any]
"""The fields of a line of JSON output. An unplayable column is None."""


@dataclass(frozen=True)
class Question:
    """What is asked about every position."""

    all_moves: bool
    weak: bool
    depth: int | None
    heuristic: str | None

    @property
    def name(self) -> str:
        """What one result is called; those of the columns are `move_` and its plural."""
        return "value" if self.depth is not None else "outcome" if self.weak else "score"

    def answers(self, solver: Solver, lines: list[Line]) -> list[Answer]:
        positions = [line.position for line in lines if line.position]
        if self.depth is not None:
            found = iter(self._estimates(solver, positions, self.depth))
        else:
            by_move = [self.all_moves or len(line.expected) > 1 for line in lines if line.position]
            found = iter(self._scores(solver, positions, np.array(by_move, np.bool_)))
        return [
            {
                "position": line.text,
                **(next(found) if line.position else {"error": str(line.error)}),
            }
            for line in lines
        ]

    def mismatch(self, line: Line, answer: Answer) -> str | None:
        """How an answer differs from the scores that its line expects, if it does."""
        if not line.expected:
            return None
        found = self.results(answer, len(line.expected) > 1)
        expected = [
            int(np.sign(score)) if self.weak and score != UNPLAYABLE else score
            for score in line.expected
        ]
        if found == expected:
            return None
        return f"expected {' '.join(map(str, expected))}, found {' '.join(map(str, found))}"

    def results(self, answer: Answer, by_move: bool) -> list[float]:
        """The numbers of an answer as text and CSV give them."""
        unplayable = UNPLAYABLE if self.depth is None else math.nan
        results = answer[f"move_{self.name}s"] if by_move else [answer[self.name]]
        return [unplayable if each is None else each for each in results]

    def _scores(self, solver: Solver, positions: list[Position], by_move: Any) -> list[Answer]:
        cells = solver.geometry.cells
        boards = np.array([position.board for position in positions], np.int8).reshape(-1, cells)
        move_scores = solver.move_score_boards(boards[by_move], weak=self.weak)
        scores = np.full(len(boards), UNPLAYABLE, np.int16)
        scores[by_move] = move_scores.max(axis=1)
        rest = scores == UNPLAYABLE
        scores[rest] = solver.score_boards(boards[rest], weak=self.weak)

        answers, rows = [], iter(move_scores.tolist())
        for position, score, has_row in zip(positions, scores.tolist(), by_move, strict=True):
            answer: Answer = {self.name: score, "outcome": (score > 0) - (score < 0)}
            if not self.weak:
                answer["plies_to_end"] = plies_to_end(score, cells - position.ply)
            if has_row:
                row = [None if each == UNPLAYABLE else each for each in next(rows)]
                answer[f"move_{self.name}s"] = row
            answers.append(answer)
        return answers

    def _estimates(self, solver: Solver, positions: list[Position], depth: int) -> list[Answer]:
        boards = [position.board for position in positions]
        found = solver.move_value_boards(boards, depth=depth, heuristic=self.heuristic)
        return [
            {"depth": depth, "value": _rounded(value), "proven": bool(proven)}
            | ({"move_values": list(map(_rounded, row))} if self.all_moves else {})
            for value, proven, row in zip(found.value, found.proven, found.move_values, strict=True)
        ]


def _rounded(value: float) -> float | None:
    """To the seven digits that a value has, and whole where it is."""
    if math.isnan(value):
        return None
    rounded = float(f"{value:.7g}")
    return int(rounded) if rounded.is_integer() else rounded


class Printer:
    """Prints answers as `text`, `jsonl` or `csv`."""

    def __init__(self, form: str, question: Question, width: int, zero_based: bool) -> None:
        self._form, self._question, self._first_column = form, question, int(not zero_based)
        self._csv = csv.writer(sys.stdout, lineterminator="\n")
        columns = [f"{question.name}_{column + self._first_column}" for column in range(width)]
        self._result_names = columns if question.all_moves else [question.name]
        if form == "csv":
            self._csv.writerow(["moves", *self._result_names, "error"])

    def print(self, line: Line, answer: Answer) -> None:
        if self._form == "jsonl":
            print(json.dumps(answer))
        elif line.position is None and self._form == "text":
            print(printable(line.text), "error")
        elif line.position is None:
            # The apostrophe keeps a spreadsheet from running or rounding the text.
            blanks = [""] * len(self._result_names)
            self._csv.writerow([f"'{printable(line.text)}", *blanks, line.error])
        elif self._form == "text":
            print(" ".join(line.text.split()), *self._results(answer))
        else:
            self._csv.writerow([self._for_spreadsheet(line.position), *self._results(answer), ""])

    def _results(self, answer: Answer) -> list[float]:
        return self._question.results(answer, self._question.all_moves)

    def _for_spreadsheet(self, position: Position) -> str:
        if position.moves is None:
            return str(position)
        return f"[{','.join(str(column + self._first_column) for column in position.moves)}]"
