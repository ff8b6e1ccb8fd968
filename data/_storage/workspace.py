"""The folder of a run's unfinished work. Every file in it ends in .tmp, which no reader opens."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from cnsolve._support.errors import DatasetError
from cnsolve._support.files import (
    ANY_TAG,
    failures_named,
    locked,
    move_into_place,
    new_tag,
    written_whole,
)
from cnsolve._support.progress import notices
from cnsolve.data._storage.arrays import load_arrays, save_arrays
from cnsolve.data._storage.parquet import check_file, read_tables, row_count, write_tables
from cnsolve.data._storage.provenance import (
    Provenance,
    differences,
    file_provenance,
    parse_provenance,
)
from cnsolve.data._storage.schema import Columns, to_arrow, to_numpy

WORK_FOLDER = ".work"

# Only files with these names are ever removed, since the folder may hold someone else's too.
_STAGED = r"(input|round[0-9]+)"
_LABELS = rf"labels-{_STAGED}-[0-9]+-[0-9]+"
_DRAWN = rf"drawn-{_STAGED}-[0-9]+"
_SCRATCH = rf"\.(.*\.)?({ANY_TAG}|[0-9a-f]{{32}})"
_PROVENANCE, _LOCK = "provenance", "lock"

_PIECE = "piece"
"""The entry that staged rows add to their provenance: the name that they were staged under."""


class Workspace:
    """Files with plain names are whole, and outlive the run. Those with a leading dot do not."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        self.folder = folder
        self.threads = threads
        """How many may work on the rows that pass through here."""
        self._provenance: Provenance = {}
        self._seals: dict[str, str | None] = {}
        self._held_back: dict[str, Path] | None = None
        """Where rows are staged for as long as another run's work is to be spared."""

    @contextmanager
    def held(self, output: Path) -> Iterator[None]:
        """Keeps other runs out, and leaves nothing behind but saved work."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with locked(self.path(_LOCK), DatasetError(f"another run is writing to {output}")):
            try:
                self._remove(_SCRATCH)
                yield
            finally:
                self._remove(_SCRATCH)

    def remove_if_empty(self) -> None:
        with suppress(OSError):
            self.folder.rmdir()

    def is_in_use(self) -> bool:
        """Whether a run of cnsolve is at work here, or has left its work unfinished."""
        return bool(self._names("|".join([_PROVENANCE, _LOCK, _DRAWN, _STAGED, _LABELS])))

    def records(self) -> list[Provenance]:
        """What the saved work is for. Each piece of rows says so too, in case of damage."""
        found, path = [], self.path(_PROVENANCE)
        with suppress(FileNotFoundError, DatasetError):
            found.append(parse_provenance(path.read_bytes(), path))
        for name in self._names(_STAGED):
            with suppress(DatasetError):
                found += filter(None, [file_provenance(self.path(name))])
        return found

    def resume(self, provenance: Provenance) -> None:
        self._provenance = provenance
        with written_whole(self.path(_PROVENANCE)) as temporary:
            temporary.write_text(json.dumps(provenance), encoding="utf-8")

    def begin(self, provenance: Provenance) -> None:
        """Starts afresh. Another run's labels stay until `take_over`, since this one may fail."""
        self._provenance, self._held_back = provenance, {}
        if not self.has_labels():
            self.take_over()

    def take_over(self) -> None:
        """Discards another run's work, if any. Call it once nothing is left to refuse."""
        if self._held_back is not None:
            self.clear()
            self.resume(self._provenance)
            for name, path in self._held_back.items():
                move_into_place(path, self.path(name))
            self._held_back = None

    def clear(self) -> None:
        # No piece outlives the record of its run.
        for names in (_LABELS, _STAGED, _DRAWN, _PROVENANCE):
            self._remove(names)

    def has_labels(self) -> bool:
        return bool(self._names(_LABELS))

    def has_rows(self) -> bool:
        return bool(self._names("|".join([_DRAWN, _STAGED, _LABELS])))

    def label_names(self, staged_name: str) -> list[str]:
        names = self._names(_LABELS) if self._held_back is None else []
        return [name for name in names if name.split("-")[1] == staged_name]

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.tmp"

    def scratch_path(self) -> Path:
        return self.path(f".{new_tag()}")

    def stage(self, name: str, tables: Iterator[pa.Table]) -> None:
        """Stores rows under this name, unless an earlier run did: then `tables` never starts."""
        assert re.fullmatch(_STAGED, name)
        if self._held_back is not None:
            self._held_back[name] = self.scratch_path()
        elif self.path(name).exists():
            if self._is_sound(name):
                return
            self.discard_damaged(name)
        path = self._staged_path(name)
        with failures_named(self.path(name), path), written_whole(path) as temporary:
            record = {**self._provenance, _PIECE: name}
            write_tables(temporary, map(_with_boards_as_bytes, tables), record, self.threads)
        self._seals[name] = check_file(path)
        if self._held_back is None:
            self._remove(f"drawn-{name}-[0-9]+")

    def save_drawn(self, staged_name: str, first_row: int, arrays: Columns) -> None:
        """Keeps a part of the rows that are being staged, until all of them are."""
        name = f"drawn-{staged_name}-{first_row}"
        if self._held_back is None:
            save_arrays(self.path(name), arrays, self._origin(name))

    def drawn(self, staged_name: str, first_row: int) -> Columns | None:
        name = f"drawn-{staged_name}-{first_row}"
        if self._held_back is not None or not self.path(name).exists():
            return None
        if not (arrays := load_arrays(self.path(name), self._origin(name))):
            self.discard_damaged(name)
        return arrays

    def seal_of(self, name: str) -> str | None:
        """The checksum of staged rows. Those staged before there were seals have none."""
        return self._seals[name]

    def staged(self, name: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
        with self._damage_explained():
            yield from map(_with_boards_as_lists, read_tables(self._staged_path(name), columns))

    def staged_rows(self, name: str) -> int:
        with self._damage_explained():
            return row_count(self._staged_path(name))

    def discard_damaged(self, first: str, *others: str) -> None:
        more = f", like {len(others):,} more files" if others else ""
        notices.warning("%s was damaged%s; doing that work again", self.path(first), more)
        for name in (first, *others):
            self.path(name).unlink()

    def _origin(self, name: str) -> str:
        return json.dumps({**self._provenance, _PIECE: name}, sort_keys=True)

    def _staged_path(self, name: str) -> Path:
        return (self._held_back or {}).get(name, self.path(name))

    def _is_sound(self, name: str) -> bool:
        try:
            self._seals[name] = check_file(self.path(name))
            record = file_provenance(self.path(name))
        except DatasetError:
            return False
        if record is None:  # Rows staged before there were seals have no record either.
            return self._seals[name] is None
        return record.get(_PIECE) == name and not differences(record, self._provenance)

    @contextmanager
    def _damage_explained(self) -> Iterator[None]:
        try:
            yield
        except DatasetError as error:
            raise DatasetError(f"{error}; run the command again to redo it") from None

    def _names(self, pattern: str) -> list[str]:
        names = (path.stem for path in self.folder.glob("*.tmp"))
        return sorted(name for name in names if re.fullmatch(pattern, name))

    def _remove(self, pattern: str) -> None:
        for name in self._names(pattern):
            with suppress(PermissionError):  # Windows keeps a file that is still open.
                self.path(name).unlink(missing_ok=True)


def _with_boards_as_bytes(table: pa.Table) -> pa.Table:
    """Parquet takes a list cell by cell, which is several times as slow."""
    boards = to_numpy(table["board"])
    buffers = [None, pa.py_buffer(boards.reshape(-1))]
    column = pa.Array.from_buffers(pa.binary(boards.shape[1]), len(boards), buffers)
    return table.set_column(table.column_names.index("board"), "board", column)


def _with_boards_as_lists(table: pa.Table) -> pa.Table:
    column = table["board"].combine_chunks()
    if not pa.types.is_fixed_size_binary(column.type):  # An earlier release staged lists.
        return table
    boards = np.frombuffer(column.buffers()[1], np.int8)
    cells = column.type.byte_width
    boards = boards[column.offset * cells :][: len(column) * cells].reshape(-1, cells)
    return table.set_column(table.column_names.index("board"), "board", to_arrow(boards))
