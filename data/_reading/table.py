"""What every reader of a user's file gives: named columns, in chunks of rows."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from cnsolve._game.geometry import Geometry
from cnsolve._game.notation import SPREADSHEET_DIGITS
from cnsolve._support.errors import DatasetError
from cnsolve._support.limits import MAX_COLUMNS

CHUNK_ROWS = 1 << 13
CHUNK_BYTES = 1 << 22
CELL_BYTES = 8
"""What a row costs for each column, even one that it leaves out."""
BARE_COLUMN = "column_1"

_SAMPLE_ROWS, _SAMPLE_VALUES = 200, 40_000

Item = TypeVar("Item")


class Hints(NamedTuple):
    """What the caller expects to find, which tells titles and headers from data."""

    geometry: Geometry
    names: Collection[str]
    is_value: Callable[[str], bool]


@dataclass(frozen=True)
class Chunk:
    columns: dict[str, Any]
    """Each is a list or, where the file has types of its own, an Arrow array."""
    places: Sequence[int]
    """The number of each row's line or, where there are no lines, of the row."""
    faults: dict[int, str]
    """By index, the rows that could not be split into their columns."""
    objects: Sequence[dict[str, Any]] = ()
    """The rows of JSON as they were given, each with only its own keys."""

    def values(self, name: str, rows: int | None = None) -> list[Any]:
        """A column as Python's own types, or a field within one, such as `state.moves`."""
        if name in self.columns:
            return python_values(self.columns[name][:rows])
        outer, _, key = name.rpartition(".")
        within = self.values(outer, rows) if outer else self.places[:rows]
        return [each.get(key) if isinstance(each, dict) else None for each in within]

    @cached_property
    def records(self) -> Sequence[dict[str, Any]]:
        rows = () if self.objects else zip(*map(self.values, self.columns), strict=True)
        return self.objects or [dict(zip(self.columns, row, strict=True)) for row in rows]


@dataclass(frozen=True)
class Table:
    name: str
    """What messages call the file."""
    unit: str
    chunks: Callable[[], Iterator[Chunk]]
    is_headless: bool = False
    note: str = ""
    """What had to be inferred to find the rows."""
    title: str = ""

    @cached_property
    def first(self) -> Chunk:
        for chunk in self.chunks():
            if chunk.columns:
                return chunk
            for row, fault in chunk.faults.items():
                raise DatasetError(f"{self.place(chunk.places[row])}: {fault[:200]}")
        raise DatasetError(f"{self.name} has no rows")

    @property
    def names(self) -> list[str]:
        return list(self.first.columns)

    @property
    def has_header(self) -> bool:
        return not self.is_headless and self.names != [BARE_COLUMN]

    @cached_property
    def sample(self) -> dict[str, list[str]]:
        """The first rows as text, by column. A column of objects gives one for each field."""
        rows = min(_SAMPLE_ROWS, _SAMPLE_VALUES // (len(self.names) or 1))
        columns = (_fields(name, self.first.values(name, rows)) for name in self.names)
        return dict(islice(chain.from_iterable(columns), MAX_COLUMNS))

    def place(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"

    def find(self, wanted: Iterable[str]) -> list[str]:
        """The columns of these names, whatever their case and spacing; or else the fields."""
        names = [(name, plain(name)) for name in self.sample]
        columns = [name for each in wanted for name, own in names if own == each]
        return columns or [
            name for each in wanted for name, own in names if own.endswith(f".{each}")
        ]

    def column(self, wanted: str) -> str:
        """The column of this name, or with this number from 1."""
        numbered = {str(number): name for number, name in enumerate(self.names, 1)}
        for name in (wanted, *self.find([plain(wanted)]), numbered.get(wanted)):
            if name in self.sample or name in self.names:
                return str(name)
        raise DatasetError(f"{self.name} has no column {wanted!r}; it has {listed(self.sample)}")


def _fields(name: str, values: list[Any]) -> Iterator[tuple[str, list[str]]]:
    objects = [each if isinstance(each, dict) else {} for each in values]
    if any(each is not None and not isinstance(each, dict) for each in values) or not any(objects):
        yield name, list(map(as_text, values))
    for key in dict.fromkeys(chain.from_iterable(objects)):
        yield from _fields(f"{name}.{key}", [each.get(key) for each in objects])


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


def python_values(column: Any) -> list[Any]:
    """Times become text, as does anything else that Python's own types cannot hold."""
    if isinstance(column, list | tuple):
        return list(column)
    import pyarrow as pa

    try:
        if pa.types.is_temporal(column.type):
            column = column.cast(pa.string())
        return list(column.to_pylist())
    except (ValueError, OverflowError, pa.ArrowException):
        return [" ".join(column.slice(row, 1).to_string().split()) for row in range(len(column))]


def as_text(value: object) -> str:
    """A value as a person would have typed it."""
    if isinstance(value, list):
        return json.dumps(_whole(value), default=str, ensure_ascii=False)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(_whole(value)).strip()


def _whole(value: object) -> object:
    """Tools turn integers into floats. Those of up to 15 digits are still exact."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 10**SPREADSHEET_DIGITS:
        return int(value)
    return list(map(_whole, value)) if isinstance(value, list) else value


def plain(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").replace("_", " ").split()).rstrip(":")


def listed(names: Collection[str]) -> str:
    return ", ".join(repr(name[:30]) for name in islice(names, 8)) + ", ..." * (len(names) > 8)


def kept_apart(names: Collection[str], ours: Collection[str]) -> list[str]:
    """The user's columns must not pass for ours, even to readers that ignore the case of names."""
    taken, renamed = {*ours, *map(str.lower, names)}, []
    for name in names:
        is_ours = name.lower() in ours
        while is_ours and name.lower() in taken:
            name = f"input_{name}"
        taken.add(name.lower())
        renamed.append(name)
    return renamed


def check_width(columns: int, file: str) -> None:
    if columns > MAX_COLUMNS:
        raise DatasetError(f"{file} has more than {MAX_COLUMNS:,} columns or different keys")


def distinct_names(names: Sequence[str], file: str) -> list[str]:
    """A name for each column: its own, unless that is empty or repeats."""
    check_width(len(names), file)
    found: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = name.strip() or f"column_{number}"
        while name in found:
            name = f"{name}_{number}"
        found[name] = None
    return list(found)
