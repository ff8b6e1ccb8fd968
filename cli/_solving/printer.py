"""The three forms in which `cnsolve solve` prints its answers."""

import csv
import json
import sys
from collections.abc import Iterator

from cnsolve._game.geometry import Geometry
from cnsolve._game.notation import format_rows, written_columns
from cnsolve._game.rules import Board
from cnsolve.cli._output.messages import printable, with_flags
from cnsolve.cli._solving.answers import UNKNOWN, Answers, Proofs
from cnsolve.cli._solving.question import Question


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

    def print(self, answers: Answers) -> None:
        lines = answers.lines
        if self._form == "csv":
            self._csv.writerows(self._csv_row(answers, row) for row in range(len(lines)))
        else:
            printed = self._as_text(answers) if self._form == "text" else self._as_json(answers)
            sys.stdout.write("\n".join([*printed, ""]))
        sys.stdout.flush()

    def _as_text(self, answers: Answers) -> list[str]:
        lines, results = answers.lines, answers.results
        if self._question.all_moves and answers.move_results:
            results = [" ".join(map(str, each)) for each in answers.move_results]
        return [
            f"{printable(text)} error" if error else f"{' '.join(text.split())} {result}"
            for text, error, result in zip(lines.texts, lines.errors, results, strict=True)
        ]

    def _as_json(self, answers: Answers) -> Iterator[str]:
        for row, (text, error) in enumerate(
            zip(answers.lines.texts, answers.lines.errors, strict=True)
        ):
            fields = {"error": with_flags(str(error))} if error else answers.fields(row)
            yield json.dumps({"position": text, **fields})

    def _csv_row(self, answers: Answers, row: int) -> list[object]:
        lines, question = answers.lines, self._question
        if error := lines.errors[row]:
            # The apostrophe keeps a spreadsheet from running or rounding the text.
            blanks = [""] * len(self._headings)
            return [f"'{printable(lines.texts[row])}", *blanks, with_flags(str(error))]
        results = answers.move_results[row] if question.all_moves else [answers.results[row]]
        bounds = answers.bounds(row) if question.has_budget and isinstance(answers, Proofs) else []
        position = self._for_spreadsheet(lines.moves[row], lines.boards[row])
        return [position, *("" if each == UNKNOWN else each for each in results), *bounds, ""]

    def _for_spreadsheet(self, moves: str | None, board: Board) -> str:
        if moves is None:
            return "/".join(format_rows(self._geometry, board.tolist()))
        columns = written_columns(self._geometry, moves)
        return f"[{','.join(str(column + self._first_column) for column in columns)}]"
