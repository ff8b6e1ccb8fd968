"""Where a dataset goes: starting, resuming or refusing a run, and publishing its files whole."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from cnsolve._support.errors import CnsolveError, DatasetError
from cnsolve._support.files import (
    failures_named,
    move_into_place,
    refuse_to_replace_inputs,
    written_whole,
)
from cnsolve._support.progress import notices
from cnsolve.data._storage.manifest import MANIFEST_NAME, Manifest
from cnsolve.data._storage.parquet import check_file, write_tables
from cnsolve.data._storage.provenance import Provenance, differences, file_provenance
from cnsolve.data._storage.sharding import write_shards
from cnsolve.data._storage.shards import shard_files
from cnsolve.data._storage.workspace import WORK_FOLDER, Workspace

Make = Callable[[Workspace], Iterable[pa.Table]]

_CARD = "README.md"
"""A dataset's card, which may be in the folder before the dataset is."""
_REPLACE = "use `overwrite=True` to replace it"


def names_one_file(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


class Output(ABC):
    def __init__(self, path: Path, provenance: Provenance, work: Workspace) -> None:
        self._path = path
        self._provenance = provenance
        self._work = work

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
            if work.has_rows():
                notices.info("resuming %s", self._path)
        try:
            self._publish(make(work), overwrite)
        except CnsolveError:
            if not resumes and not work.has_labels():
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
    def __init__(self, path: Path, provenance: Provenance, threads: int) -> None:
        if path.is_dir():
            raise DatasetError(f"{path} is a folder, but a name that ends in .parquet is one file")
        work = Workspace(path.with_name(f".{path.name}{WORK_FOLDER}"), threads)
        super().__init__(path, provenance, work)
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
            write_tables(temporary, tables, self._provenance, self._work.threads)
            if not overwrite and self._finished_or_refusal() not in (None, self._claimed):
                raise DatasetError(f"{self._path} appeared during this run; {_REPLACE}")


class FolderOutput(Output):
    def __init__(self, path: Path, provenance: Provenance, threads: int, shard_rows: int) -> None:
        if path.exists() and not path.is_dir():
            raise DatasetError(f"{path} is a file; for one file, end the name in .parquet")
        super().__init__(path, provenance, Workspace(path / WORK_FOLDER, threads))
        self._shard_rows = shard_rows
        self._claimed: list[Path] = []

    def build(self, make: Make, overwrite: bool, inputs: Sequence[object] = ()) -> None:
        is_new = not self._path.exists()
        is_ours = (self._path / MANIFEST_NAME).exists() or self._work.is_in_use()
        if not is_ours and set(self._path.glob("[!.]*")) - {self._path / _CARD}:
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
        written = write_shards(tables, self._shard_rows, self._provenance, self._work)
        self._refuse_strangers()
        self._remove_old_output()
        for shard, path in written.items():
            (self._path / shard.path).parent.mkdir(exist_ok=True)
            move_into_place(path, self._path / shard.path)
        manifest = Manifest(self._provenance, list(written))
        with written_whole(self._path / MANIFEST_NAME, self._work.folder) as temporary:
            temporary.write_text(manifest.to_json(), encoding="utf-8")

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
