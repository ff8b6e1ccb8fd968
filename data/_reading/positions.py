"""The positions in a table's rows, and for each bad row the reason."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cnsolve._game.geometry import Geometry
from cnsolve._game.position import Position
from cnsolve._game.rules import Boards
from cnsolve._game.validation import FAULT_REASONS, Fault, verdicts
from cnsolve._support.errors import DatasetError, PositionError, ZeroMoveError
from cnsolve.data._reading.columns import (
    BOARD_NAMES,
    MOVES_NAMES,
    UCI_CELLS,
    PositionColumns,
    position_columns,
    position_test,
    position_text,
)
from cnsolve.data._reading.delimited import Hints
from cnsolve.data._reading.files import Source
from cnsolve.data._reading.table import Chunk, Table, plain
from cnsolve.data._storage.move_strings import read_move_strings

_LONGEST_EXACT_FLOAT = 2**53
_LONGEST_REASON = 300
_ONCE_A_FLOAT = "this may have been a float, and rounding changes long numbers; keep moves as text"
_MISSING = "the position is missing; write - for the empty board"


class Positions(NamedTuple):
    chunk: Chunk
    boards: Boards
    moves: list[str | None]
    faults: dict[int, str]


@dataclass(frozen=True)
class PositionReader:
    table: Table
    columns: PositionColumns
    geometry: Geometry
    zero_based: bool

    @staticmethod
    def open(
        source: Source, geometry: Geometry, zero_based: bool, column: str | None = None
    ) -> "PositionReader":
        names = {*MOVES_NAMES, *BOARD_NAMES}
        if column and not column.isdigit():
            names.add(plain(column))
        table = source.table(Hints(names, position_test(geometry, zero_based)))
        columns = position_columns(table, geometry, zero_based, column)
        return PositionReader(table, columns, geometry, zero_based)

    def __iter__(self) -> Iterator[Positions]:
        first = self.columns.names[0]
        if self.zero_based and not self.columns.cell_symbols and first in self.table.numeric:
            raise DatasetError(
                f"{self.table.name} holds {first!r} as numbers, and rounding to a number drops "
                "the leading zeros of 0-based moves; keep moves as text"
            )
        read = self._from_cells if self.columns.cell_symbols else self._from_columns
        for chunk in self.table.chunks():
            found = read(chunk)
            yield found._replace(faults=dict(sorted((found.faults | chunk.faults).items())))

    def strictly(self) -> Iterator[Positions]:
        """The same, but the first bad row is an error."""
        for found in self:
            for message in self.messages(found):
                raise DatasetError(message)
            yield found

    def messages(self, found: Positions) -> Iterator[str]:
        for index, fault in found.faults.items():
            yield f"{self.table.place(found.chunk.places[index])}: {fault[:_LONGEST_REASON]}"

    def _from_columns(self, chunk: Chunk) -> Positions:
        first, *boards_too = self.columns.names
        found = self._from_column(chunk, first)
        for name in boards_too:
            other = self._from_column(chunk, name)
            for index in np.flatnonzero((found.boards != other.boards).any(axis=1)).tolist():
                if index not in found.faults and index not in other.faults:
                    found.faults[index] = f"{first!r} and {name!r} are different positions"
            for index in [index for index, fault in found.faults.items() if fault == _MISSING]:
                found.boards[index] = other.boards[index]
                del found.faults[index]
                if index in other.faults:
                    found.faults[index] = other.faults[index]
        return found

    def _from_column(self, chunk: Chunk, name: str) -> Positions:
        values = chunk.rows[name].to_pylist()
        texts = [position_text(value, self.zero_based) for value in values]
        boards, is_read = read_move_strings(self.geometry, pa.array(texts, pa.string()))
        # On the narrowest boards, a string of 1s and 2s may be a grid.
        is_read &= not self.zero_based and self.geometry.width > 2
        found = Positions(chunk, boards, [None] * len(texts), _rounded(values))
        for index, text in enumerate(texts):
            if is_read[index]:
                found.moves[index] = text
            elif not text:
                found.faults[index] = _MISSING
            elif index not in chunk.faults:
                self._parse(text, index, found)
        return found

    def _parse(self, text: str, index: int, found: Positions) -> None:
        try:
            position = Position.parse(text, self.geometry, zero_based=self.zero_based)
        except ZeroMoveError as error:
            # Many 0-based games are legal as 1-based too, so no other row can be trusted.
            raise ZeroMoveError(f"{self.table.place(found.chunk.places[index])}: {error}") from None
        except PositionError as error:
            found.faults[index] = str(error)
        else:
            found.boards[index] = position.board
            found.moves[index] = None if position.moves is None else str(position)

    def _from_cells(self, chunk: Chunk) -> Positions:
        geometry, symbols = self.geometry, self.columns.cell_symbols or ()
        cells = np.column_stack(
            [_cell_values(chunk.rows[name], symbols) for name in self.columns.names]
        )
        if symbols == UCI_CELLS:
            by_column = cells.reshape(-1, geometry.width, geometry.height)
            cells = by_column.transpose(0, 2, 1)[:, ::-1].reshape(cells.shape)
        boards = np.ascontiguousarray(cells.clip(min=0), np.int8)
        judged = verdicts(geometry, boards)
        faults = {int(at): FAULT_REASONS[Fault(judged[at])] for at in np.flatnonzero(judged < 0)}
        for at in np.flatnonzero((cells < 0).any(axis=1)):
            faults[int(at)] = f"a cell is missing, or is not one of {', '.join(symbols)}"
        return Positions(chunk, boards, [None] * len(boards), faults)


def _cell_values(column: pa.ChunkedArray, symbols: tuple[str, ...]) -> np.ndarray:
    text = pc.utf8_lower(pc.utf8_trim_whitespace(column.cast(pa.string())))
    return np.asarray(pc.fill_null(pc.index_in(text, pa.array(symbols)), -1), np.int8)


def _rounded(values: list[object]) -> dict[int, str]:
    """Long integers that were once floats: then each of them is still exactly a float."""
    long = {
        index: value
        for index, value in enumerate(values)
        if isinstance(value, int) and value > _LONGEST_EXACT_FLOAT
    }
    if any(float(value) != value for value in long.values()):
        return {}
    return dict.fromkeys(long, _ONCE_A_FLOAT)
