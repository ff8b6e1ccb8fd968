"""Parquet files as streams. They are opened here, so that pyarrow never takes a path for a URL."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cnsolve._support.errors import DatasetError
from cnsolve._support.threads import do_beside
from cnsolve.data._storage.seal import add_seal

ROW_GROUP_ROWS = 1 << 16
ROW_GROUP_BYTES = 32 << 20
"""As Arrow holds the rows in memory. Only wide rows reach this before they reach ROW_GROUP_ROWS."""
METADATA_KEY = b"cnsolve"

_READ_BYTES = 8 << 20
_ROWS_TO_MEASURE = 16


def write_tables(path: Path, tables: Iterable[pa.Table], provenance: object, threads: int) -> None:
    """Writes one or more tables as one file. A second thread writes while the first makes them."""
    groups = row_groups(tables)
    first = next(groups)
    schema = first.schema.with_metadata({METADATA_KEY: json.dumps(provenance)})
    # A page can end only after a batch of values. Large batches are faster to write.
    batch = len(first) // (16 if len(first) == ROW_GROUP_ROWS else 64) or 1
    with path.open("wb") as file:
        writer = pq.ParquetWriter(
            file, schema, compression="zstd", write_page_checksum=True, write_batch_size=batch
        )
        try:
            groups = filter(len, chain([first], groups))
            do_beside(
                lambda each: writer.write_table(each.combine_chunks()), groups, min(threads, 2)
            )
            writer.close()
        finally:
            with suppress(OSError):  # On a full disk, closing fails too.
                writer.close()
    add_seal(path)


def row_groups(
    tables: Iterable[pa.Table], most_rows: int = ROW_GROUP_ROWS, most_bytes: int = ROW_GROUP_BYTES
) -> Iterator[pa.Table]:
    """Tables of one size, so that both ends need little memory. The last is shorter, or empty."""
    waiting, rows, size = [], 0, 0
    for table in tables:
        waiting.append(table)
        rows, size = rows + len(table), size + table.nbytes
        fitting = max(1, min(most_rows, rows * most_bytes // (size or 1)))
        if rows >= fitting:
            joined, ready = pa.concat_tables(waiting), rows - rows % fitting
            yield from (joined.slice(start, fitting) for start in range(0, ready, fitting))
            waiting, rows, size = [joined[ready:]], rows - ready, size * (rows - ready) // rows
    if waiting:
        yield pa.concat_tables(waiting)


@contextmanager
def opened(path: Path) -> Iterator[pq.ParquetFile]:
    with path.open("rb") as file:
        try:
            parquet = pq.ParquetFile(
                file, page_checksum_verification=True, pre_buffer=False, buffer_size=1 << 20
            )
            footer = parquet.metadata
            groups = map(footer.row_group, range(footer.num_row_groups))
            _check_rows(path, sum(group.num_rows for group in groups), footer.num_rows)
            yield parquet
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            if isinstance(error, MemoryError):
                raise
            reason = str(error).partition("\n")[0]
            raise DatasetError(f"{path} is damaged, or is not a Parquet file ({reason})") from None


def read_tables(
    path: Path,
    columns: Sequence[str] | None = None,
    rows: int = ROW_GROUP_ROWS,
    groups: Iterable[int] | None = None,
) -> Iterator[pa.Table]:
    """Tables of at most `rows` rows. Whole rows may be of any width, so then also of a few MB."""
    with opened(path) as file:
        for group in range(file.num_row_groups) if groups is None else groups:
            found, size = 0, rows if columns else min(rows, _rows_that_fit(file, group))
            for batch in file.iter_batches(size, [group], columns, use_threads=False):
                found += len(batch)
                yield pa.Table.from_batches([batch])
            _check_rows(path, found, file.metadata.row_group(group).num_rows)


def _rows_that_fit(file: pq.ParquetFile, group: int) -> int:
    """The footer counts a repeated text only once, so the first rows are measured too."""
    stated = file.metadata.row_group(group)
    width = stated.total_byte_size // max(1, stated.num_rows)
    for first in islice(file.iter_batches(_ROWS_TO_MEASURE, [group], use_threads=False), 1):
        width = max(width, first.nbytes // max(1, len(first)))
    return max(1, _READ_BYTES // max(1, int(width)))


def group_sizes(path: Path) -> list[int]:
    with opened(path) as file:
        return [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]


def read_schema(path: Path) -> pa.Schema:
    with opened(path) as file:
        return file.schema_arrow


def _check_rows(path: Path, found: int, stated: int) -> None:
    """No checksum of Parquet's covers the counts in the footer."""
    if found != stated:
        raise DatasetError(f"{path} is damaged: it counts both {found:,} and {stated:,} rows")
