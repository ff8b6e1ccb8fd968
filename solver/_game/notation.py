"""Writing positions, and the syntax of move strings. `reading` has all other ways to type one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from cnsolve._game.geometry import Geometry
from cnsolve._support.errors import PositionError
from cnsolve._support.limits import MAX_LINE_CHARACTERS

EMPTY_BOARD = "-"
SYMBOLS = ".XO"
SPREADSHEET_DIGITS = 15
"""The digits of a number that a spreadsheet or a float keeps."""
SPREADSHEET_ERROR = "#([A-Z/0]+[!?]|N/A)"
TOO_LONG = f"a position is at most {MAX_LINE_CHARACTERS:,} characters long"
ROUNDED = (
    "this was held as a number, and rounding changes the last moves of a long game; "
    "keep moves as text, or write them as [4,4,5,3]"
)
BITBOARDS = "these are bitboards, whose layout differs between programs; write moves or cells"

_SEPARATORS = re.compile(r"\s*[,;]\s*|\s+")
_COLUMN = re.compile(r"[0-9]{1,9}|[a-z]")
_FLOAT = re.compile(r"[1-9]([.,][0-9]+)?e\+[0-9]+|[1-9]\.[0-9]+e[0-9]+|[0-9]{4,}\.0+")
_ZERO_PADDED = re.compile(rf"[1-9]{{{SPREADSHEET_DIGITS - 1}}}[0-9]0+")
_WRITTEN_AS_FLOAT = re.compile(rf"([0-9]{{1,{SPREADSHEET_DIGITS}}})\.0+")
_TEXT_MARKS = re.compile("""^=?["']+|["']$""")
_COMMENT = re.compile(rf"\s*(?!{SPREADSHEET_ERROR})#")


def format_moves(geometry: Geometry, columns: Sequence[int], first: int = 1) -> str:
    """The move string of 0-based columns: `4453` up to 9 columns and `[10,11]` beyond."""
    if not columns:
        return EMPTY_BOARD
    numbers = [str(column + first) for column in columns]
    return "".join(numbers) if geometry.width <= 9 else f"[{','.join(numbers)}]"


def format_rows(geometry: Geometry, cells: Iterable[int]) -> list[str]:
    """The rows of a grid in `.XO`, from the top."""
    symbols = "".join(SYMBOLS[cell] for cell in cells)
    return [symbols[at : at + geometry.width] for at in range(0, len(symbols), geometry.width)]


def drawn(geometry: Geometry, cells: Iterable[int], caption: str) -> str:
    """A board under a caption, to go with a message about what was read."""
    mover = SYMBOLS[1 + sum(map(bool, cells)) % 2]
    rows = [f"    {' '.join(row)}" for row in format_rows(geometry, cells)]
    return "\n".join([f"  {caption}, {mover} to move:", *rows])


def is_comment(line: str) -> bool:
    """Whether a line is a # comment. A spreadsheet error such as #REF! is a bad row instead."""
    return "#" in line and bool(_COMMENT.match(line))


def are_digits(texts: Sequence[str]) -> bool:
    """Most input is nothing else, and then no text needs a look of its own."""
    return all(texts) and "".join(texts).encode("ascii", "replace").isdigit()


def is_plain_game(geometry: Geometry, text: str) -> bool:
    """Whether text such as `4453` can only be moves, and only be split in one way."""
    return geometry.width <= 9 and len(text) < geometry.cells and not text.strip("123456789")


@dataclass(frozen=True)
class Notation:
    """Move strings whose columns count from `first`. Past here, columns count from 0."""

    geometry: Geometry
    first: int = 1

    def bare(self, cell: str) -> str:
        """Strips what spreadsheets add to a cell: `"4453"`, `="4453"`, `'4453`, `4453.0`.

        A float is left as it is if moves count from 0, since it may have lost leading zeros.
        """
        text = _TEXT_MARKS.sub("", cell).rstrip('"').strip()
        whole = self.first and _WRITTEN_AS_FLOAT.fullmatch(text)
        return whole[1] if whole else text

    def splits(self, text: str) -> list[list[str]]:
        """Each way to split lower-case text into moves, the likeliest first."""
        if text in ("", EMPTY_BOARD):
            return [[]]
        if _FLOAT.fullmatch(text) or (self.first and _ZERO_PADDED.fullmatch(text)):
            raise PositionError(ROUNDED)
        if text[0] + text[-1] in ("[]", "()"):
            inside = text[1:-1].strip()
            return [_separated(inside) if inside else []]
        if _SEPARATORS.search(text):
            return [_separated(text)]
        if len(text) == 2 and text in _columns_by_name(self.geometry.width, self.first):
            return [list(text), [text]]
        return [list(text)]

    def columns(self, moves: Sequence[str]) -> list[int]:
        """The columns that the moves name. A letter is a number from 10 up."""
        by_name = _columns_by_name(self.geometry.width, self.first)
        if by_name.keys() >= set(moves):  # Nearly all moves are plain numbers.
            return [by_name[move] for move in moves]
        last, columns = self.first + self.geometry.width - 1, list[int]()
        for move in moves:
            number = int(move, 36 if move.isalpha() else 10) if _COLUMN.fullmatch(move) else -1
            if not self.first <= number <= last:
                raise PositionError(
                    f"move {len(columns) + 1} is {move[:20]!r}, "
                    f"but the columns are {self.first} to {last}"
                )
            columns.append(number - self.first)
        return columns

    def listed(self, columns: Sequence[int]) -> str:
        """As `[4,4,5,3]`, which can be read in only one way, and which spreadsheets leave alone."""
        return f"[{','.join(str(column + self.first) for column in columns)}]"

    def unambiguous(self, moves: str | None, cells: Sequence[int]) -> str:
        """What `format_moves` wrote, as a list; or, without moves, the cells as a grid."""
        if moves is None:
            return "/".join(format_rows(self.geometry, cells))
        return self.listed(written_columns(self.geometry, moves))


@cache
def _columns_by_name(width: int, first: int) -> dict[str, int]:
    return {str(column + first): column for column in range(width)}


def written_columns(geometry: Geometry, moves: str) -> list[int]:
    """The 0-based columns of what `format_moves` wrote."""
    return [int(move) - 1 for move in Notation(geometry).splits(moves)[0]]


def _separated(text: str) -> list[str]:
    return _SEPARATORS.split(text.rstrip(",;").rstrip())
