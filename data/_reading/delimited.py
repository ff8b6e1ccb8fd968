"""Text files: a position a line, or a table with any of the usual separators. Cells stay text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cnsolve._game import notation
from cnsolve._support.errors import DatasetError
from cnsolve._support.limits import MAX_SIDE
from cnsolve._support.progress import notices
from cnsolve.data._reading.table import (
    SAMPLE_ROWS,
    Chunk,
    Hints,
    Table,
    distinct_names,
    in_chunks,
    plain,
    text_lines,
)

_SEPARATORS = "\t;|,"
"""The comma comes last, since it also stands inside move strings and decimals."""
_WHOLE_LINE = "\0"
_TABLE_SUFFIXES = {".csv", ".tsv"}
_BLANK = re.compile(r'[\s,;|"]*|"?sep=."?\s*', re.IGNORECASE)
_LIKE_DATA = re.compile(
    rf"[\[(0-9]|{notation.SPREADSHEET_ERROR}|[a-z]?\W?[0-9]{{3}}|[a-z][0-9]+\W*[a-z][0-9]"
    r"|(nan|n/?a|null|none)$|[.xo]{8}",
    re.IGNORECASE,
)
"""How a position starts, even a mistyped one, and what tools write where they have lost one."""
_SQUARE = re.compile(r"[a-z][0-9]+\b", re.IGNORECASE)
_UCI_CELLS = re.compile(r"(?=.*[b,;|])([bxo][,;|\s]+){3,}[bxo]?", re.IGNORECASE)
"""These keep a column each, whether or not a result follows them."""

_JOINT = "\0"
"""No text holds this. Rows travel as their cells joined by it, which Arrow splits far faster."""

Row = tuple[int, str]
"""The number of a row's first line, and its cells."""


def open_delimited(path: Path, name: str, hints: Hints) -> Table:
    filled = (line for line in text_lines(path, name) if not _BLANK.fullmatch(line))
    lines = list(islice(filled, SAMPLE_ROWS))
    lines = [line for line in lines if not notation.is_comment(line)] or lines
    is_table = bool(_TABLE_SUFFIXES & {suffix.lower() for suffix in path.suffixes})
    separator = _separator(lines, is_table, hints)
    top = islice(_rows(path, name, separator), SAMPLE_ROWS)
    sample = [(number, row.split(_JOINT)) for (number, row), _ in top]
    if not sample:
        raise DatasetError(f"{name} has no rows")
    skipped, header = _preamble([cells for _, cells in sample], hints)
    if titles := sample[: skipped - (header is not None)]:
        notices.info("%s: passing over the title, up to line %d", name, titles[-1][0])

    widths = Counter(len(cells) for _, cells in sample[skipped:]).most_common(1)
    width = len(header) if header else widths[0][0] if widths else 1
    while width > 1 and not any(
        cell.strip() for _, cells in sample[len(titles) :] for cell in cells[width - 1 : width]
    ):
        width -= 1  # Spreadsheets pad rows with empty cells.
    names = distinct_names((header or [""] * width)[:width])

    def chunks() -> Iterator[Chunk]:
        for some in in_chunks(islice(_rows(path, name, separator), skipped, None)):
            yield _chunk(some, names, separator)

    schema = pa.schema([(each, pa.string()) for each in names])
    return Table(name, "line", schema, chunks, has_header=header is not None)


def _is_content(line: str, separator: str) -> bool:
    """In a table, a line that starts with # may be a row whose first cell does."""
    is_comment = notation.is_comment(line) and (separator == " " or separator not in line)
    return not (is_comment or _BLANK.fullmatch(line))


def _rows(path: Path, name: str, separator: str) -> Iterator[tuple[Row, int]]:
    """Each row that holds anything, with its size."""
    lines = enumerate(text_lines(path, name), 1)
    later_lines = (line for _, line in lines)
    for number, line in lines:
        if not _is_content(line, separator):
            continue
        if '"' not in line and separator not in (_WHOLE_LINE, " "):
            row = line.rstrip("\n").replace(separator, _JOINT)
        else:
            try:
                row = _JOINT.join(_split(line, separator, later_lines))
            except csv.Error:
                # Left alone, an open quote would swallow the rows after it.
                raise DatasetError(f"{name}, line {number}: a quote is not closed") from None
        yield (number, row), len(row)


def _split(line: str, separator: str, later: Iterator[str] | None = None) -> list[str]:
    """The cells of a row. A quoted cell may run on into `later` lines."""
    if separator in (_WHOLE_LINE, " "):
        line = line.strip()
    if '"' not in line:
        return line.split() if separator == " " else line.rstrip("\n").split(separator)

    if separator != " ":
        line = re.sub(rf'"[ ]+(?=[{re.escape(separator)}]|$)', '"', line)
    lines, strict = chain([line], later or ()), later is not None
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict))


