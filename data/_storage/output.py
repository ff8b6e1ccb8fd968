"""Where a dataset goes: starting, resuming or refusing a run, and publishing its files whole."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from cnsolve._support.errors import CnsolveError, DatasetError
from cnsolve._support.files import checksum, written_whole
from cnsolve._support.progress import notices
from cnsolve.data._storage.manifest import MANIFEST_NAME, Manifest, Shard
from cnsolve.data._storage.parquet import Writer, read_tables, write_tables
from cnsolve.data._storage.provenance import Provenance, differences, file_provenance
from cnsolve.data._storage.splits import SPLIT_NAMES
from cnsolve.data._storage.workspace import Workspace

WORK_FOLDER = ".work"
_REPLACE = "use `overwrite=True` to replace it"


def names_one_file(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


class Output(ABC):
    def __init__(self, path: Path, provenance: Provenance, work_folder: Path) -> None:
        self._path = path
        self._provenance = provenance
        self._work = Workspace(work_folder)

    def build(self, make: Callable[[Workspace], Iterable[pa.Table]], overwrite: bool) -> None:
        """Publishes the rows that `make` returns, unless they are there already.

        An earlier output stays as it is until the new one is ready.
        """
        work = self._work
        with work.held(self._path):
            begun = work.begun()
            if begun is None or differences(begun, self._provenance):
                if not overwrite and self._is_complete(begun):
                    notices.info("%s is already complete", self._path)
                    return
                work.begin(self._provenance)
            elif work.has_labels():
                notices.info("resuming %s", self._path)
            try:
                self._publish(make(work))
            except CnsolveError:
                if not work.has_labels():
                    work.clear()
                raise
            work.clear()

    def _is_complete(self, begun: Provenance | None) -> bool:
        """Raises an error if going on would destroy something else."""
        try:
            finished = self._finished()
        except DatasetError as error:
            raise DatasetError(f"{error}; {_REPLACE}") from None
        other = finished or (begun if self._work.has_labels() else None)
        if other and (changes := differences(other, self._provenance)):
            verb = "made" if finished else "begun"
            raise DatasetError(f"{self._path} was {verb} with {'; '.join(changes[:3])}; {_REPLACE}")
        if finished and (fault := self._first_fault()):
            raise DatasetError(f"{fault}; {_REPLACE}")
        return finished is not None

    @abstractmethod
    def _finished(self) -> Provenance | None:
        """The provenance of the output that is there, if one is."""

    @abstractmethod
    def _first_fault(self) -> str | None: ...

    @abstractmethod
    def _publish(self, tables: Iterable[pa.Table]) -> None: ...


class FileOutput(Output):
    def __init__(self, path: Path, provenance: Provenance) -> None:
        if path.is_dir():
            raise DatasetError(f"{path} is a folder, but a name that ends in .parquet is one file")
        super().__init__(path, provenance, path.with_name(f".{path.name}{WORK_FOLDER}"))

    def _finished(self) -> Provenance | None:
        if not self._path.exists():
            return None
        if provenance := file_provenance(self._path):
            return provenance
        raise DatasetError(f"{self._path} exists, and cnsolve did not write it")

    def _first_fault(self) -> str | None:
        try:
            for _ in read_tables(self._path):  # Reading checks each page's checksum.
                pass
        except DatasetError as error:
            return str(error)
        return None

    def _publish(self, tables: Iterable[pa.Table]) -> None:
        with written_whole(self._path, self._work.folder) as temporary:
            write_tables(temporary, tables, self._provenance)


class FolderOutput(Output):
    def __init__(self, path: Path, provenance: Provenance, shard_rows: int) -> None:
        if path.exists() and not path.is_dir():
            raise DatasetError(f"{path} is a file; for one file, end the name in .parquet")
        super().__init__(path, provenance, path / WORK_FOLDER)
        self._shard_rows = shard_rows

    def build(self, make: Callable[[Workspace], Iterable[pa.Table]], overwrite: bool) -> None:
        is_new = not self._path.exists()
        is_ours = any((self._path / name).exists() for name in (MANIFEST_NAME, WORK_FOLDER))
        if not is_new and not is_ours and any(self._path.glob("[!.]*")):
            raise DatasetError(f"{self._path} holds other files; name a new or empty folder")
        try:
            super().build(make, overwrite)
        finally:
            if is_new:
                with suppress(OSError):
                    self._path.rmdir()

    def _finished(self) -> Provenance | None:
        manifest = Manifest.read(self._path)
        return manifest.provenance if manifest else None

    def _first_fault(self) -> str | None:
        manifest = Manifest.read(self._path)
        return next(manifest.faults(self._path), None) if manifest else None

    def _publish(self, tables: Iterable[pa.Table]) -> None:
        """Shards move in only once all are written, since other readers ignore the manifest."""
        written = self._write_shards(tables)
        shards = [Shard(name, each.rows, checksum(each.path)) for name, each in written.items()]
        self._remove_old_output()
        for name, writer in written.items():
            (self._path / name).parent.mkdir(exist_ok=True)
            with written_whole(self._path / name, self._work.folder) as temporary:
                writer.path.replace(temporary)
        with written_whole(self._path / MANIFEST_NAME, self._work.folder) as temporary:
            temporary.write_text(Manifest(self._provenance, shards).to_json(), encoding="utf-8")

    def _write_shards(self, tables: Iterable[pa.Table]) -> dict[str, Writer]:
        writers: dict[str, list[Writer]] = {"": [], **{f"{name}/": [] for name in SPLIT_NAMES}}
        with ExitStack() as stack:
            for folder, rows in (part for table in tables for part in _by_folder(table)):
                shards = writers[folder]
                while len(rows):
                    if not shards or shards[-1].rows == self._shard_rows:
                        shards.append(Writer(self._work.scratch_path(), self._provenance))
                        stack.callback(shards[-1].abandon)
                    room = self._shard_rows - shards[-1].rows
                    shards[-1].write(rows.slice(0, room))
                    rows = rows.slice(min(room, len(rows)))
                    if shards[-1].rows == self._shard_rows:
                        shards[-1].finish()
            for shards in writers.values():
                if shards and shards[-1].rows < self._shard_rows:
                    shards[-1].finish()
        return {
            f"{folder}part-{number:0{max(5, len(str(len(shards))))}}.parquet": writer
            for folder, shards in writers.items()
            for number, writer in enumerate(shards)
        }

    def _remove_old_output(self) -> None:
        (self._path / MANIFEST_NAME).unlink(missing_ok=True)
        for folder in (*(self._path / name for name in SPLIT_NAMES), self._path):
            for shard in folder.glob("part-[0-9]*.parquet"):
                shard.unlink()
            with suppress(OSError):
                folder.rmdir()


def _by_folder(table: pa.Table) -> list[tuple[str, pa.Table]]:
    if "split" not in table.column_names:
        return [("", table)]
    return [(f"{name}/", table.filter(pc.equal(table["split"], name))) for name in SPLIT_NAMES]
