"""Parquet: one file, or a folder of them, whose subfolders may be Hive's, such as `ply=8/`."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from cnsolve._support.errors import DatasetError
from cnsolve.data._reading.null_lists import readable_files
from cnsolve.data._reading.table import CHUNK_ROWS, Chunk, Table, distinct_names, numeric_columns
from cnsolve.data._storage.parquet import opened, read_tables

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def open_parquet(files: list[Path], name: str, scratch: Callable[[], Path]) -> Table:
    readable = readable_files(files, scratch)
    with opened(readable[0]) as file:
        stored = file.schema_arrow
    partitions = _partition_columns(Path(name), files, stored.names)
    types = [*stored.types, *(column.type for column in partitions.values())]
    schema = pa.schema(zip(distinct_names([*stored.names, *partitions]), types, strict=True))

    def chunks() -> Iterator[Chunk]:
        done = 0
        for number, path in enumerate(files):
            for rows in read_tables(readable[number], rows=CHUNK_ROWS):
                if (rows.schema.names, rows.schema.types) != (stored.names, stored.types):
                    raise DatasetError(f"{path} and {files[0]} differ in their columns")
                added = [pa.repeat(column[number], len(rows)) for column in partitions.values()]
                table = pa.table([*rows.columns, *added], schema=schema)
                yield Chunk(table, range(done + 1, done + len(rows) + 1), {})
                done += len(rows)

    return Table(name, "row", schema, chunks, numeric=numeric_columns(schema))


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
