"""The syntax of move strings and grids. `Position` checks whether they are legal."""

import json
import re
from collections.abc import Sequence

from cnsolve._game.geometry import Geometry
from cnsolve._support.errors import PositionError, ZeroMoveError
from cnsolve._support.limits import MAX_SIDE

EMPTY_BOARD = "-"
SYMBOLS = ".XO"
SPREADSHEET_DIGITS = 15
"""The digits of a number that a spreadsheet or a float keeps."""

_CELL_VALUES = {".": 0, "x": 1, "o": 2, "0": 0, "1": 1, "2": 2}
_SEPARATORS = re.compile(r"\s*[,;]\s*|\s+")
_COLUMN = re.compile(r"[0-9]{1,9}|[a-z]")
_FLOAT = re.compile(r"[1-9]([.,][0-9]+)?e\+[0-9]+|[1-9]\.[0-9]+e[0-9]+|[0-9]{4,}\.0+")
_ZERO_PADDED = re.compile(rf"[1-9]{{{SPREADSHEET_DIGITS - 1}}}[0-9]0+")
_WRITTEN_AS_FLOAT = re.compile(rf"([0-9]{{1,{SPREADSHEET_DIGITS}}})\.0+")
_TEXT_MARKS = re.compile("""^=?["']+|["']$""")
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A)")
_KEEP_AS_TEXT = "keep moves as text, or write them as [4,4,5,3]"


def format_moves(geometry: Geometry, columns: Sequence[int], *, zero_based: bool = False) -> str:
    """The move string of 0-based columns: `4453` up to 9 columns and `[10,11]` beyond."""
    if not columns:
        return EMPTY_BOARD
    numbers = [str(column + (not zero_based)) for column in columns]
    return "".join(numbers) if geometry.width <= 9 else f"[{','.join(numbers)}]"


def format_rows(geometry: Geometry, cells: Sequence[int]) -> list[str]:
    """The rows of a grid in `.XO`, from the top."""
    symbols = "".join(SYMBOLS[cell] for cell in cells)
    return [symbols[at : at + geometry.width] for at in range(0, len(symbols), geometry.width)]


def is_comment(line: str) -> bool:
    """Whether a line is a # comment. A spreadsheet error such as #REF! is a bad row instead."""
    return bool(_COMMENT.match(line))


def bare_text(cell: str, zero_based: bool) -> str:
    """Strips what spreadsheets add to a cell: `"4453"`, `="4453"`, `'4453`, `4453.0`.

    A float is left as it is if moves count from 0, since it may have lost leading zeros.
    """
    text = _TEXT_MARKS.sub("", cell).rstrip('"').strip()
    whole = not zero_based and _WRITTEN_AS_FLOAT.fullmatch(text)
    return whole[1] if whole else text


def split_moves(geometry: Geometry, text: str, zero_based: bool) -> list[list[str]]:
    """Each way to split lower-case text into moves, the likeliest first."""
    if text in ("", EMPTY_BOARD):
        return [[]]
    if _FLOAT.fullmatch(text) or (not zero_based and _ZERO_PADDED.fullmatch(text)):
        raise PositionError(
            f"this was held as a number, and rounding loses the digits past the "
            f"{SPREADSHEET_DIGITS}th; {_KEEP_AS_TEXT}"
        )
    if text[0] + text[-1] in ("[]", "()"):
        inside = text[1:-1].strip()
        return [_separated(inside) if inside else []]
    if _SEPARATORS.search(text):
        return [_separated(text)]
    if re.fullmatch("[12][0-9]", text) and int(text) < geometry.width + (not zero_based):
        return [list(text), [text]]
    return [list(text)]


def read_columns(geometry: Geometry, moves: list[str], zero_based: bool) -> list[int]:
    """The 0-based columns that the moves name. A letter is a number from 10 up."""
    first = int(not zero_based)
    numbers = [
        int(move, 36 if move.isalpha() else 10) if _COLUMN.fullmatch(move) else -1 for move in moves
    ]
    if first and numbers and min(numbers) == 0 and max(numbers) <= MAX_SIDE:
        wide = "; write columns past 9 with separators, as in 4,10" if geometry.width > 9 else ""
        raise ZeroMoveError(
            f"move {numbers.index(0) + 1} is 0, but columns count from 1; "
            f"if these count from 0, use `zero_based=True`{wide}"
        )
    for index, number in enumerate(numbers):
        if not first <= number < geometry.width + first:
            raise PositionError(
                f"move {index + 1} is {moves[index][:20]!r}, "
                f"but the columns are {first} to {geometry.width - 1 + first}"
            )
    return [number - first for number in numbers]


def is_plainly_grid(text: str) -> bool:
    """Whether lower-case text can only be a grid, as when it has a `/` or nested lists."""
    return bool(re.search(r"/|^[.xo\s]+$|^\[\s*\[|^[012]+\s*\n[012\s]+$", text))


def read_flat_grid(geometry: Geometry, text: str) -> list[int] | None:
    """Reads lower-case text with exactly one 0, 1 or 2 per cell. Any other text gives None."""
    if len(text) < geometry.cells:
        return None
    inside = text.removeprefix("[").removesuffix("]").strip()
    cells = _separated(inside) if _SEPARATORS.search(inside) else list(inside)
    if len(cells) == geometry.cells and set(cells) <= {"0", "1", "2"}:
        return [int(cell) for cell in cells]
    return None


def read_grid(geometry: Geometry, text: str) -> list[int]:
    """The cells of lower-case text that is plainly a grid."""
    rows = _json_rows(text) if text.startswith("[") else _text_rows(geometry, text)
    if len(rows) != geometry.height:
        raise PositionError(f"the grid has {len(rows)} rows, but {geometry} has {geometry.height}")
    for number, row in enumerate(rows, 1):
        if len(row) != geometry.width:
            raise PositionError(
                f"row {number} of the grid has {len(row)} cells, "
                f"but {geometry} has {geometry.width} columns"
            )
        for cell in row:
            if cell not in _CELL_VALUES:
                raise PositionError(
                    f"row {number} of the grid holds {cell[:20]!r}; cells are .XO or 012"
                )
    return [_CELL_VALUES[cell] for row in rows for cell in row]


def _separated(text: str) -> list[str]:
    return _SEPARATORS.split(text.rstrip(",;").rstrip())


def _text_rows(geometry: Geometry, text: str) -> list[list[str]]:
    rows = [list("".join(row.split())) for row in re.split(r"[/\r\n]", text) if row.strip()]
    if len(rows) == 1 and len(rows[0]) == geometry.cells:
        return [rows[0][at : at + geometry.width] for at in range(0, len(rows[0]), geometry.width)]
    return rows


def _json_rows(text: str) -> list[list[str]]:
    try:
        return [[str(cell) for cell in row] for row in json.loads(text)]
    except (ValueError, TypeError, RecursionError):
        raise PositionError("a nested grid must be a JSON list of rows") from None
