"""Where a dataset goes: starting, resuming or refusing a run, and publishing its files whole."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from cnsolve._support.errors import CnsolveError, DatasetError
from cnsolve._support.files import (
    checksum,
    failures_named,
    move_into_place,
    refuse_to_replace_inputs,
    written_whole,
)
from cnsolve._support.progress import notices
from cnsolve.data._storage.manifest import MANIFEST_NAME, Manifest, Shard
from cnsolve.data._storage.parquet import Writer, check_file, write_tables
from cnsolve.data._storage.provenance import Provenance, differences, file_provenance
from cnsolve.data._storage.shards import shard_files
from cnsolve.data._storage.splits import SPLIT_NAMES
from cnsolve.data._storage.workspace import WORK_FOLDER, Workspace

Make = Callable[[Workspace], Iterable[pa.Table]]

_REPLACE = "use `overwrite=True` to replace it"


def names_one_file(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


class Output(ABC):
    def __init__(self, path: Path, provenance: Provenance, work_folder: Path) -> None:
        self._path = path
        self._provenance = provenance
        self._work = Workspace(work_folder)

    def build(self, make: Make, overwrite: bool, inputs: Sequence[object] = ()) -> None:
        """Publishes the rows that `make` returns, unless they are there already.

        An earlier output stays as it is until the new one is ready. No path among `inputs` is
        ever replaced.
        """
        try:
            with failures_named(self._path), self._work.held(self._path):
                self._build(make, overwrite, inputs)
        finally:
            self._work.remove_if_empty()

    def _build(self, make: Make, overwrite: bool, inputs: Sequence[object]) -> None:
        work, begun = self._work, self._work.records()
        resumes = any(not differences(each, self._provenance) for each in begun)
        try:
            is_complete = not overwrite and self._is_complete(begun)
        except DatasetError:
            if not resumes:  # Otherwise, the run that began this work was allowed to replace it.
                raise
            is_complete = False
        if is_complete:
            notices.info("%s is already complete", self._path)
            if resumes:
                work.clear()
            return

        refuse_to_replace_inputs(self._claim(overwrite, begun), inputs)
        if not resumes:
            work.begin(self._provenance)
        else:
            work.resume(self._provenance)
            if work.has_labels():
                notices.info("resuming %s", self._path)
        try:
            self._publish(make(work), overwrite)
        except CnsolveError:
            if not work.has_labels():
                work.clear()
            raise
        work.clear()

    def _is_complete(self, begun: list[Provenance]) -> bool:
        """Raises an error if going on would destroy something else."""
        finished = self._finished_or_refusal()
        other = finished or (begun[0] if begun and self._work.has_labels() else None)
        if other and (changes := differences(other, self._provenance, finished=bool(finished))):
            verb = "made" if finished else "begun"
            raise DatasetError(f"{self._path} was {verb} with {'; '.join(changes[:3])}; {_REPLACE}")
        if finished and (fault := self._first_fault()):
            raise DatasetError(f"{fault}; {_REPLACE}")
        return finished is not None

    def _finished_or_refusal(self) -> Provenance | None:
        try:
            return self._finished()
        except DatasetError as error:
            raise DatasetError(f"{error}; {_REPLACE}") from None

    @abstractmethod
    def _finished(self) -> Provenance | None:
        """The provenance of the output that is there, if one is."""

    @abstractmethod
    def _first_fault(self) -> str | None: ...

    @abstractmethod
    def _claim(self, overwrite: bool, begun: list[Provenance]) -> list[Path]:
        """The files that publishing will replace. It raises an error if one is someone else's."""

    @abstractmethod
    def _publish(self, tables: Iterable[pa.Table], overwrite: bool) -> None: ...


