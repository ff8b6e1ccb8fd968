"""Reading a dataset: one Parquet file, a folder of shards, or one split's folder."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cnsolve._game.boards import checked_boards, mirrored
from cnsolve._game.geometry import STANDARD, Geometry
from cnsolve._game.random_numbers import numbers, permutation, stream_of
from cnsolve._game.rules import Boards
from cnsolve._support.errors import DatasetError, OptionError, PositionError
from cnsolve._support.files import checksum
from cnsolve._support.limits import whole_number
from cnsolve._support.progress import notices
from cnsolve.data._storage.manifest import MANIFEST_NAME
from cnsolve.data._storage.parquet import group_sizes, opened, read_tables
from cnsolve.data._storage.pieces import Piece, checked_shard, pieces_of
from cnsolve.data._storage.provenance import Provenance, differences, file_provenance, geometry_of
from cnsolve.data._storage.schema import (
    GAME,
    PER_MOVE_COLUMNS,
    PLAYED,
    UNPROVEN,
    VERDICT,
    Columns,
    LabelKind,
    column_types,
    in_our_types,
    label_kind,
    to_numpy,
)
from cnsolve.data._storage.shards import Shards
from cnsolve.data._storage.shards import dataset_files as dataset_files
from cnsolve.data._storage.splits import SPLIT_NAMES

PathLike = str | os.PathLike[str]


class Dataset:
    """A dataset on disk. `geometry` is needed only for files that lost their metadata.

    Each file is compared with its checksum when its rows are first read.
    """

    path: Path
    files: list[Path]
    geometry: Geometry
    labels: LabelKind
    columns: list[str]
    rows: int
    provenance: dict[str, Any] | None
    """The format version, geometry, seed, options and program version, if the files hold them."""

    def __init__(self, path: PathLike, *, geometry: Geometry | None = None) -> None:
        self.path = Path(path)
        self._shards = Shards(self.path)
        self.files = self._shards.files
        self.rows = sum(map(self._shards.rows, self.files))
        self.provenance = file_provenance(self.files[0])
        self._check_against_manifest()
        self.geometry = settled_geometry(self.path, self.provenance, geometry)
        self.columns = _column_names(self.files[0])
        kind = label_kind(self.columns)
        if kind is None or "board" not in self.columns:
            raise DatasetError(f"{self.path} has no boards with labels; cnsolve label adds them")
        self.labels = kind
        for other in self.files[1:]:
            theirs = file_provenance(other)
            same_game = theirs is None or geometry_of(theirs) == self.geometry
            if not same_game or set(_column_names(other)) != set(self.columns):
                raise DatasetError(f"{other} and {self.files[0]} differ in geometry or columns")

    def batches(
        self,
        size: int = 1024,
        *,
        columns: Sequence[str] | None = None,
        split: str | None = None,
        mirror: bool = False,
        shuffle: bool = False,
        seed: int = 0,
        shard: tuple[int, int] | None = None,
    ) -> Iterator[dict[str, NDArray[Any]]]:
        """One pass over the rows as arrays, by default of `board` and all the label columns.

        `mirror` flips half of the rows, with their columns. `shuffle` reorders the files, and the
        rows within a window; give each epoch its own `seed`. Only the last batch may be short.
        `shard=(index, count)` gives one of `count` equal parts of the pass, for a loader's worker.
        """
        size = whole_number("`size`", size, 1)
        ours = column_types(self.labels)
        names = list(columns or (name for name in self.columns if name in ours))
        if mirror and "moves" in names:
            raise OptionError("move strings are not mirrored; leave out moves, or mirror")
        pieces, stream = list(map(Piece, self.files)), str(seed)
        if shard is not None:
            index, count = checked_shard(shard)
            pieces, stream = pieces_of(self._group_sizes(split), index, count), f"{seed}/{index}"
        if shuffle:
            pieces = [pieces[each] for each in permutation(stream_of(stream, "files"), len(pieces))]
        return _rebatched(self._arrays(names, split, pieces, mirror, shuffle, stream), size)

    def __len__(self) -> int:
        return self.rows

    def __repr__(self) -> str:
        return f"<Dataset {self.path}: {self.rows:,} rows of {self.geometry}, {self.labels} labels>"

    def _check_against_manifest(self) -> None:
        """The first file speaks for them all, even if its own rows are never read."""
        first, manifest = self.files[0], self._shards.manifest
        if manifest is None or not self._shards.is_listed(first):
            return
        if self.provenance is None or differences(manifest.provenance, self.provenance):
            self._shards.check(first)
            raise DatasetError(f"{MANIFEST_NAME} is damaged: it does not describe {first}")

    def _arrays(
        self,
        names: list[str],
        split: str | None,
        pieces: list[Piece],
        mirror: bool,
        shuffle: bool,
        seed: str,
    ) -> Iterator[Columns]:
        per_move = column_types(self.labels).keys() & PER_MOVE_COLUMNS
        has_played = PLAYED in names and PLAYED in self._our_columns
        for number, table in enumerate(self._tables(names, split, pieces)):
            if shuffle:
                table = table.take(permutation(stream_of(seed, "rows", number), len(table)))
            arrays = {name: to_numpy(table[name]) for name in names}
            if has_played:
                arrays[PLAYED] = to_numpy(pc.fill_null(table[PLAYED], UNPROVEN))
            if mirror:
                flip = numbers(stream_of(seed, "mirror", number), 0, len(table)) & 1 == 1
                for name, array in arrays.items():
                    if name == "board":
                        array[flip] = mirrored(self.geometry, array[flip])
                    elif name in per_move:
                        array[flip] = array[flip, ::-1]
                    elif name == PLAYED and has_played:
                        np.subtract(
                            self.geometry.width - 1, array, array, where=flip & (array >= 0)
                        )
            yield arrays

    def _tables(
        self, names: Sequence[str], split: str | None = None, pieces: list[Piece] | None = None
    ) -> Iterator[pa.Table]:
        if split not in (None, *SPLIT_NAMES):
            raise OptionError(f"the splits are {', '.join(SPLIT_NAMES)}, not {split!r}")
        wanted = list(dict.fromkeys([*names, "split"] if split else names))
        for name in wanted:
            if name not in self.columns:
                raise DatasetError(f"{self.path} has no column {name}")
        other_splits = {self.path / name for name in SPLIT_NAMES if split and name != split}
        for piece in map(Piece, self.files) if pieces is None else pieces:
            if piece.file.parent in other_splits:
                continue
            self._shards.check(piece.file)
            tables = read_tables(piece.file, wanted, groups=piece.groups)
            if split:
                tables = (each.filter(pc.equal(each["split"], split)) for each in tables)
            for table in piece.cut(tables):
                try:
                    yield in_our_types(self.geometry, self.labels, table)
                except DatasetError as error:
                    raise DatasetError(f"{piece.file}: {error}") from None

    def _group_sizes(self, split: str | None) -> dict[Path, list[int]]:
        """For each file, how many rows of the split each of its row groups holds."""
        sizes = {file: group_sizes(file) for file in self.files}
        for file, groups in sizes.items():
            if split and not (file.parent.name == split and self._shards.is_listed(file)):
                for group in range(len(groups)):
                    groups[group] = sum(map(len, self._tables([], split, [Piece(file, [group])])))
        return sizes

    @property
    def _options(self) -> dict[str, Any]:
        options: dict[str, Any] = (self.provenance or {}).get("options", {})
        return options

    @property
    def _numbers_games(self) -> bool:
        """Whether the column `game` is ours, and not the user's."""
        return GAME in self.columns and any(map(self._options.get, ("split_by", "every_ply")))

    @property
    def _our_columns(self) -> list[str]:
        """The others came from the user's input."""
        ours = {"moves", *column_types(self.labels), *[GAME] * self._numbers_games}
        ours |= {"split"} if self._options.get("split") else set()
        ours |= {PLAYED, VERDICT} if self._options.get("every_ply") else set()
        return [name for name in self.columns if name in ours]

    def _boards(self) -> Iterator[Boards]:
        return map(self._valid_boards, self._tables(["board"]))

    def _valid_boards(self, table: pa.Table) -> Boards:
        try:
            return checked_boards(self.geometry, to_numpy(table["board"]))
        except PositionError:
            raise DatasetError(
                f"{self.path} holds a board that breaks the rules of {self.geometry}; "
                "cnsolve verify names it"
            ) from None

    def _fingerprint(self) -> str:
        return fingerprint(self.files)


