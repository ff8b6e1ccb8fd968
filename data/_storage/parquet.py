"""Parquet files as streams. They are opened here, so that pyarrow never takes a path for a URL."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from cnsolve._support.errors import DatasetError
from cnsolve._support.threads import do_beside
from cnsolve.data._storage.seal import add_seal, checked_seal

ROW_GROUP_ROWS = 1 << 16
ROW_GROUP_BYTES = 32 << 20
"""As Arrow holds the rows in memory. Only wide rows reach this before they reach ROW_GROUP_ROWS."""
METADATA_KEY = b"cnsolve"

_READ_BYTES = 8 << 20
_ROWS_TO_MEASURE = 16


class Writer:
    """Writes tables of any size as row groups of one size, so that both ends need little memory."""

    def __init__(self, path: Path, provenance: dict[str, Any] | None = None) -> None:
        self.path = path
        self.rows = 0
        self._metadata = {METADATA_KEY: json.dumps(provenance)} if provenance else None
        self._file = path.open("wb")
        self._writer: pq.ParquetWriter | None = None
        self._waiting: list[pa.Table] = []
        self._waiting_rows = self._waiting_bytes = 0

    def write(self, table: pa.Table) -> None:
        self.rows += len(table)
        self._wait(table)
        rows, group_rows = self._waiting_rows, self._group_rows()
        if rows >= group_rows:
            self._flush(group_rows, hold_back=rows % group_rows)

    def finish(self) -> None:
        self._flush(self._group_rows(), hold_back=0)
        assert self._writer is not None
        self._writer.close()
        self._file.close()
        self._writer, self._waiting = None, []
        add_seal(self.path)

    def abandon(self) -> None:
        """Lets go of the file, finished or not. On a full disk, closing fails too."""
        for opened in filter(None, (self._writer, self._file)):
            with suppress(OSError):
                opened.close()

    def _group_rows(self) -> int:
        fitting = self._waiting_rows * ROW_GROUP_BYTES // (self._waiting_bytes or 1)
        return max(1, min(ROW_GROUP_ROWS, fitting))

    def _wait(self, table: pa.Table) -> None:
        size = _bytes_in(table)
        if table.get_total_buffer_size() > 2 * size:  # A slice keeps all of its parent alive.
            table = _copied(table)
        self._waiting.append(table)
        self._waiting_rows += len(table)
        self._waiting_bytes += size

    def _flush(self, group_rows: int, hold_back: int) -> None:
        table = pa.concat_tables(self._waiting).replace_schema_metadata(self._metadata)
        if self._writer is None:
            # A page can end only after a batch of values. Large batches are faster to write.
            batches = 16 if group_rows == ROW_GROUP_ROWS else 64
            self._writer = pq.ParquetWriter(
                self._file,
                table.schema,
                compression="zstd",
                write_page_checksum=True,
                write_batch_size=group_rows // batches or 1,
            )
        ready = len(table) - hold_back
        if ready:
            self._writer.write_table(table.slice(0, ready).combine_chunks(), group_rows)
        self._waiting, self._waiting_rows, self._waiting_bytes = [], 0, 0
        self._wait(table.slice(ready))


def _bytes_in(rows: pa.Table | pa.RecordBatch) -> int:
    try:
        return int(rows.nbytes)
    except pa.ArrowTypeError:  # Older versions of pyarrow cannot measure a slice of string views.
        return int(rows.get_total_buffer_size())


def _copied(table: pa.Table) -> pa.Table:
    columns = [pa.concat_arrays(each.chunks) if each.chunks else each for each in table.columns]
    return pa.table(columns, schema=table.schema)


def write_tables(
    path: Path,
    tables: Iterable[pa.Table],
    provenance: dict[str, Any] | None = None,
    threads: int = 1,
) -> None:
    """Writes one or more tables as one file. A second thread writes while the first makes them."""
    writer = Writer(path, provenance)
    try:
        do_beside(writer.write, tables, min(threads, 2))
        writer.finish()
    finally:
        writer.abandon()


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
        width = max(width, _bytes_in(first) // max(1, len(first)))
    return max(1, _READ_BYTES // max(1, int(width)))


def group_sizes(path: Path) -> list[int]:
    with opened(path) as file:
        return [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]


def row_count(path: Path) -> int:
    with opened(path) as file:
        return int(file.metadata.num_rows)


def check_file(path: Path) -> str | None:
    """Checks all of a file. It returns the checksum in its seal, if it has one."""
    seal = checked_seal(path)
    if seal is None:
        for _ in read_tables(path):  # This checks each page.
            pass
    return seal


def _check_rows(path: Path, found: int, stated: int) -> None:
    """No checksum of Parquet's covers the counts in the footer."""
    if found != stated:
        raise DatasetError(f"{path} is damaged: it counts both {found:,} and {stated:,} rows")