class FileOutput(Output):
    def __init__(self, path: Path, provenance: Provenance) -> None:
        if path.is_dir():
            raise DatasetError(f"{path} is a folder, but a name that ends in .parquet is one file")
        super().__init__(path, provenance, path.with_name(f".{path.name}{WORK_FOLDER}"))
        self._claimed: Provenance | None = None

    def _finished(self) -> Provenance | None:
        if not self._path.exists():
            return None
        if provenance := file_provenance(self._path):
            return provenance
        raise DatasetError(f"{self._path} exists, and cnsolve did not write it")

    def _first_fault(self) -> str | None:
        try:
            check_file(self._path)
        except DatasetError as error:
            return str(error)
        return None

    def _claim(self, overwrite: bool, begun: list[Provenance]) -> list[Path]:
        self._claimed = None if overwrite else self._finished_or_refusal()
        return [self._path]

    def _publish(self, tables: Iterable[pa.Table], overwrite: bool) -> None:
        with written_whole(self._path, self._work.folder) as temporary:
            write_tables(temporary, tables, self._provenance)
            if not overwrite and self._finished_or_refusal() not in (None, self._claimed):
                raise DatasetError(f"{self._path} appeared during this run; {_REPLACE}")


class FolderOutput(Output):
    def __init__(self, path: Path, provenance: Provenance, shard_rows: int) -> None:
        if path.exists() and not path.is_dir():
            raise DatasetError(f"{path} is a file; for one file, end the name in .parquet")
        super().__init__(path, provenance, path / WORK_FOLDER)
        self._shard_rows = shard_rows
        self._claimed: list[Path] = []

    def build(self, make: Make, overwrite: bool, inputs: Sequence[object] = ()) -> None:
        is_new = not self._path.exists()
        is_ours = (self._path / MANIFEST_NAME).exists() or self._work.is_in_use()
        if not is_ours and any(self._path.glob("[!.]*")):
            raise DatasetError(f"{self._path} holds other files; name a new or empty folder")
        try:
            super().build(make, overwrite, inputs)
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

    def _claim(self, overwrite: bool, begun: list[Provenance]) -> list[Path]:
        """Ours are the shards in the manifest, and those that an unfinished run has moved in."""
        shards, listed, runs = shard_files(self._path), set(), [self._provenance, *begun]
        try:
            if manifest := Manifest.read(self._path):
                listed = {self._path / shard.path for shard in manifest.shards}
                self._claimed.append(self._path / MANIFEST_NAME)
        except DatasetError:
            # A manifest that cannot be read is ours if it stands among the shards of one run.
            if first := next(filter(None, map(_run_that_wrote, shards)), None):
                runs.append(first)
                self._claimed.append(self._path / MANIFEST_NAME)
        for path in shards:
            if path in listed or _is_from_one_of(runs, path):
                self._claimed.append(path)
        self._refuse_strangers()
        return self._claimed

    def _refuse_strangers(self) -> None:
        claimed = set(self._claimed)
        for path in (*self._path.glob(MANIFEST_NAME), *shard_files(self._path)):
            if path not in claimed:
                raise DatasetError(
                    f"{path} is in the way, and is no part of cnsolve's dataset here; move it"
                )

    def _publish(self, tables: Iterable[pa.Table], overwrite: bool) -> None:
        """Shards move in only once all are written, since other readers ignore the manifest."""
        written = self._write_shards(tables)
        shards = [Shard(name, each.rows, checksum(each.path)) for name, each in written.items()]
        self._refuse_strangers()
        self._remove_old_output()
        for name, writer in written.items():
            (self._path / name).parent.mkdir(exist_ok=True)
            move_into_place(writer.path, self._path / name)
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
        for path in reversed(self._claimed):  # The manifest goes last, as it shows what is ours.
            path.unlink(missing_ok=True)
        for folder in {path.parent for path in self._claimed} - {self._path}:
            with suppress(OSError):
                folder.rmdir()


def _run_that_wrote(shard: Path) -> Provenance | None:
    with suppress(DatasetError, OSError):
        return file_provenance(shard)
    return None


def _is_from_one_of(runs: list[Provenance], shard: Path) -> bool:
    record = _run_that_wrote(shard)
    return record is not None and any(not differences(record, run) for run in runs)


def _by_folder(table: pa.Table) -> list[tuple[str, pa.Table]]:
    if "split" not in table.column_names:
        return [("", table)]
    return [(f"{name}/", table.filter(pc.equal(table["split"], name))) for name in SPLIT_NAMES]
