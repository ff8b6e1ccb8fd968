"""What every reader of a user's file gives: named columns, in chunks of rows."""

import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from cnsolve._support.errors import DatasetError
from cnsolve._support.limits import MAX_LINE_CHARACTERS

CHUNK_ROWS = 1 << 13
SAMPLE_ROWS = 200
"""The rows that decide a file's layout."""


class Chunk(NamedTuple):
    rows: pa.Table
    places: list[int]
    """The number of each row's line or, in Parquet, of the row."""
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

    def sample(self) -> dict[str, list[Any]]:
        first = next(self.chunks(), None)
        if first is None:
            raise DatasetError(f"{self.name} has no rows")
        return python_values(first.rows.slice(0, SAMPLE_ROWS))


def python_values(rows: pa.Table) -> dict[str, list[Any]]:
    """Times become text, since Python's own cannot hold all of Arrow's."""
    return {
        name: (
            column.cast(pa.string()) if pa.types.is_temporal(column.type) else column
        ).to_pylist()
        for name, column in zip(rows.column_names, rows.columns, strict=True)
    }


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


def text_lines(path: Path, name: str) -> Iterator[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            lines = iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), "")
            for number, line in enumerate(lines, 1):
                if len(line.removesuffix("\n")) > MAX_LINE_CHARACTERS:
                    raise DatasetError(
                        f"{name}, line {number}: a line is at most "
                        f"{MAX_LINE_CHARACTERS:,} characters long"
                    )
                if "\0" in line:
                    raise UnicodeError
                yield line
    except UnicodeError:
        raise DatasetError(f"{name} is not UTF-8 text; save it as CSV UTF-8") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DatasetError(f"{name} is damaged, or is not a gzip file") from None
