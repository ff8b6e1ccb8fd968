"""The positions in a table's rows, and for each bad row the reason."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from cnsolve._game.reading.choosing import choose_spellings, refusal_of_zero
from cnsolve._game.reading.rows import Rows
from cnsolve._game.reading.spelling import Reading, Spelling
from cnsolve._game.reading.texts import MISSING
from cnsolve._support.errors import DatasetError, PositionError, ZeroMoveError
from cnsolve._support.progress import notices
from cnsolve.data._reading.columns import (
    BOARD_NAMES,
    MOVES_NAMES,
    ColumnFinder,
    PositionColumns,
    is_position,
)
from cnsolve.data._reading.files import Source
from cnsolve.data._reading.table import Chunk, Hints, Table, plain
from cnsolve.data._reading.values import read_cell_columns, read_column


@dataclass(frozen=True)
class PositionReader:
    table: Table
    columns: PositionColumns
    reading: Reading

    @staticmethod
    def open(source: Source, reading: Reading, column: str | None = None) -> "PositionReader":
        names = {*MOVES_NAMES, *BOARD_NAMES}
        if column and not column.isdigit():
            names.add(plain(column))
        table = source.table(Hints(names, partial(is_position, reading)))
        finder = ColumnFinder(table, reading)
        return PositionReader(
            table, finder.found() if column is None else finder.given(column), reading
        )

    def __iter__(self) -> Iterator[tuple[Chunk, Rows]]:
        told: set[Spelling] = set()
        for chunk in self.table.chunks():
            rows = self._unspelled(chunk)
            for row in rows.zero_moves():
                raise self._refusal_of_zero(rows.message(row))
            for used in set(rows.spell(self._spellings)) - told:
                notices.info("%s: reading the cells as %s", self.table.name, used)
                told.add(used)
            for name in [] if self.columns.are_cells else self.columns.names[1:]:
                self._add_boards(rows, chunk, name)
            rows.faults = dict(sorted(rows.faults.items()))
            yield chunk, rows

    def strictly(self) -> Iterator[Rows]:
        """The same, but the first bad row is an error."""
        for _, rows in self:
            for row in rows.faults:
                raise DatasetError(rows.message(row))
            yield rows

    @cached_property
    def _spellings(self) -> list[Spelling]:
        # A full board of x and o fits both usual spellings. In columns, that is UCI's way.
        usual = self.reading.usual[:: -1 if self.columns.are_cells else 1]
        batches = map(self._unspelled, self.table.chunks())
        try:
            return choose_spellings(self.reading, batches, self.table.name, usual)
        except PositionError as error:
            raise DatasetError(str(error)) from None

    def _unspelled(self, chunk: Chunk) -> Rows:
        names = self.columns.names
        if self.columns.are_cells:
            rows = read_cell_columns(self.reading.geometry, [chunk.rows[name] for name in names])
        else:
            rows = read_column(self.reading, chunk.rows[names[0]])
        if self.reading.zero_based and not self.columns.are_cells and self._holds_numbers:
            raise DatasetError(f"{self.table.name} {self._lost_zeros}")
        rows.faults |= {row: PositionError(fault) for row, fault in chunk.faults.items()}
        rows.place = lambda row: f"{self.table.place(chunk.places[row])}: "
        return rows

    @property
    def _holds_numbers(self) -> bool:
        return self.columns.names[0] in self.table.numeric

    @property
    def _lost_zeros(self) -> str:
        return (
            f"holds {self.columns.names[0]!r} as numbers, and rounding to a number drops "
            "the leading zeros of 0-based moves; keep moves as text"
        )

    def _refusal_of_zero(self, message: str) -> ZeroMoveError:
        if self._holds_numbers:
            return ZeroMoveError(f"{message.partition(';')[0]}; the file {self._lost_zeros}")
        from_zero = replace(self, reading=replace(self.reading, zero_based=True))
        return refusal_of_zero(message, map(from_zero._unspelled, self.table.chunks()))

    def _add_boards(self, rows: Rows, chunk: Chunk, name: str) -> None:
        """Checks the moves against a column of boards, which stand in where they are missing."""
        other = read_column(self.reading, chunk.rows[name])
        other.spell(self.reading.usual)
        differ = PositionError(f"{self.columns.names[0]!r} and {name!r} are different positions")
        for row in np.flatnonzero((rows.boards != other.boards).any(axis=1)).tolist():
            if row not in rows.faults and row not in other.faults:
                rows.faults[row] = differ
        for row in [row for row, fault in rows.faults.items() if str(fault) == MISSING]:
            rows.boards[row] = other.boards[row]
            del rows.faults[row]
            if row in other.faults:
                rows.faults[row] = other.faults[row]