def _separator(lines: list[str], is_table: bool, hints: Hints) -> str:
    """The separator that splits the lines most evenly, unless a whole line is one value."""

    def evenness(separator: str) -> tuple[int, int]:
        widths = Counter(len(_split(line, separator)) for line in lines)
        return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 1))

    separator = max(_SEPARATORS, key=lambda each: evenness(each)[0])
    even_lines, width = evenness(separator)
    whole = [_split(line, _WHOLE_LINE)[0] for line in lines]
    are_values = [hints.is_value(line) and not _UCI_CELLS.fullmatch(line) for line in whole]
    first_value = [*are_values, True].index(True)
    if 2 * sum(are_values) >= len(lines) - first_value > 0:
        # 4,4,5,3 is one position, unless the file shows that it is four columns.
        header = _split(lines[first_value - 1], separator) if first_value else []
        has_columns = len(header) == width if header else is_table
        shows_columns = has_columns and even_lines >= len(lines) - first_value
        is_named = width > 1 and len(header) > 1 and any(plain(c) in hints.names for c in header)
        return separator if shows_columns or is_named else _WHOLE_LINE
    if 2 * even_lines >= len(lines) or (even_lines and is_table):
        return separator
    return " " if 2 * evenness(" ")[0] > len(lines) and not is_table else _WHOLE_LINE


def _preamble(rows: list[list[str]], hints: Hints) -> tuple[int, list[str] | None]:
    """How many rows come before the data, and the header, which is the last of them."""

    def is_comment(cells: list[str]) -> bool:
        return bool(cells) and cells[0].startswith("# ")

    def is_like_data(cell: str) -> bool:
        if _SQUARE.fullmatch(cell):  # c1 heads a column, unless games of squares follow it.
            return len(rows[-1]) == 1 and bool(_SQUARE.match(rows[-1][0]))
        return bool(_LIKE_DATA.match(cell)) or hints.is_value(cell)

    def is_data(cells: list[str]) -> bool:
        """Starting like data is enough, since a bad row must be reported and not passed over."""
        filled = [cell.strip() for cell in cells if cell.strip() and not is_comment(cells)]
        elsewhere = {cell.strip() for row in rows[-20:] if row != cells for cell in row}
        # Names are unique, while the symbols of cells come again and again.
        repeats = len(set(filled) - elsewhere) < len(filled) / 2
        return repeats or any(map(is_like_data, filled))

    for at, cells in enumerate(rows):
        if _numbers_its_columns(cells):
            return at + 1, cells
        if any(plain(cell) in hints.names for cell in cells):
            if at == 0 or not any(hints.is_value(c) and is_like_data(c) for c in cells):
                return at + 1, cells
        elif is_like_data(next(filter(None, map(str.strip, cells)), "")):
            break
    first_data = next((at for at, cells in enumerate(rows) if is_data(cells)), min(1, len(rows)))
    if first_data == 0:
        return 0, None
    header = rows[first_data - 1]
    data_width = len(rows[first_data]) if first_data < len(rows) else 1
    is_title = data_width > 1 and sum(bool(cell.strip()) for cell in header) == 1 and header[0]
    if data_width == 1:
        notices.info("taking %r for a heading", header[0][:40])
    return first_data, None if is_title or is_comment(header) else header


def _numbers_its_columns(cells: list[str]) -> bool:
    """Whether a row is a header such as pandas gives an array: 0, 1, 2 and so on."""
    numbers = [int(cell) for cell in cells if re.fullmatch(r"\s*[0-9]{1,9}\s*", cell)]
    if cells == ["", "0"]:
        return True
    first = int(len(numbers) > MAX_SIDE and numbers[0] == 1)  # Fewer from 1 could be a game.
    return len(numbers) > 3 and numbers == list(range(first, first + len(numbers)))


def _chunk(rows: list[Row], names: list[str], separator: str) -> Chunk:
    width, faults = len(names), {}
    split = pc.split_pattern(pa.array([row for _, row in rows], pa.string()), _JOINT)
    cells, starts, lengths = (
        split.values,
        split.offsets.to_numpy(),
        split.value_lengths().to_numpy(),
    )
    columns = [cells.take(pa.array(starts[:-1] + at, mask=lengths <= at)) for at in range(width)]
    overflows = {}
    for index in np.flatnonzero(lengths > width).tolist():
        last, *more = rows[index][1].split(_JOINT)[width - 1 :]
        if "".join(more).strip():
            overflows[index] = separator.join([last, *more])
            faults[index] = (
                f"{lengths[index]} cells, but the table has {width} columns; "
                f"put quotes around a cell that holds {separator!r}"
            )
    if overflows:
        whole = pa.array(map(overflows.get, range(len(rows))), pa.string())
        columns[-1] = pc.coalesce(whole, columns[-1])
    return Chunk(pa.table(columns, names), [number for number, _ in rows], faults)
