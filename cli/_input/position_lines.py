"""What `cnsolve solve` reads: a file as `label` would, or a pipe without waiting for more of it."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from cnsolve._game.geometry import Geometry
from cnsolve._game.notation import is_comment
from cnsolve._game.reading.rows import Rows
from cnsolve._game.reading.spelling import Reading, Spelling
from cnsolve._game.rules import Boards
from cnsolve._support.errors import DatasetError, PositionError, ZeroMoveError
from cnsolve._support.progress import notices
from cnsolve.cli._input.plain_lines import EXPECTED, POSITION, is_scored, plain_chunks
from cnsolve.data._reading.columns import ColumnFinder, PositionColumns, position_hints
from cnsolve.data._reading.files import MARKS, Source, source_at
from cnsolve.data._reading.json_files import arriving_chunks, holds_objects, is_row, open_json
from cnsolve.data._reading.layout import WHOLE_LINE, is_blank, layout_of
from cnsolve.data._reading.positions import PositionReader
from cnsolve.data._reading.table import Chunk, Table, as_text
from cnsolve.data._reading.text import NOT_TEXT, arrived_lines, decoded
from cnsolve.data._reading.values import were_floats

_PLAIN, _UNKNOWN = PositionColumns([POSITION]), PositionColumns([""])


@dataclass(frozen=True)
class LineBatch:
    """The rows that arrived together. Each field has an entry for each."""

    places: list[tuple[str, int]]
    texts: list[str]
    """The positions as they were typed, where that was as text."""
    moves: list[str | None]
    """As cnsolve writes them, where a row gave moves."""
    expected: list[tuple[int, ...]]
    others: list[dict[str, Any]]
    """What else the row holds, if the reader keeps that."""
    errors: list[PositionError | None]
    boards: Boards
    """Meaningless where there is an error."""

    @classmethod
    def none(cls, geometry: Geometry) -> "LineBatch":
        return cls([], [], [], [], [], [], np.zeros((0, geometry.cells), np.int8))

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, some: slice) -> "LineBatch":
        return LineBatch(*(field[some] for field in vars(self).values()))


@dataclass(frozen=True)
class LineReader:
    reading: Reading
    column: str | None = None
    check: bool = False
    """Whether each line ends with the expected scores."""
    keeps_others: bool = False

    def file(self, source: Source) -> Iterator[LineBatch]:
        """All of it is looked over first, so a file that would be misread gets no answers."""
        if is_plain := self._is_plain(source):
            table = Table(source.name, "line", lambda: self._plain(source.text.pieces()))
            reader = PositionReader(table, _PLAIN, self.reading)
        else:
            reader = PositionReader.open(source, self.reading, self.column)
        if not is_plain or any(map(self._is_doubtful, arrived_lines(source.text.pieces()))):
            for _ in reader:
                pass
        return (self._lines(reader, chunk, reader.read(chunk)) for chunk in reader.table.chunks())

    def pipe(self, stream: io.BufferedReader) -> Iterator[LineBatch]:
        """Whatever lines have arrived, time after time. A move 0 ends them with a ZeroMoveError."""
        start = stream.peek()
        text = "".join(decoded(io.BytesIO(start))).strip()
        is_json = holds_objects(text) and is_row(text.splitlines()[0])
        layout = layout_of(text.splitlines()[:20], position_hints(self.reading, self.column))
        is_table = layout.is_table or holds_objects(text) or start.startswith((*MARKS.values(),))
        if is_table and not is_json and not self.check:
            with source_at(stream) as source:  # It is read to its end first.
                source.geometry(self.reading.geometry)
                yield from self.file(source)
            return
        columns, told = None if is_json else _PLAIN, set[Spelling]()
        for chunk in (arriving_chunks if is_json else self._plain)(decoded(stream)):
            table = Table("stdin", "line", partial(iter, [chunk]))
            try:  # The first rows that show a column of positions settle it for the rest.
                columns = columns or ColumnFinder(table, self.reading).found(self.column)
            except DatasetError as error:
                for row in range(len(chunk.places)):
                    chunk.faults.setdefault(row, str(error))
            reader = PositionReader(table, columns or _UNKNOWN, self.reading, self.reading.usual)
            rows = reader.read(chunk)
            for used in set(rows.spellings) - told:
                notices.info("reading the cells as %s", used)
                told.add(used)
            lines = self._lines(reader, chunk, rows)
            for row in (row for row, e in rows.faults.items() if isinstance(e, ZeroMoveError)):
                yield lines[: row + 1]
                raise ZeroMoveError("stopped at a move 0", "the answers before it are suspect")
            yield lines

    def _plain(self, pieces: Iterable[str]) -> Iterator[Chunk]:
        return plain_chunks(arrived_lines(pieces), self.reading, self.check)

    def _is_doubtful(self, lines: list[str]) -> bool:
        """Lines such as `4453`, too short for cells, are misread only if a float rounded them."""
        games = rf"([1-9]{{0,{self.reading.geometry.cells - 1}}}+[\r\n])*+"
        return not re.fullmatch(games, "".join(lines) + "\n") or were_floats(lines)

    def _is_plain(self, source: Source) -> bool:
        """Whether it has only positions, or positions and scores, and no columns."""
        if source.kind != "text" and not self.check:
            return False
        top, hints = source.text.top(), position_hints(self.reading, self.column)
        if source.kind != "text" or "\0" in "".join(top[:1]):
            raise PositionError(f"{source.name} {NOT_TEXT}")
        if self.check or self.column or open_json(source.text, hints):
            return self.check
        if (layout := layout_of(top, hints, source.text.is_table)).separator == WHOLE_LINE:
            return not (source.text.is_table or layout.is_table)
        lines = (line for line in top if not is_blank(line) and not is_comment(line))
        return all(is_scored(self.reading.geometry, line) for line in lines)

    def _lines(self, reader: PositionReader, chunk: Chunk, rows: Rows) -> LineBatch:
        names, count = reader.columns.names, len(rows.moves)
        places = [(reader.table.unit, number) for number in chunk.places]
        errors, others = [*map(rows.faults.get, range(count))], [dict[str, Any]()] * count
        if reader.columns is _PLAIN:
            texts, expected = chunk.values(POSITION), chunk.values(EXPECTED)
        else:
            fields = zip(*map(chunk.values, names), strict=True)
            texts, expected = [self._shown(rows, *each) for each in enumerate(fields)], [()] * count
            if self.keeps_others:
                others = [{k: v for k, v in row.items() if k not in names} for row in chunk.records]
        return LineBatch(places, texts, rows.moves, expected, others, errors, rows.boards)

    def _shown(self, rows: Rows, row: int, values: tuple[object, ...]) -> str:
        typed = self.reading.notation.bare(",".join(map(as_text, values)))
        is_text = not values[1:] and not isinstance(values[0], list) and typed.isprintable()
        if (is_text and typed) or row in rows.faults:
            return typed
        return self.reading.notation.unambiguous(rows.moves[row], rows.boards[row].tolist())
