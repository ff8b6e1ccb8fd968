"""What a table's values say: games or cells, in whichever types the file holds them."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._game.notation import ROUNDED, SPREADSHEET_DIGITS, are_digits
from cnsolve._game.reading.rows import Rows
from cnsolve._game.reading.spelling import Cells, Reading, symbol
from cnsolve._game.reading.texts import read_texts
from cnsolve._support.errors import PositionError
from cnsolve.data._reading.table import Chunk, as_text

_FLOAT_BITS = 53
_SHORT_FLOATS = {"float": 2**24, "halffloat": 2**11}
"""By Arrow's name of each type, the numbers from which it rounds."""


def read_fields(reading: Reading, fields: Sequence[Sequence[Any]]) -> Rows:
    """From one column, or from one for each cell, or from one for each line of the board."""
    if len(fields) == reading.geometry.cells > 1:
        return Rows.of_cells(reading.geometry, _cells_in_columns(fields))
    lines = ("/".join(map(as_text, row)) for row in zip(*fields, strict=True))
    values = list(lines) if fields[1:] else fields[0]
    are_bare = set(map(type, values)) == {str} and are_digits(values)
    return read_texts(reading, values if are_bare else [_text(reading, each) for each in values])


def read_columns(reading: Reading, chunk: Chunk, names: list[str]) -> Rows:
    column = () if names[1:] else chunk.columns.get(names[0], ())
    if cells := _cells_in_lists(reading.geometry, column):
        return Rows.of_cells(reading.geometry, cells)
    rows = read_fields(reading, list(map(chunk.values, names)))
    if exact := _SHORT_FLOATS.get(str(getattr(column, "type", ""))):
        rounded = np.flatnonzero(np.asarray(column) >= exact).tolist()
        rows.faults |= dict.fromkeys(rounded, PositionError(ROUNDED))
    return rows


def were_floats(values: Sequence[object]) -> bool:
    """Whether long games were rounded: nearly all are numbers that a float holds exactly.

    An unrounded game is such a number by a chance of 1 in 2 for each of its bits past the 53rd.
    """
    texts = (str(each).strip() for each in values if isinstance(each, int | str))
    digits = (each for each in texts if SPREADSHEET_DIGITS < len(each) < 300 and each.isdecimal())
    numbers = (int(each) for each in digits if len({*each}) > 3)
    long = set(islice((each for each in numbers if each > 2**_FLOAT_BITS), 200))
    held = [each for each in long if float(each) == each]
    bits = sum(each.bit_length() - _FLOAT_BITS for each in held)
    return len(held) > 1 and len(held) >= 0.9 * len(long) and bits >= 10


def _text(reading: Reading, value: object) -> str:
    text = as_text(value)
    if text.startswith("[[") and text.count(",") == 2 * reading.geometry.cells - 1:
        with suppress(ValueError, RecursionError):
            return as_text(
                _planes_merged(reading.geometry, np.array([json.loads(text)]))[0].tolist()
            )
    return reading.notation.bare(text)


def _planes_merged(geometry: Geometry, boards: NDArray[Any]) -> NDArray[Any]:
    """Two planes of 0 and 1, first or last, become one of 0, 1 and 2. Other arrays are an error."""
    rows, columns = geometry.height, geometry.width
    sides = [(rows, columns), (columns, rows), (geometry.cells,)]
    if boards.dtype.kind in "biuf" and np.isin(boards, (0, 1)).all():
        if boards.shape[1:] in [(2, *each) for each in sides]:
            return np.asarray(boards[:, 0] + 2 * boards[:, 1])
        if boards.shape[1:] in [(*each, 2) for each in sides]:
            return np.asarray(boards[..., 0] + 2 * boards[..., 1])
    raise ValueError


def _cells_in_columns(fields: Sequence[Sequence[Any]]) -> Cells:
    code_of: dict[object, int] = defaultdict(count().__next__)
    typed = (map(as_text, each) if {list, dict} & {*map(type, each)} else each for each in fields)
    codes = np.fromiter(map(code_of.__getitem__, chain.from_iterable(typed)), np.int32)
    symbols = [symbol("null" if each is None else as_text(each)) for each in code_of]
    return Cells(codes.reshape(len(fields), -1).T.copy(), symbols, np.zeros(len(fields[0]), int))


def _cells_in_lists(geometry: Geometry, column: Any) -> Cells | None:
    """The cells of a column of lists, if each is a board. That spares writing them as text."""
    boards = _as_array(column)
    with suppress(ValueError):
        boards = _planes_merged(geometry, boards)
    shape = [length for length in boards.shape[1:] if length != 1]
    is_board = len(shape) in (1, 2) and math.prod(shape) == geometry.cells
    if not is_board or geometry.width <= 3 or boards.dtype.kind not in "iufU":
        return None
    distinct, codes = np.unique(boards, return_inverse=True)
    if len(distinct) > 3:  # Some may be games that fill the board.
        return None
    # Unlike a blank column, a blank in a list is no lost cell.
    symbols = [symbol(as_text(each)) or "." for each in distinct.tolist()]
    inner_lengths = np.full(len(boards), shape[1] if shape[1:] else 0)
    return Cells(codes.astype(np.int32).reshape(len(boards), -1), symbols, inner_lengths)


def _as_array(column: Any) -> NDArray[Any]:
    """A column of lists that all have one shape. Any other gives an empty array."""
    with suppress(ValueError, TypeError):
        if isinstance(column, list | tuple):
            return np.array(column if column and isinstance(column[0], list) else [])
        import pyarrow.compute as pc

        shape = [len(column)]
        while "list" in str(column.type).partition("<")[0]:
            [length] = pc.unique(pc.list_value_length(column)).to_pylist()
            shape, column = [*shape, length], pc.list_flatten(column)
        if shape[1:] and not column.null_count:
            return np.asarray(column).reshape(shape)
    return np.array([])
