"""Finding the files of a dataset, and checking each one before it is read."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from cnsolve._support.errors import DatasetError
from cnsolve._support.files import checksum
from cnsolve.data._storage.manifest import Manifest, Shard, parquet_files
from cnsolve.data._storage.seal import check_seal
from cnsolve.data._storage.splits import SPLIT_NAMES
from cnsolve.data._storage.work import WORK_FOLDER, is_in_use

SHARD_NAME = re.compile(r"part-([0-9]{5,})\.parquet")


class DatasetFiles:
    """One file, the shards of a folder, or those of one split's folder."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise DatasetError(f"{path} does not exist")
        self.path, self.manifest = path, Manifest.read(path)
        if self.manifest:
            self.listed = {path / shard.path: shard for shard in self.manifest.shards}
            self.files = list(self.listed)
        else:
            present = parquet_files(path) if path.is_dir() else [path]
            self.manifest, self.listed = _listed_above(path, present)
            self.files = sorted(dict.fromkeys([*present, *self.listed]), key=written_order)
        if not self.files:
            raise DatasetError(f"{path} holds no Parquet files")
        for file in self.files:
            if not file.exists():
                raise DatasetError(f"{file} is missing")
        self._checked: set[tuple[object, ...]] = set()

    def check(self, file: Path) -> None:
        """Compares a file with its checksum, unless it has not changed since the last time."""
        status = file.stat()
        version = file, status.st_ino, status.st_size, status.st_mtime_ns
        if version not in self._checked:
            (self.listed[file].check if file in self.listed else check_seal)(file)
            self._checked.add(version)


def dataset_files(path: Path) -> list[Path]:
    """The files at a path, each one checked. It is for callers that go on to read them all."""
    shards = DatasetFiles(path)
    for file in shards.files:
        shards.check(file)
    return shards.files


def shard_name(number: int) -> str:
    return f"part-{number:05}.parquet"


def shard_files(folder: Path) -> list[Path]:
    """The files that have the name and the place of one of this folder's shards."""
    places = (folder, *(folder / name for name in SPLIT_NAMES))
    found = (path for place in places for path in place.glob("part-*.parquet"))
    return sorted((path for path in found if SHARD_NAME.fullmatch(path.name)), key=written_order)


def written_order(file: Path) -> tuple[int, Path, int]:
    """That of a manifest, which the rows keep even if it is lost: by split, and then by number.

    Other tools' files go by their names, as pyarrow reads them.
    """
    if not (shard := SHARD_NAME.fullmatch(file.name)):
        return 0, file, 0
    split = SPLIT_NAMES.index(file.parent.name) if file.parent.name in SPLIT_NAMES else 0
    return split, file.with_name(shard_name(0)), int(shard[1])


def _listed_above(path: Path, present: list[Path]) -> tuple[Manifest | None, dict[Path, Shard]]:
    """Where `path` is one shard or one split of a dataset, what its manifest says of them."""
    part = path.resolve()
    folder = part if path.is_dir() else part.parent
    roots = [folder, folder.parent] if folder.name in SPLIT_NAMES else [folder]
    for root in roots if any(SHARD_NAME.fullmatch(file.name) for file in present) else ():
        if manifest := Manifest.read(root):
            return manifest, {
                path / (root / shard.path).relative_to(part): shard
                for shard in manifest.shards
                if (root / shard.path).is_relative_to(part)
            }
    if path.is_dir() and any(is_in_use(root / WORK_FOLDER) for root in roots):
        raise DatasetError(f"{path} is unfinished; run its command again to resume it")
    return None, {}


def fingerprint(files: Sequence[Path]) -> str:
    """The SHA-256 of one file, or of the checksums of several."""
    checksums = [checksum(file) for file in files]
    joined = hashlib.sha256("".join(checksums).encode()).hexdigest()
    return checksums[0] if len(files) == 1 else joined
