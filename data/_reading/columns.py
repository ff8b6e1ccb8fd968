"""Finding where a table keeps its positions."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from cnsolve._game.geometry import Geometry
from cnsolve._game.notation import SPREADSHEET_DIGITS, bare_text
from cnsolve._game.position import Position
from cnsolve._support.errors import DatasetError, PositionError, ZeroMoveError
from cnsolve._support.progress import notices
from cnsolve.data._reading.table import Table, listed, plain

MOVES_NAMES = ("moves", "move_string", "move_sequence", "sequence", "position")
BOARD_NAMES = ("board", "grid")

UCI_CELLS = ("b", "x", "o")
"""Column by column from the bottom."""
ARRAY_CELLS = ("0", "1", "2")
"""Row by row from the top."""


@dataclass(frozen=True)
class PositionColumns:
    names: list[str]
    """Each holds the whole position, unless `cell_symbols` is set: then each holds one cell."""
    cell_symbols: tuple[str, ...] | None = None


def as_text(value: object) -> str:
    """A cell in the notation of `Position.parse`."""
    if isinstance(value, list):
        return json.dumps(_whole(value), default=str)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(_whole(value)).strip()


def position_text(value: object, zero_based: bool) -> str:
    text = as_text(value)
    return text if text.isdigit() else bare_text(text, zero_based)


def _whole(value: object) -> object:
    """Tools turn integers into floats. Those of up to 15 digits are still exact."""
    if isinstance(value, list):
        return [_whole(each) for each in value]
    is_exact = (
        isinstance(value, float) and value.is_integer() and abs(value) < 10**SPREADSHEET_DIGITS
    )
    return int(value) if is_exact else value  # type: ignore[call-overload]


def position_test(geometry: Geometry, zero_based: bool) -> Callable[[Any], bool]:
    """Whether a cell is a position, perhaps with the wrong base."""

    def is_position(value: object) -> bool:
        text = position_text(value, zero_based)
        try:
            return bool(text and Position.parse(text, geometry, zero_based=zero_based))
        except PositionError as error:
            return isinstance(error, ZeroMoveError)

    return is_position


def named_columns(table: Table, geometry: Geometry, zero_based: bool) -> PositionColumns | None:
    """Moves come first. A board beside them stands in where they are missing, and must agree."""
    names = table.find(MOVES_NAMES + BOARD_NAMES)
    if len(names) > 1:
        sample, is_position = table.sample(), position_test(geometry, zero_based)
        names = [name for name in names if _mostly(is_position, sample[name])] or names[:1]
    if len(names) > 1 and [plain(name) in BOARD_NAMES for name in names] != [False, True]:
        raise _ambiguous(table, names)
    return PositionColumns(names) if names else None


def position_columns(
    table: Table, geometry: Geometry, zero_based: bool, column: str | None
) -> PositionColumns:
    sample = table.sample()
    if column is not None:
        first = table.column(column)
        names = table.schema.names[table.schema.names.index(first) :][: geometry.cells]
        cells = _cell_columns({name: sample[name] for name in names}, geometry.cells)
        return cells[0] if cells else PositionColumns([first])
    if named := named_columns(table, geometry, zero_based):
        return named
    if len(sample) == 1:
        return PositionColumns(list(sample))
    for cells_found in _cell_columns(sample, geometry.cells):
        if len(cells_found.names) > geometry.cells:
            raise DatasetError(
                f"{table.name} has {len(cells_found.names)} columns of cells, but {geometry} has "
                f"{geometry.cells}; give `geometry`, or name the first cell's with `column`"
            )
        return cells_found

    is_position = position_test(geometry, zero_based)
    names = [name for name, values in sample.items() if _mostly(is_position, values)]
    # Counters and scores can pass for very short games.
    names = [name for name in names if max(len(as_text(v)) for v in sample[name]) > 3]
    if len(names) > 1:
        raise _ambiguous(table, names)
    if not names:
        raise DatasetError(
            f"{table.name}: found no positions of {geometry} in {listed(list(sample))}; "
            "name their column with `column`, or check `geometry`"
        )
    notices.info("%s: reading the positions in %r", table.name, names[0])
    return PositionColumns(names)


def _cell_columns(sample: dict[str, list[Any]], cells: int) -> list[PositionColumns]:
    """Each run of enough neighbouring columns that hold one cell each."""
    found = []
    for symbols in (UCI_CELLS, ARRAY_CELLS):

        def is_cell(value: object, symbols: tuple[str, ...] = symbols) -> bool:
            return as_text(value).lower() in symbols

        for are_cells, run in groupby(sample, lambda name: _mostly(is_cell, sample[name])):
            names = list(run)
            if are_cells and len(names) >= max(cells, 2):
                found.append(PositionColumns(names, symbols))
    return found


def _mostly(test: Callable[[Any], bool], values: list[Any]) -> bool:
    given = [value for value in values if as_text(value)]
    return 2 * sum(map(test, given)) >= len(given) > 0


def _ambiguous(table: Table, names: list[str]) -> DatasetError:
    return DatasetError(
        f"{table.name}: the positions could be in any of {listed(names)}; choose with `column`"
    )
