"""The three forms in which `cnsolve solve` prints its answers."""

import csv
import json
import sys

from cnsolve._game.geometry import Geometry
from cnsolve._game.notation import format_rows, written_columns
from cnsolve._game.rules import Board
from cnsolve.cli._output.messages import printable
from cnsolve.cli._solving.answers import UNKNOWN, Answer, Question


class Printer:
    """Prints answers as `text`, `jsonl` or `csv`."""

    def __init__(self, form: str, question: Question, geometry: Geometry, zero_based: bool) -> None:
        self._form, self._question, self._first_column = form, question, int(not zero_based)
        self._geometry = geometry
        self._csv = csv.writer(sys.stdout, lineterminator="\n")
        columns = [f"_{column + self._first_column}" for column in range(geometry.width)]
        endings = columns if question.all_moves else [""]
        self._headings = [question.name + ending for ending in endings]
        if question.has_budget:
            self._headings += [name + ending for ending in endings for name in ("lower", "upper")]
        if form == "csv":
            self._csv.writerow(["moves", *self._headings, "error"])

    def print(self, answer: Answer, board: Board) -> None:
        line = answer.line
        if self._form == "jsonl":
            print(json.dumps({"position": line.text, **answer.fields}))
        elif line.error and self._form == "text":
            print(printable(line.text), "error")
        elif line.error:
            # The apostrophe keeps a spreadsheet from running or rounding the text.
            blanks = [""] * len(self._headings)
            self._csv.writerow([f"'{printable(line.text)}", *blanks, answer.fields["error"]])
        elif self._form == "text":
            print(" ".join(line.text.split()), *self._results(answer))
        else:
            results = ["" if each == UNKNOWN else each for each in self._results(answer)]
            moves = self._for_spreadsheet(line.moves, board)
            self._csv.writerow([moves, *results, *self._bounds(answer), ""])

    def _results(self, answer: Answer) -> list[float | str]:
        return answer.results if self._question.all_moves else [self._question.result(answer)]

    def _bounds(self, answer: Answer) -> list[int]:
        question = self._question
        if not question.has_budget:
            return []
        pairs = answer.bounds if question.all_moves else [answer.fields[f"{question.name}_bounds"]]
        return [bound for pair in pairs for bound in pair]

    def _for_spreadsheet(self, moves: str | None, board: Board) -> str:
        if moves is None:
            return "/".join(format_rows(self._geometry, board.tolist()))
        columns = written_columns(self._geometry, moves)
        return f"[{','.join(str(column + self._first_column) for column in columns)}]"
