"""The folder of a run's unfinished work. Every file in it ends in .tmp, which no reader opens."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa
from filelock import FileLock, Timeout

from cnsolve._support.errors import DatasetError
from cnsolve._support.files import written_whole
from cnsolve.data._storage.parquet import read_tables, row_count, write_tables
from cnsolve.data._storage.provenance import Provenance, parse_provenance

LABELS_PREFIX = "labels"


class Workspace:
    """Files with plain names are whole, and outlive the run. Those with a leading dot do not."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock_path = self.path("lock")
        self._provenance_path = self.path("provenance")

    @contextmanager
    def held(self, output: Path) -> Iterator[None]:
        """Keeps other runs out. The system lifts the lock even after kill -9."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._lock_path)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise DatasetError(f"another run is writing to {output}") from None
        try:
            self._remove(".*.tmp")
            yield
        finally:
            self._remove(".*.tmp")
            is_spent = not self._provenance_path.exists()
            lock.release()
            if is_spent:
                with suppress(OSError):
                    self._lock_path.unlink(missing_ok=True)
                    self.folder.rmdir()

    def begun(self) -> Provenance | None:
        """What the unfinished work here is for."""
        with suppress(FileNotFoundError, DatasetError):
            return parse_provenance(self._provenance_path.read_bytes(), self._provenance_path)
        return None

    def begin(self, provenance: Provenance) -> None:
        self.clear()
        with written_whole(self._provenance_path) as temporary:
            temporary.write_text(json.dumps(provenance), encoding="utf-8")

    def clear(self) -> None:
        self._provenance_path.unlink(missing_ok=True)  # First: without it, the rest is never used.
        self._remove("*.tmp")

    def has_labels(self) -> bool:
        return bool(self.names(LABELS_PREFIX))

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.tmp"

    def names(self, prefix: str) -> list[str]:
        return [path.stem for path in self.folder.glob(f"{prefix}*.tmp")]

    def scratch_path(self) -> Path:
        return self.path(f".{uuid.uuid4().hex}")

    def stage(self, name: str, tables: Iterator[pa.Table]) -> None:
        """Stores rows under this name, unless an earlier run did: then `tables` never starts."""
        if not self.path(name).exists():
            with written_whole(self.path(name)) as temporary:
                write_tables(temporary, tables)

    def staged(self, name: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
        try:
            yield from read_tables(self.path(name), columns)
        except DatasetError:
            raise self.damaged(name) from None

    def staged_rows(self, name: str) -> int:
        try:
            return row_count(self.path(name))
        except DatasetError:
            raise self.damaged(name) from None

    def damaged(self, name: str) -> DatasetError:
        self.path(name).unlink(missing_ok=True)
        return DatasetError(f"{self.path(name)} was damaged; run the command again to redo it")

    def _remove(self, pattern: str) -> None:
        for path in self.folder.glob(pattern):
            if path != self._lock_path:
                with suppress(PermissionError):  # Windows keeps a file that is still open.
                    path.unlink()
