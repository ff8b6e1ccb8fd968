"""numpy's files. A row is an index into the first axis, and each array of a .npz is a column."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cnsolve._support.errors import DatasetError
from cnsolve._support.progress import notices
from cnsolve.data._reading.table import (
    BARE_COLUMN,
    CHUNK_BYTES,
    CHUNK_ROWS,
    Chunk,
    Table,
    distinct_names,
    listed,
    numeric_columns,
)


def open_npy(path: Path, name: str) -> Table:
    return _table({BARE_COLUMN: path}, name)


def open_npz(path: Path, name: str, scratch: Path) -> Table:
    """Unpacks the arrays first, since only a file of its own can be read a piece at a time."""
    files = {}
    try:
        with zipfile.ZipFile(path) as archive:
            if not all(member.endswith(".npy") for member in archive.namelist() or [""]):
                raise DatasetError(f"{name} is a workbook or a zip file; save it as CSV UTF-8")
            for number, member in enumerate(archive.namelist()):
                files[member.removesuffix(".npy")] = copy = scratch / f"{number}.npy"
                with archive.open(member) as packed, copy.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise DatasetError(
            f"{name} is a damaged .npz or zip file; if it is a workbook, save it as CSV UTF-8"
        ) from None
    return _table(files, name)


def mapped_array(path: Path, name: str) -> NDArray[Any]:
    try:
        return np.lib.format.open_memmap(path, "r")
    except (ValueError, EOFError, SyntaxError, TokenError, TypeError, OverflowError):
        raise DatasetError(
            f"{name} is damaged, or holds Python objects, which are not safe to load"
        ) from None


def _table(files: dict[str, Path], name: str) -> Table:
    arrays = {key: mapped_array(path, name) for key, path in files.items()}
    largest = max(arrays.values(), key=lambda array: array.size)
    rows = len(largest) if largest.ndim else 0
    kept = [key for key, array in arrays.items() if array.shape[:1] == (rows,)]
    if not rows:
        raise DatasetError(f"{name} has no rows")
    if others := [key for key in arrays if key not in kept]:
        notices.warning("%s: leaving out %s, which lack a value a row", name, listed(others))
    row_bytes = max(1, sum(arrays[key].nbytes for key in kept) // rows)
    step = max(1, min(CHUNK_ROWS, CHUNK_BYTES // row_bytes))

    def piece(start: int) -> pa.Table:
        columns: list[tuple[str, NDArray[Any]]] = []
        for key in kept:
            # Mapping anew for each piece lets go of the pages that have been read.
            array = np.array(mapped_array(files[key], name)[start : start + step])
            columns += [(each, array[each]) for each in array.dtype.names or ()] or [(key, array)]
        names, values = zip(*columns, strict=True)
        return pa.table(list(map(_column, values)), distinct_names(names))

    def chunks() -> Iterator[Chunk]:
        for start in range(0, rows, step):
            yield Chunk(piece(start), range(start + 1, start + step + 1), {})

    schema = piece(0).schema
    return Table(
        name, "row", schema, chunks, schema.names != [BARE_COLUMN], numeric_columns(schema)
    )


def _column(array: NDArray[Any]) -> pa.Array:
    values = array.astype(array.dtype.newbyteorder("=")).ravel()
    try:
        column = pa.array(values)
    except pa.ArrowException:  # Such as complex numbers.
        column = pa.array(map(str, values), pa.string())
    for axis in range(array.ndim - 1, 0, -1):
        offsets = np.arange(np.prod(array.shape[:axis]) + 1) * array.shape[axis]
        column = pa.ListArray.from_arrays(offsets.astype(np.int32), column)
    return column
