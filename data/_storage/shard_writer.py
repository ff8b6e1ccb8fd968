"""Cutting rows into a folder's shards, and writing several shards at once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from cnsolve._support.files import checksum
from cnsolve._support.stopping import Stop
from cnsolve._support.threads import beside
from cnsolve.data._storage.dataset_files import shard_name, written_order
from cnsolve.data._storage.manifest import Shard
from cnsolve.data._storage.parquet import write_tables
from cnsolve.data._storage.spill import SpillFile, packed
from cnsolve.data._storage.splits import SPLIT_NAMES
from cnsolve.data._storage.work import Work


def write_shards(tables: Iterable[pa.Table], work: Work) -> dict[Shard, Path]:
    """Returns the shards in the manifest's order, each with the scratch file that holds it."""
    stop = Stop()

    def until_stopped(spilled: SpillFile) -> Iterator[pa.Table]:
        for table in spilled.taken():
            if stop.is_set():
                raise CancelledError
            yield table

    def write(shard: tuple[str, SpillFile]) -> tuple[Shard, Path]:
        (name, spilled), path = shard, work.scratch_path()
        write_tables(path, until_stopped(spilled), work.record, threads=1)
        return Shard(name, spilled.rows, checksum(path)), path

    written = beside(write, _spilled_shards(tables, work), work.threads, stop)
    return dict(sorted(written, key=lambda each: written_order(Path(each[0].path))))


def _spilled_shards(tables: Iterable[pa.Table], work: Work) -> Iterator[tuple[str, SpillFile]]:
    """The name and rows of each shard. They wait on disk, since a shard may be of any size."""
    shard_rows, full = work.record["options"]["shard_rows"], Counter[str]()
    filling: dict[str, SpillFile] = {}
    for folder, rows in (part for table in tables for part in _by_folder(table)):
        while len(rows):
            name = folder + shard_name(full[folder])
            spilled = filling.setdefault(name, SpillFile(work.scratch_path()))
            room = min(shard_rows - spilled.rows, len(rows))
            spilled.add(packed(rows.slice(0, room)), room)
            rows = rows.slice(room)
            if spilled.rows == shard_rows:
                full[folder] += 1
                yield name, filling.pop(name)
    yield from filling.items()


def _by_folder(table: pa.Table) -> list[tuple[str, pa.Table]]:
    if "split" not in table.column_names:
        return [("", table)]
    return [(f"{name}/", table.filter(pc.equal(table["split"], name))) for name in SPLIT_NAMES]
