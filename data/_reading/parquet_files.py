"""Parquet: one file, or a folder of them, whose subfolders may be Hive's, such as `ply=8/`."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from cnsolve._support.errors import DatasetError
from cnsolve.data._reading.table import CHUNK_BYTES, CHUNK_ROWS, Chunk, Table, distinct_names
from cnsolve.data._storage.parquet import read_schema, read_tables, row_groups

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def open_parquet(files: list[Path], name: str) -> Table:
    stored = pa.schema([])
    for path in files:
        own = read_schema(path)
        own = pa.schema(zip(distinct_names(own.names, name), own.types, strict=True))
        if stored and own.names != stored.names:
            raise DatasetError(f"{path} and {files[0]} differ in their columns")
        try:  # A column that is all null in one file has no type there.
            stored = pa.unify_schemas([stored, own])
        except pa.ArrowException as error:
            raise DatasetError(f"{path} and {files[0]} differ in their columns ({error})") from None
    partitions = _partition_columns(Path(name), files, own.names)

    def tables() -> Iterator[pa.Table]:
        for number, path in enumerate(files):
            for rows in read_tables(path, rows=CHUNK_ROWS):
                columns = {f.name: c.cast(f.type) for f, c in zip(stored, rows, strict=True)}
                columns |= {key: pa.repeat(by[number], len(rows)) for key, by in partitions.items()}
                yield pa.table(columns)

    def chunks() -> Iterator[Chunk]:
        """Small files are joined, since the first chunk must show how to read the rest."""
        done = 0
        for rows in filter(len, row_groups(tables(), CHUNK_ROWS, CHUNK_BYTES)):
            columns = dict(zip(rows.column_names, rows.columns, strict=True))
            yield Chunk(columns, range(done + 1, done + len(rows) + 1), {})
            done += len(rows)

    return Table(name, "row", chunks)


def _partition_columns(folder: Path, files: list[Path], stored: list[str]) -> dict[str, pa.Array]:
    """For each key in the subfolders' names, unless the files hold it too, its value by file."""
    below = [path.relative_to(folder).parent.parts for path in files if path != folder]
    by_file = [dict(part.split("=", 1) for part in parts if "=" in part) for parts in below]
    columns = {}
    for key in dict.fromkeys(key for values in by_file for key in values):
        written = [values.get(key, _HIVE_NULL) for values in by_file]
        texts = [None if each == _HIVE_NULL else unquote(each) for each in written]
        are_numbers = all(re.fullmatch("0|-?[1-9][0-9]{0,8}", each or "0") for each in texts)
        column = pa.array(texts, pa.string())
        columns[unquote(key)] = column.cast(pa.int32()) if are_numbers and all(written) else column
    return {key: column for key, column in columns.items() if key not in stored}
