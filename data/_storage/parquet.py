"""Parquet files as streams. They are opened here, so that pyarrow never takes a path for a URL."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from cnsolve._support.errors import DatasetError

ROW_GROUP_ROWS = 1 << 16
METADATA_KEY = b"cnsolve"


class Writer:
    """Writes tables of any size as row groups of one size."""

    def __init__(self, path: Path, provenance: dict[str, Any] | None = None) -> None:
        self.path = path
        self.rows = 0
        self._metadata = {METADATA_KEY: json.dumps(provenance)} if provenance else None
        self._file = path.open("wb")
        self._writer: pq.ParquetWriter | None = None
        self._waiting: list[pa.Table] = []

    def write(self, table: pa.Table) -> None:
        groups_before = self.rows // ROW_GROUP_ROWS
        self._waiting.append(table)
        self.rows += len(table)
        if self.rows // ROW_GROUP_ROWS > groups_before:
            self._flush(hold_back=self.rows % ROW_GROUP_ROWS)

    def finish(self) -> None:
        self._flush(hold_back=0)
        assert self._writer is not None
        self._writer.close()
        self._file.close()
        self._writer, self._waiting = None, []

    def abandon(self) -> None:
        """Lets go of the file, finished or not. On a full disk, closing fails too."""
        for opened in filter(None, (self._writer, self._file)):
            with suppress(OSError):
                opened.close()

    def _flush(self, hold_back: int) -> None:
        table = pa.concat_tables(self._waiting).replace_schema_metadata(self._metadata)
        if self._writer is None:
            self._writer = pq.ParquetWriter(
                self._file, table.schema, compression="zstd", write_page_checksum=True
            )
        ready = len(table) - hold_back
        if ready:
            self._writer.write_table(table.slice(0, ready).combine_chunks(), ROW_GROUP_ROWS)
        self._waiting = [table.slice(ready)]


def write_tables(
    path: Path, tables: Iterable[pa.Table], provenance: dict[str, Any] | None = None
) -> None:
    """Writes one or more tables as one file."""
    writer = Writer(path, provenance)
    try:
        for table in tables:
            writer.write(table)
        writer.finish()
    finally:
        writer.abandon()


@contextmanager
def opened(path: Path) -> Iterator[pq.ParquetFile]:
    with path.open("rb") as file:
        try:
            yield pq.ParquetFile(
                file, page_checksum_verification=True, pre_buffer=False, buffer_size=1 << 20
            )
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            if isinstance(error, MemoryError):
                raise
            reason = str(error).partition("\n")[0]
            raise DatasetError(f"{path} is damaged, or is not a Parquet file ({reason})") from None


def read_tables(
    path: Path, columns: Sequence[str] | None = None, rows: int = ROW_GROUP_ROWS
) -> Iterator[pa.Table]:
    with opened(path) as file:
        for group in range(file.num_row_groups):
            for batch in file.iter_batches(rows, [group], columns, use_threads=False):
                yield pa.Table.from_batches([batch])


def row_count(path: Path) -> int:
    with opened(path) as file:
        return int(file.metadata.num_rows)
