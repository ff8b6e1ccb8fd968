"""The two outputs that hold a dataset: one Parquet file, and a folder of shards."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from cnsolve._support.errors import DatasetError, OptionError
from cnsolve._support.progress import notices
from cnsolve.data._storage.dataset_files import dataset_files, shard_files
from cnsolve.data._storage.manifest import MANIFEST_NAME, Manifest
from cnsolve.data._storage.output import Output, Written
from cnsolve.data._storage.parquet import read_tables, write_tables
from cnsolve.data._storage.provenance import Provenance, differences, file_provenance
from cnsolve.data._storage.seal import check_seal
from cnsolve.data._storage.shard_writer import write_shards
from cnsolve.data._storage.work import WORK_FOLDER, Work, is_in_use

_CARD = "README.md"
"""A dataset's card, which may be in the folder before the dataset is."""
_OTHER_FORMATS = {
    *(".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".npy", ".npz", ".pq", ".arrow"),
    *(".feather", ".h5", ".hdf5", ".pkl", ".pt", ".xlsx", ".db", ".sqlite", ".gz", ".zip"),
}


def names_one_file(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


class FileOutput(Output):
    def __init__(self, path: Path, overwrite: bool, inputs: Sequence[object]) -> None:
        if path.is_dir():
            raise DatasetError(f"{path} is a folder, but a name that ends in .parquet is one file")
        super().__init__(path, overwrite, inputs)

    def write(self, tables: Iterable[pa.Table], work: Work) -> Written:
        scratch = work.scratch_path()
        write_tables(scratch, tables, work.record, work.threads)
        return {self.path: scratch}

    def _record(self) -> Provenance | None:
        if not self.path.exists():
            return None
        if provenance := file_provenance(self.path):
            return provenance
        raise DatasetError(f"{self.path} exists, and cnsolve did not write it")

    def _check(self) -> None:
        if not check_seal(self.path):
            for _ in read_tables(self.path):  # This checks each page.
                pass


class FolderOutput(Output):
    def __init__(self, path: Path, overwrite: bool, inputs: Sequence[object]) -> None:
        super().__init__(path, overwrite, inputs)
        if not path.is_dir() and (path.suffix.lower() in _OTHER_FORMATS or str(path) == "-"):
            raise OptionError(
                f"cnsolve writes Parquet, so it cannot write {path}; "
                "end the name in .parquet for one file, or name a folder for shards"
            )
        if path.exists() and not path.is_dir():
            raise DatasetError(f"{path} is a file; for one file, end the name in .parquet")
        is_ours = (path / MANIFEST_NAME).exists() or is_in_use(self.work_folder)
        if not is_ours and set(path.glob("[!.]*")) - {path / _CARD}:
            raise DatasetError(f"{path} holds other files; name a new or empty folder")

    @property
    def work_folder(self) -> Path:
        return self.path / WORK_FOLDER

    def write(self, tables: Iterable[pa.Table], work: Work) -> Written:
        """The manifest goes in last, since it shows that the folder is whole."""
        shards, manifest = write_shards(tables, work), work.scratch_path()
        manifest.write_text(Manifest(work.record, list(shards)).to_json(), encoding="utf-8")
        written = {self.path / shard.path: scratch for shard, scratch in shards.items()}
        return written | {self.path / MANIFEST_NAME: manifest}

    def publish(self, written: Written) -> None:
        manifest, card = self.path / MANIFEST_NAME, self.path / _CARD
        changes = manifest.exists() and manifest.read_bytes() != written[manifest].read_bytes()
        super().publish(written)
        if changes and card.exists():
            notices.warning(
                "%s describes the dataset that this one replaced, so its counts and splits are "
                "stale; cnsolve inspect prints a new card",
                card,
            )

    def _record(self) -> Provenance | None:
        manifest = Manifest.read(self.path)
        return manifest.provenance if manifest else None

    def _check(self) -> None:
        dataset_files(self.path)

    def _files(self) -> list[Path]:
        """Ours are the shards in the manifest, and those that an unfinished run has moved in."""
        shards, listed, runs = shard_files(self.path), {self.path / MANIFEST_NAME}, self._runs
        try:
            if manifest := Manifest.read(self.path):
                listed |= {self.path / shard.path for shard in manifest.shards}
        except DatasetError:
            # A manifest that cannot be read is ours if it stands among the shards of one run.
            first = next(filter(None, map(_run_that_wrote, shards)), None)
            listed, runs = (listed, [*runs, first]) if first else (set(), runs)
        files = [*shards, *self.path.glob(MANIFEST_NAME)]  # It goes last: it shows what is ours.
        for path in files:
            if path not in listed and not _is_from_one_of(runs, path):
                raise DatasetError(
                    f"{path} is in the way, and is no part of cnsolve's dataset here; move it"
                )
        return files


def _run_that_wrote(shard: Path) -> Provenance | None:
    with suppress(DatasetError, OSError):
        return file_provenance(shard)
    return None


def _is_from_one_of(runs: list[Provenance], shard: Path) -> bool:
    record = _run_that_wrote(shard)
    return record is not None and any(not differences(record, run) for run in runs)
