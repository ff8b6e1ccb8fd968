"""What every reader of a user's file gives: named columns, in chunks of rows."""

import gzip
import json
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TextIO, TypeVar

import pyarrow as pa

from cnsolve._game.notation import SPREADSHEET_DIGITS
from cnsolve._support.errors import DatasetError
from cnsolve._support.limits import MAX_LINE_CHARACTERS

CHUNK_ROWS = 1 << 13
CHUNK_BYTES = 1 << 22
SAMPLE_ROWS = 200
"""The rows that decide a file's layout."""
BARE_COLUMN = "column_1"

Item = TypeVar("Item")


@dataclass(frozen=True)
class Hints:
    """What the caller expects to find, which tells titles and headers from data."""

    names: Collection[str]
    is_value: Callable[[str], bool]


class Chunk(NamedTuple):
    rows: pa.Table
    places: Sequence[int]
    """The number of each row's line or, where there are no lines, of the row."""
    faults: dict[int, str]
    """By index, the rows that could not be split into their columns."""


@dataclass(frozen=True)
class Table:
    name: str
    """What messages call the file."""
    unit: str
    schema: pa.Schema
    chunks: Callable[[], Iterator[Chunk]]
    has_header: bool = True
    numeric: set[str] = field(default_factory=set)
    """The columns that the file holds as numbers, in one row or more."""

    def place(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"

    def find(self, wanted: Iterable[str]) -> list[str]:
        """The columns that have these names, whatever their case and spacing."""
        return [name for each in wanted for name in self.schema.names if plain(name) == plain(each)]

    def column(self, wanted: str) -> str:
        """The column of this name, or with this number from 1."""
        names: list[str] = self.schema.names
        if wanted in names:
            return wanted
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        if found := self.find([wanted]) or numbered.get(wanted):
            return found if isinstance(found, str) else found[0]
        raise DatasetError(f"{self.name} has no column {wanted!r}; it has {listed(names)}")

    def sample(self) -> dict[str, list[str]]:
        first = next(self.chunks(), None)
        if first is None:
            raise DatasetError(f"{self.name} has no rows")
        rows = first.rows.slice(0, SAMPLE_ROWS)
        return {name: list(map(as_text, python_values(rows[name]))) for name in rows.column_names}


def in_chunks(items: Iterable[tuple[Item, int]]) -> Iterator[list[Item]]:
    """Groups items, each given with its size in bytes, so that no group is large in either way."""
    some, filled = [], 0
    for item, size in items:
        some.append(item)
        filled += size
        if len(some) == CHUNK_ROWS or filled >= CHUNK_BYTES:
            yield some
            some, filled = [], 0
    if some:
        yield some


def python_values(column: pa.ChunkedArray) -> list[Any]:
    """Times become text, as does anything else that Python's own types cannot hold."""
    try:
        is_time = pa.types.is_temporal(column.type)
        return list((column.cast(pa.string()) if is_time else column).to_pylist())
    except (ValueError, OverflowError, pa.ArrowException):
        cells = (column.slice(row, 1).combine_chunks() for row in range(len(column)))
        return [" ".join(cell.to_string().split()) for cell in cells]


def as_text(value: object) -> str:
    """A value as a person would have typed it."""
    if isinstance(value, list):
        return json.dumps(_whole(value), default=str, ensure_ascii=False)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(_whole(value)).strip()


def _whole(value: object) -> object:
    """Tools turn integers into floats. Those of up to 15 digits are still exact."""
    if isinstance(value, list):
        return [_whole(each) for each in value]
    is_exact = (
        isinstance(value, float) and value.is_integer() and abs(value) < 10**SPREADSHEET_DIGITS
    )
    return int(value) if is_exact else value  # type: ignore[call-overload]


def numeric_columns(schema: pa.Schema) -> set[str]:
    is_number = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return {each.name for each in schema if any(test(each.type) for test in is_number)}


def plain(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").replace("_", " ").split())


def listed(names: list[str]) -> str:
    return ", ".join(repr(name[:30]) for name in names[:8]) + ", ..." * (len(names) > 8)


def distinct_names(names: Iterable[str]) -> list[str]:
    """A name for each column: its own, unless that is empty or repeats."""
    found: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = name.strip() or f"column_{number}"
        while name in found:
            name = f"{name}_{number}"
        found[name] = None
    return list(found)


@contextmanager
def opened_text(path: Path, name: str) -> Iterator[TextIO]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield file
    except UnicodeError:
        raise DatasetError(f"{name} is not UTF-8 text; save it as CSV UTF-8") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DatasetError(f"{name} is damaged, or is not a gzip file") from None


def text_lines(path: Path, name: str) -> Iterator[str]:
    with opened_text(path, name) as file:
        lines = iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), "")
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_LINE_CHARACTERS and not line.endswith("\n"):
                raise DatasetError(
                    f"{name}, line {number}: a line is at most "
                    f"{MAX_LINE_CHARACTERS:,} characters long"
                )
            if "\0" in line:
                raise UnicodeError
            yield line
