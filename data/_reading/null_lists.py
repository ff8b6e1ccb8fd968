"""pyarrow 25 and earlier cannot read a null in a column of fixed-size lists, though they write it.

Parquet itself has only ordinary lists, so such a file is copied with its columns typed as those.
"""

from collections.abc import Callable
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cnsolve._support.errors import DatasetError
from cnsolve.data._storage.parquet import opened, write_tables

_BATCH_ROWS = 512


def readable_files(files: list[Path], scratch: Callable[[], Path]) -> list[Path]:
    """The files themselves, or else a copy of each, so that they all keep the same types."""
    if not any(map(_has_unreadable_null, files)):
        return files
    folder = scratch()
    return [_copy(path, folder / f"{number}.parquet") for number, path in enumerate(files)]


def _has_unreadable_null(path: Path) -> bool:
    try:
        with opened(path) as file:
            fixed = [each.name for each in file.schema_arrow if _loosened(each) != each]
            for _ in file.iter_batches(_BATCH_ROWS, columns=fixed) if fixed else ():
                pass
    except DatasetError as error:
        return "Expected all lists to be of size" in str(error)
    return False


def _copy(path: Path, copy: Path) -> Path:
    with opened(path) as file, path.open("rb") as source:
        schema = pa.schema(map(_loosened, file.schema_arrow))
        write_tables(copy, [schema.empty_table()])
        with opened(copy) as empty:
            footer = empty.metadata
        try:
            footer.append_row_groups(file.metadata)
        except RuntimeError:
            raise DatasetError(
                f"{path} has null fixed-size lists; install a newer pyarrow"
            ) from None
        batches = pq.ParquetFile(source, metadata=footer, pre_buffer=False).iter_batches(
            _BATCH_ROWS
        )
        write_tables(copy, chain([schema.empty_table()], map(pa.table, batches)))
    return copy


def _loosened(field: pa.Field) -> pa.Field:
    kind = getattr(field.type, "storage_type", field.type)
    if pa.types.is_fixed_size_list(kind) or pa.types.is_list(kind):
        return field.with_type(pa.list_(_loosened(kind.value_field)))
    if pa.types.is_struct(kind):
        return field.with_type(pa.struct(map(_loosened, kind)))
    return field
