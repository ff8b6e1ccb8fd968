"""Shuffling any number of rows in bounded memory, by sorting them on a hash."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from cnsolve._support.threads import beside
from cnsolve.data._storage.parquet import row_groups
from cnsolve.data._storage.schema import to_numpy
from cnsolve.data._storage.spill import SpillFile, packed
from cnsolve.data._storage.work import Work

RANK = "rank"
"""The uint64 column to sort by. The sorted tables do not include it."""

_ROWS_IN_MEMORY = 1 << 17
_MOST_BITS_A_PASS = 6
_MOST_UNCOMPRESSED_ROWS = 1 << 20
"""Compressing the piles can take a tenth of a run, so it is only for those that need much disk."""


def in_rank_order(tables: Iterable[pa.Table], rows: int, work: Work) -> Iterator[pa.Table]:
    """Sorts by RANK. Large inputs are first dealt into piles on disk, by the rank's top bits."""
    return beside(_sorted, _small_parts(tables, rows, work, 0), work.threads)


def _small_parts(
    tables: Iterable[pa.Table], rows: int, work: Work, bits_used: int
) -> Iterator[list[pa.Table]]:
    """Parts that fit in memory, each with higher ranks than the one before."""
    if rows <= _ROWS_IN_MEMORY:
        yield list(tables)
        return
    bits = min(_MOST_BITS_A_PASS, (rows // _ROWS_IN_MEMORY).bit_length())
    piles = [SpillFile(work.scratch_path()) for _ in range(1 << bits)]
    compression = "zstd" if rows > _MOST_UNCOMPRESSED_ROWS else None
    for packets in beside(partial(_dealt, bits_used, bits, compression), tables, work.threads):
        for number, packet in packets.items():
            piles[number].add(*packet)
    for pile in piles:
        if pile.rows:
            yield from _small_parts(row_groups(pile.taken()), pile.rows, work, bits_used + bits)


def _dealt(
    bits_used: int, bits: int, compression: str | None, table: pa.Table
) -> dict[int, tuple[pa.Buffer, int]]:
    piles = ((to_numpy(table[RANK]) << bits_used) >> (64 - bits)).astype(np.uint8)
    table, counts = table.take(np.argsort(piles, kind="stable")), np.bincount(piles)
    starts = counts.cumsum() - counts
    return {
        int(pile): (packed(table.slice(starts[pile], counts[pile]), compression), int(counts[pile]))
        for pile in np.flatnonzero(counts)
    }


def _sorted(tables: list[pa.Table]) -> pa.Table:
    table = pa.concat_tables(tables).combine_chunks()
    return table.drop_columns(RANK).take(np.argsort(to_numpy(table[RANK]), kind="stable"))
