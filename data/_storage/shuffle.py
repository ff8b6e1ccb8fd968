"""Shuffling any number of rows in bounded memory, by sorting them on a hash."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa

from cnsolve.data._storage.schema import to_numpy
from cnsolve.data._storage.workspace import Workspace

RANK = "rank"
"""The uint64 column to sort by. The sorted tables do not include it."""

_ROWS_IN_MEMORY = 1 << 17
_MOST_BITS_A_PASS = 6
_COMPRESSED = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)


def in_rank_order(
    tables: Iterable[pa.Table], rows: int, work: Workspace, bits_used: int = 0
) -> Iterator[pa.Table]:
    """Sorts by RANK. Large inputs are first dealt into piles on disk, by the rank's top bits."""
    if rows <= _ROWS_IN_MEMORY:
        table = pa.concat_tables(tables).combine_chunks()
        yield table.drop_columns(RANK).take(np.argsort(to_numpy(table[RANK]), kind="stable"))
        return
    bits = min(_MOST_BITS_A_PASS, (rows // _ROWS_IN_MEMORY).bit_length())
    paths = [work.scratch_path() for _ in range(1 << bits)]
    sizes = _deal(tables, paths, bits_used, bits)
    for path, size in zip(paths, sizes, strict=True):
        if size:
            yield from in_rank_order(_read_pile(path), size, work, bits_used + bits)


def _deal(tables: Iterable[pa.Table], paths: list[Path], bits_used: int, bits: int) -> list[int]:
    sizes = [0] * len(paths)
    with ExitStack() as stack:
        files = [stack.enter_context(path.open("wb")) for path in paths]
        writers: list[pa.ipc.RecordBatchStreamWriter] = []
        for table in tables:
            writers = writers or [
                stack.enter_context(pa.ipc.new_stream(file, table.schema, options=_COMPRESSED))
                for file in files
            ]
            piles = ((to_numpy(table[RANK]) << bits_used) >> (64 - bits)).astype(np.uint8)
            dealt, start = table.take(np.argsort(piles, kind="stable")), 0
            for pile, count in enumerate(np.bincount(piles).tolist()):
                writers[pile].write_table(dealt.slice(start, count))
                sizes[pile] += count
                start += count
    return sizes


def _read_pile(path: Path) -> Iterator[pa.Table]:
    """Reads a pile once, in tables large enough to be dealt again, and frees its disk space."""
    with path.open("rb") as file:
        waiting, rows = [], 0
        for batch in pa.ipc.open_stream(file, options=pa.ipc.IpcReadOptions(use_threads=False)):
            waiting.append(batch)
            rows += len(batch)
            if rows >= _ROWS_IN_MEMORY // 2:
                yield pa.Table.from_batches(waiting)
                waiting, rows = [], 0
        if waiting:
            yield pa.Table.from_batches(waiting)
    path.unlink()
