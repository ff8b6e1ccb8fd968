"""The positions in a table's rows, and for each bad row the reason."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice

import numpy as np

from cnsolve._game.notation import ROUNDED, drawn
from cnsolve._game.reading.choosing import SpellingError, choose_spellings, few
from cnsolve._game.reading.rows import Rows
from cnsolve._game.reading.spelling import Reading, Spelling
from cnsolve._support.errors import DatasetError, MissingPositionError, PositionError, ZeroMoveError
from cnsolve._support.progress import notices
from cnsolve.data._reading import movers
from cnsolve.data._reading.columns import ColumnFinder, PositionColumns, position_hints
from cnsolve.data._reading.files import Source
from cnsolve.data._reading.table import Chunk, Table
from cnsolve.data._reading.values import read_columns, were_floats

_FEWEST_LATER_ROWS = 500
"""Among fewer, some bad rows could decide."""


@dataclass
class PositionReader:
    table: Table
    columns: PositionColumns
    reading: Reading
    spellings: list[Spelling] = field(default_factory=list)
    """Unless they are given, the first rows of cells choose."""

    @staticmethod
    def open(source: Source, reading: Reading, column: str | None = None) -> "PositionReader":
        table = source.table(position_hints(reading, column))
        return PositionReader(table, ColumnFinder(table, reading).found(column), reading)

    def __iter__(self) -> Iterator[tuple[Chunk, Rows]]:
        """At the end, it tells what it inferred."""
        count, first = 0, ""
        for chunk in self.table.chunks():
            rows, count = self.read(chunk), count + len(chunk.places)
            self._refuse_misreading(chunk, rows, count)
            if not first and len(rows.faults) < len(rows.moves):
                row = min(set(range(len(rows.moves))) - rows.faults.keys())
                place = f"{self.table.unit.title()} {chunk.places[row]}"
                first = drawn(rows.geometry, rows.boards[row], place)
            yield chunk, rows
        ends = " to ".join(map(repr, self.columns.names[:1] + self.columns.names[1:][-1:]))
        told = [f"reading the cells as {each}" for each in self.spellings[:1]]
        told = [self.table.note, f"the positions are in {ends}" * self.columns.is_inferred, *told]
        if first and any(told):
            said = "; ".join(filter(None, [f"{count:,} row{'s' * (count > 1)}", *told]))
            notices.info("%s: %s", self.table.name, said, extra={"drawing": first})

    def strictly(self) -> Iterator[Rows]:
        """The same, but the first bad row is an error."""
        for _, rows in self:
            for row in rows.faults:
                raise DatasetError(rows.message(row))
            yield rows

    def read(self, chunk: Chunk) -> Rows:
        rows = self._unspelled(chunk, self.reading, self.columns.names)
        if rows.cells:
            self.spellings = self.spellings or self._settled(rows)
            rows.spell(self.spellings)
            movers.check(self.table, self.reading, chunk, rows)
        if self.columns.board:
            self._add_boards(rows, chunk, self.columns.board)
        rows.faults = dict(sorted(rows.faults.items()))
        return rows

    def _unspelled(self, chunk: Chunk, reading: Reading, names: list[str]) -> Rows:
        rows = read_columns(reading, chunk, names)
        are_from_zero = reading.notation.first == 0 and any(rows.moves)
        if are_from_zero and {int, float, Decimal} & set(map(type, chunk.values(names[0]))):
            raise DatasetError(
                f"{self.table.name} holds {names[0]!r} as numbers, and rounding to a number drops "
                "the leading zeros of moves that count from 0; keep them as text"
            )
        movers.follow(self.table, reading, chunk, rows)
        rows.faults |= {row: PositionError(fault) for row, fault in chunk.faults.items()}
        rows.place = lambda row: f"{self.table.place(chunk.places[row])}: "
        return rows

    def _settled(self, rows: Rows) -> list[Spelling]:
        """Where the first rows leave a doubt, as in a file sorted by ply, later ones may end it."""
        try:
            return self._chosen(rows)
        except SpellingError as doubt:
            for chunk in islice(self.table.chunks(), 1, None) if doubt.choices else ():
                later = self._unspelled(chunk, self.reading, self.columns.names)
                with suppress(SpellingError):
                    if len(later.cell_rows) >= _FEWEST_LATER_ROWS:
                        return self._chosen(later)
            raise

    def _chosen(self, rows: Rows) -> list[Spelling]:
        # A full board of x and o fits both usual spellings. In columns, that is UCI's way.
        usual = self.reading.usual[:: -1 if self.columns.names[1:] else 1]
        try:
            return choose_spellings(self.reading, rows, usual)
        except SpellingError as error:
            for name in movers.columns(self.table, self.reading)[:1]:
                error.advice += f', or `to_move="{name}"` if that names who moves'
            raise

    def _refuse_misreading(self, chunk: Chunk, rows: Rows, count: int) -> None:
        """Some faults cast doubt on the good rows too, so they cannot be set aside."""
        name = self.columns.names[0]
        if any(rows.moves) and were_floats(chunk.values(name)):
            raise DatasetError(f"{self.table.name}, column {name!r}: {ROUNDED}")
        for row, fault in rows.faults.items():
            if isinstance(fault, ZeroMoveError):
                raise ZeroMoveError(rows.place(row) + fault.reason, self._on_zero(chunk, fault))
            if isinstance(fault, movers.MoverError):
                fault.args = (rows.message(row),)
                raise fault
        is_late = rows.cells and count > len(rows.moves) and len(rows.faults) > few(count)
        if is_late and (later := self._chosen(rows))[0] not in self.spellings:
            change = f"from here on, the cells would fit {later[0].arguments()}"
            raise DatasetError(f"{rows.message(min(rows.faults))}; {change}")

    def _on_zero(self, chunk: Chunk, fault: ZeroMoveError) -> str:
        """It advises counting from 0 only if that reads the rows."""
        rows = self._unspelled(chunk, self.reading.counting_from(0), self.columns.names)
        if len(rows.faults) <= few(len(rows.moves)):
            return fault.advice
        first = rows.message(min(rows.faults))
        return f"and counting from 0 breaks {len(rows.faults):,} of the rows ({first})"

    def _add_boards(self, rows: Rows, chunk: Chunk, name: str) -> None:
        """Checks the moves against a column of boards, which stand in where they are missing."""
        other = self._unspelled(chunk, self.reading, [name])
        other.spell(self.reading.usual)
        movers.check(self.table, self.reading, chunk, other)
        differ = PositionError(f"{self.columns.names[0]!r} and {name!r} are different positions")
        for row in np.flatnonzero((rows.boards != other.boards).any(axis=1)).tolist():
            if row not in rows.faults and row not in other.faults:
                rows.faults[row] = differ
        for row, fault in list(rows.faults.items()):
            if isinstance(fault, MissingPositionError):
                rows.boards[row], rows.faults[row] = other.boards[row], other.faults.get(row, fault)
                if row not in other.faults:
                    del rows.faults[row]
