"""What a table's values say: games or cells, in whichever types the file holds them."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cnsolve._game.geometry import Geometry
from cnsolve._game.notation import bare_text
from cnsolve._game.reading.rows import Rows
from cnsolve._game.reading.spelling import Cells, Reading, symbol
from cnsolve._game.reading.texts import read_texts
from cnsolve._support.errors import PositionError
from cnsolve.data._reading.table import as_text, python_values

_LIST_TYPES = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
_LONGEST_EXACT_FLOAT = 2**53
_ONCE_A_FLOAT = "this may have been a float, and rounding changes long numbers; keep moves as text"


def read_values(reading: Reading, values: Sequence[object]) -> Rows:
    texts = [
        value if type(value) is str and value.isdigit() else _text(value, reading)
        for value in values
    ]
    return read_texts(reading, texts)


def read_column(reading: Reading, column: pa.ChunkedArray) -> Rows:
    """A column that holds a whole position in each row."""
    if cells := _lists_of_cells(reading.geometry, column):
        return Rows.of_cells(reading.geometry, cells)
    values = python_values(column)
    rows = read_values(reading, values)
    for row in _rounded(column.type, values):
        rows.faults[row], rows.moves[row] = PositionError(_ONCE_A_FLOAT), None
    return rows


def read_cell_columns(geometry: Geometry, columns: list[pa.ChunkedArray]) -> Rows:
    codes = np.empty((len(columns), len(columns[0])), np.int32)
    symbols: list[str] = []
    for cell, column in enumerate(columns):
        its_codes, its_symbols = _coded(column)
        codes[cell] = its_codes + len(symbols)
        symbols += its_symbols
    return Rows.of_cells(geometry, Cells(codes.T.copy(), symbols, np.zeros(len(codes.T), np.int64)))


def _text(value: object, reading: Reading) -> str:
    return bare_text(as_text(value), reading.zero_based)


def _coded(column: pa.ChunkedArray) -> tuple[np.ndarray, list[str]]:
    """The symbol of each distinct value, and for each value its index among those."""
    values = column.combine_chunks()
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_floating(values.type):
        values = values.cast(pa.float64())
    coded = pc.dictionary_encode(values, null_encoding="encode")
    distinct = python_values(pa.chunked_array([coded.dictionary]))
    symbols = [symbol("null" if each is None else as_text(each)) for each in distinct]
    return coded.indices.to_numpy(), symbols


def _lists_of_cells(geometry: Geometry, column: pa.ChunkedArray) -> Cells | None:
    """The cells of a column of lists, if each is a board. That spares writing them as text."""
    shape, values = [], column
    while isinstance(values.type, _LIST_TYPES):
        lengths = pc.unique(pc.list_value_length(values)).to_pylist()
        if len(lengths) != 1 or not lengths[0]:
            return None
        shape += [length for length in lengths if length > 1]
        values = pc.list_flatten(values)
    is_board = len(shape) in (1, 2) and math.prod(shape) == geometry.cells
    if not is_board or geometry.width <= 3 or pa.types.is_nested(values.type):
        return None
    codes, symbols = _coded(values)
    symbols = [each or "." for each in symbols]  # Unlike a blank column, this is no lost cell.
    if len(set(symbols)) > 3:  # Some may be games that fill the board.
        return None
    inner_lengths = np.full(len(column), shape[1] if shape[1:] else 0)
    return Cells(codes.reshape(len(column), -1), symbols, inner_lengths)


def _rounded(kind: pa.DataType, values: list[object]) -> list[int]:
    """The rows whose number is too long for its type, or for a float that it once was."""
    if pa.types.is_floating(kind):
        exact = 2 ** (np.finfo(f"float{kind.bit_width}").nmant + 1)
        return [row for row, each in enumerate(values) if isinstance(each, float) and each >= exact]
    long = {
        row: each
        for row, each in enumerate(values)
        if isinstance(each, int) and each > _LONGEST_EXACT_FLOAT
    }
    return list(long) if all(float(each) == each for each in long.values()) else []
