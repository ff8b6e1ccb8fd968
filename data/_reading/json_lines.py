"""JSON Lines: an object, a list or a string a line. Numbers never lose a digit here."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from cnsolve._support.errors import DatasetError
from cnsolve.data._reading.table import CHUNK_ROWS, Chunk, Table, text_lines

_BARE_VALUE = "column_1"
_MISFITS = (pa.ArrowException, OverflowError, UnicodeError)

Record = tuple[int, dict[str, Any], str | None]
"""A line's number, its values, and what is wrong with it."""


def open_json_lines(path: Path, name: str) -> Table:
    """Reads the file once to find each column's type. A column of mixed types becomes text."""
    types: dict[str, pa.DataType] = {}
    numeric, as_text = set(), set()
    for records in _record_chunks(path, name):
        for key in dict.fromkeys(key for _, values, _ in records for key in values):
            column = [values.get(key) for _, values, _ in records]
            if any(isinstance(value, int | float) for value in column):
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
        for records in _record_chunks(path, name):
            columns = {key: [values.get(key) for _, values, _ in records] for key in types}
            columns |= {key: list(map(_text, columns[key])) for key in as_text}
            faults = {at: fault for at, (_, _, fault) in enumerate(records) if fault}
            try:
                rows = pa.table(columns, schema)
            except _MISFITS as error:
                raise DatasetError(f"{name}: a column's values differ in type ({error})") from None
            yield Chunk(rows, [number for number, _, _ in records], faults)

    return Table(name, "line", schema, chunks, list(types) != [_BARE_VALUE], numeric)


def _record_chunks(path: Path, name: str) -> Iterator[list[Record]]:
    lines = enumerate(text_lines(path, name), 1)
    records = (_record(number, line) for number, line in lines if line.strip())
    while some := list(islice(records, CHUNK_ROWS)):
        yield some


def _record(number: int, line: str) -> Record:
    try:
        value = json.loads(line)
        values = value if isinstance(value, dict) else {_BARE_VALUE: value}
        if "\\u" in line:
            json.dumps(values, ensure_ascii=False).encode()  # Half of a character is not text.
    except (ValueError, RecursionError):
        return number, {}, f"this is not JSON: {line.strip()}"
    return number, values, None


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    schemas = [pa.schema([("value", each)]) for each in (first, second)]
    return pa.unify_schemas(schemas, promote_options="permissive").types[0]


def _has_long_integer(column: list[Any]) -> bool:
    return any(isinstance(value, int) and abs(value) > 2**53 for value in column)


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)
