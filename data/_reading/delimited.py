"""Text files: a position a line, or a table with any of the usual separators. Cells stay text."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow as pa

from cnsolve._game import notation
from cnsolve._support.errors import DatasetError
from cnsolve._support.progress import notices
from cnsolve.data._reading.table import (
    CHUNK_ROWS,
    SAMPLE_ROWS,
    Chunk,
    Table,
    distinct_names,
    plain,
    text_lines,
)

_SEPARATORS = "\t;|,"
"""The comma comes last, since it also stands inside move strings and decimals."""
_WHOLE_LINE = "\0"
_TABLE_SUFFIXES = {".csv", ".tsv"}
_BLANK = re.compile(r'[\s,;|"]*|"?sep=."?\s*', re.IGNORECASE)
_DATA_START = re.compile(r"\s*[\[(0-9]")

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Hints:
    """What the caller expects to find, which tells titles and headers from data."""

    names: Collection[str]
    is_value: Callable[[str], bool]


def open_delimited(path: Path, name: str, hints: Hints) -> Table:
    filled = (line for line in text_lines(path, name) if not _BLANK.fullmatch(line))
    lines = list(islice(filled, SAMPLE_ROWS))
    lines = [line for line in lines if not notation.is_comment(line)] or lines
    is_table = bool(_TABLE_SUFFIXES & {suffix.lower() for suffix in path.suffixes})
    separator = _separator(lines, is_table, hints)
    sample = list(islice(_rows(path, name, separator), SAMPLE_ROWS))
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
        rows = islice(_rows(path, name, separator), skipped, None)
        while some := list(islice(rows, CHUNK_ROWS)):
            yield _chunk(some, names, separator)

    schema = pa.schema([(each, pa.string()) for each in names])
    return Table(name, "line", schema, chunks, has_header=header is not None)


def _is_content(line: str, separator: str) -> bool:
    """In a table, a line that starts with # may be a row whose first cell does."""
    is_comment = notation.is_comment(line) and (separator == " " or separator not in line)
    return not (is_comment or _BLANK.fullmatch(line))


def _rows(path: Path, name: str, separator: str) -> Iterator[Row]:
    """Each row that holds anything, with the number of its first line."""
    lines = enumerate(text_lines(path, name), 1)
    for number, line in lines:
        if not _is_content(line, separator):
            continue
        try:
            yield number, _split(line, separator, (later for _, later in lines))
        except csv.Error:
            # Left alone, an open quote would swallow the rows after it.
            raise DatasetError(f"{name}, line {number}: a quote is not closed") from None


def _split(line: str, separator: str, later: Iterator[str] | None = None) -> list[str]:
    """The cells of a row. A quoted cell may run on into `later` lines."""
    if separator in (_WHOLE_LINE, " "):
        line = line.strip()
    if '"' not in line:
        return line.split() if separator == " " else line.rstrip("\n").split(separator)

    def with_later_lines() -> Iterator[str]:
        yield (
            re.sub(rf'"[ ]+(?=[{re.escape(separator)}]|$)', '"', line) if separator != " " else line
        )
        yield from later or ()

    strict = later is not None
    return next(
        csv.reader(with_later_lines(), delimiter=separator, skipinitialspace=True, strict=strict)
    )


def _separator(lines: list[str], is_table: bool, hints: Hints) -> str:
    """The separator that splits the lines most evenly, unless a whole line is one value."""

    def evenness(separator: str) -> tuple[int, int]:
        widths = Counter(len(_split(line, separator)) for line in lines)
        return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 1))

    separator = max(_SEPARATORS, key=lambda each: evenness(each)[0])
    even_lines, width = evenness(separator)
    whole = [_split(line, _WHOLE_LINE)[0] for line in lines]
    first_value = next((at for at, line in enumerate(whole) if hints.is_value(line)), len(lines))
    if 2 * sum(map(hints.is_value, whole)) >= len(lines) - first_value > 0:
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

    def is_data(cells: list[str]) -> bool:
        """Starting like data is enough, since a bad row must be reported and not passed over."""
        filled = [cell for cell in cells if cell.strip() and not is_comment(cells)]
        repeats_itself = len(set(filled)) < len(filled) / 2
        return repeats_itself or any(hints.is_value(c) or _DATA_START.match(c) for c in filled)

    for at, cells in enumerate(rows):
        if any(plain(cell) in hints.names for cell in cells):
            if at == 0 or not any(map(hints.is_value, cells)):
                return at + 1, cells
        elif is_data([cell for cell in cells if cell.strip()][:1]):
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


def _chunk(rows: list[Row], names: list[str], separator: str) -> Chunk:
    width, faults = len(names), {}
    fitted: list[list[str | None]] = []
    for index, (_, cells) in enumerate(rows):
        if len(cells) > width and any(cell.strip() for cell in cells[width:]):
            faults[index] = (
                f"{len(cells)} cells, but the table has {width} columns; "
                f"put quotes around a cell that holds {separator!r}"
            )
            cells = [*cells[: width - 1], separator.join(cells[width - 1 :])]
        fitted.append([*cells[:width], *[None] * (width - len(cells))])
    columns = [pa.array(column, pa.string()) for column in zip(*fitted, strict=True)]
    return Chunk(pa.table(columns, names), [number for number, _ in rows], faults)
