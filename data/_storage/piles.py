"""Rows that wait on disk for their turn, in a format that costs far less time than Parquet."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

_TABLE_ROWS = 1 << 16


class Packet(NamedTuple):
    content: pa.Buffer
    rows: int


def packed(table: pa.Table, compression: str | None = None) -> Packet:
    stream = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression=compression, use_threads=False)
    with pa.ipc.new_stream(stream, table.schema, options=options) as writer:
        writer.write_table(table)
    return Packet(stream.getvalue(), len(table))


class Pile:
    def __init__(self, path: Path) -> None:
        self.rows = 0
        self._path = path
        self._sizes: list[int] = []

    def add(self, packet: Packet) -> None:
        with self._path.open("ab") as file:
            file.write(packet.content)
        self._sizes.append(packet.content.size)
        self.rows += packet.rows

    def taken(self) -> Iterator[pa.Table]:
        """Reads the rows once, in tables of a useful size, and frees their disk space."""
        options, waiting, rows = pa.ipc.IpcReadOptions(use_threads=False), [], 0
        with self._path.open("rb") as file:
            for size in self._sizes:
                waiting.append(pa.ipc.open_stream(file.read(size), options=options).read_all())
                rows += len(waiting[-1])
                if rows >= _TABLE_ROWS:
                    yield pa.concat_tables(waiting)
                    waiting, rows = [], 0
        self._path.unlink()
        if waiting:
            yield pa.concat_tables(waiting)
