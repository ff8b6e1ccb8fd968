"""JSON Lines, or one JSON array: each row an object, a list or a string. No digit is lost here."""

import json
import marshal
import re
from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import pyarrow as pa

from cnsolve._support.errors import DatasetError
from cnsolve._support.limits import MAX_LINE_CHARACTERS
from cnsolve.data._reading.set_aside import original_row
from cnsolve.data._reading.table import (
    BARE_COLUMN,
    Chunk,
    Table,
    in_chunks,
    opened_text,
    text_lines,
)

_MISFITS = (pa.ArrowException, OverflowError, UnicodeError)
_SWELLING = 16
"""About how much larger JSON is as Python objects than as text."""
_SPACE = re.compile(r"\s*")
_AFTER_ITEM = re.compile(r"\s*([,\]])")

Record = tuple[int, dict[str, Any], str | None]
"""A row's number, its values, and what is wrong with it."""


def open_json(path: Path, name: str, is_array: bool, scratch: Path) -> Table:
    """Reads the whole file to find each column's type. A column of mixed types becomes text."""
    read = _array_records if is_array else _line_records
    decoded: list[Path] = []
    types: dict[str, pa.DataType] = {}
    numeric, as_text = set(), set()
    for records in in_chunks(read(path, name)):
        numbers, rows, faults = zip(*records, strict=True)
        keys = dict.fromkeys(chain.from_iterable(rows))
        columns = {key: list(map(dict.get, rows, repeat(key))) for key in keys}
        # Decoding JSON is most of the work, so later passes read what this one has decoded.
        decoded.append(scratch / str(len(decoded)))
        decoded[-1].write_bytes(marshal.dumps((numbers, columns, faults)))
        for key, column in columns.items():
            if key not in numeric and {bool, int, float} & set(map(type, column)):
                numeric.add(key)
            try:
                types[key] = _common_type(types.get(key, pa.null()), pa.array(column).type)
            except _MISFITS:
                types[key] = pa.string()
                as_text.add(key)
            # Parquet cannot hold an empty object, and a float cannot hold a long integer.
            is_inexact = pa.types.is_floating(types[key]) and _has_long_integer(column)
            if key in as_text or "struct<>" in str(types[key]) or is_inexact:
                types[key] = pa.string()
                as_text.add(key)
    if not types:
        raise DatasetError(f"{name} has no rows of JSON")
    schema = pa.schema(types.items())

    def chunks() -> Iterator[Chunk]:
        for file in decoded:
            numbers, columns, faults = marshal.loads(file.read_bytes())
            columns = dict.fromkeys(types, [None] * len(numbers)) | columns
            columns |= {key: list(map(_text, columns[key])) for key in as_text}
            try:
                rows = pa.table(columns, schema)
            except _MISFITS as error:
                raise DatasetError(f"{name}: a column's values differ in type ({error})") from None
            yield Chunk(rows, numbers, {at: fault for at, fault in enumerate(faults) if fault})

    unit = "row" if is_array else "line"
    return Table(name, unit, schema, chunks, list(types) != [BARE_COLUMN], numeric)


def _line_records(path: Path, name: str) -> Iterator[tuple[Record, int]]:
    for number, line in enumerate(text_lines(path, name), 1):
        try:
            yield _record(number, json.loads(line), line), _SWELLING * len(line)
        except (ValueError, RecursionError):
            if line.strip():
                yield (number, {}, f"this is not JSON: {line.strip()}"), len(line)


def _array_records(path: Path, name: str) -> Iterator[tuple[Record, int]]:
    """Decodes an item at a time, so that the array need not fit in memory."""
    decode, number, is_last = json.JSONDecoder().raw_decode, 0, False
    with opened_text(path, name) as file:
        text, at = file.read(2 * MAX_LINE_CHARACTERS).lstrip().removeprefix("["), 0
        while not is_last:
            number += 1
            if len(text) - at <= MAX_LINE_CHARACTERS:
                text, at = text[at:] + file.read(2 * MAX_LINE_CHARACTERS), 0
            try:
                value, end = decode(text, _SPACE.match(text, at).end())  # type: ignore[union-attr]
                after = _AFTER_ITEM.match(text, end)
                if not after or end - at > MAX_LINE_CHARACTERS:
                    raise ValueError
                record = _record(number, value, text[at:end])
            except (ValueError, RecursionError):
                raise DatasetError(
                    f"{name}, row {number}: this is not an item of a JSON array, or is longer than "
                    f"{MAX_LINE_CHARACTERS:,} characters: {text[at:][:40].strip()!r}"
                ) from None
            yield record, _SWELLING * (end - at)
            at, is_last = after.end(), after[1] == "]"
        if (text[at:] + file.read(MAX_LINE_CHARACTERS)).strip():
            raise DatasetError(f"{name} goes on after the end of its JSON array")


def _record(number: int, value: object, source: str) -> Record:
    values = original_row(value) if isinstance(value, dict) else {BARE_COLUMN: value}
    if "\\u" in source:
        json.dumps(values, ensure_ascii=False).encode()  # Half of a character is not text.
    return number, values, None


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    schemas = [pa.schema([("value", each)]) for each in (first, second)]
    return pa.unify_schemas(schemas, promote_options="permissive").types[0]


def _has_long_integer(column: list[Any]) -> bool:
    return any(isinstance(value, int) and abs(value) > 2**53 for value in column)


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)