def as_dataset(dataset: Dataset | PathLike) -> Dataset:
    return dataset if isinstance(dataset, Dataset) else Dataset(dataset)


def fingerprint(files: Sequence[Path]) -> str:
    """The SHA-256 of one file, or of the checksums of several."""
    checksums = [checksum(file) for file in files]
    return (
        checksums[0] if len(files) == 1 else hashlib.sha256("".join(checksums).encode()).hexdigest()
    )


def settled_geometry(path: Path, provenance: Provenance | None, given: Geometry | None) -> Geometry:
    if provenance is None:
        if given is None:
            notices.info("%s names no geometry; assuming %s", path, STANDARD)
        return given or STANDARD
    named = geometry_of(provenance)
    if given not in (None, named):
        raise DatasetError(f"{path} is for {named}, not {given}")
    return named


def _column_names(path: Path) -> list[str]:
    with opened(path) as file:
        return list(file.schema_arrow.names)


def _rebatched(chunks: Iterator[Columns], size: int) -> Iterator[Columns]:
    waiting: list[Columns] = []
    rows = 0
    for chunk in chunks:
        waiting.append(chunk)
        rows += len(next(iter(chunk.values())))
        if rows >= size:
            joined, ready = _joined(waiting), rows - rows % size
            for start in range(0, ready, size):
                yield {name: array[start : start + size] for name, array in joined.items()}
            waiting, rows = [{name: array[ready:] for name, array in joined.items()}], rows - ready
    if rows:
        yield _joined(waiting)


def _joined(chunks: list[Columns]) -> Columns:
    return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}
