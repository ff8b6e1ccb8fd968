"""Opening any file of the user's as a table."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from cnsolve._support.errors import DatasetError
from cnsolve.data._dataset import PathLike, dataset_files
from cnsolve.data._reading.delimited import Hints, open_delimited
from cnsolve.data._reading.json_lines import open_json_lines
from cnsolve.data._reading.table import CHUNK_ROWS, Chunk, Table, distinct_names, text_lines
from cnsolve.data._storage.parquet import opened, read_tables

STDIN = "-"
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}


@dataclass(frozen=True)
class Source:
    """One file that can be read again and again, or the Parquet files of a folder."""

    name: str
    files: list[Path]

    @property
    def is_parquet(self) -> bool:
        return self.files[0].suffix.lower() == ".parquet" or self._starts_with(b"PAR1")

    def table(self, hints: Hints) -> Table:
        path = self.files[0]
        if self.is_parquet:
            return self._parquet_table()
        if self._starts_with(b"PK\x03\x04"):
            raise DatasetError(f"{self.name} is a workbook or a zip file; save it as CSV UTF-8")
        first = next(filter(None, map(str.strip, text_lines(path, self.name))), "")
        if first == "[" or first.replace(" ", "").startswith("[{"):
            raise DatasetError(
                f"{self.name} is one JSON array; write a value a line, as JSON Lines"
            )
        if first.startswith("{") or _JSON_SUFFIXES & {each.lower() for each in path.suffixes}:
            return open_json_lines(path, self.name)
        return open_delimited(path, self.name, hints)

    def _starts_with(self, mark: bytes) -> bool:
        with self.files[0].open("rb") as file:
            return file.read(len(mark)) == mark

    def _parquet_table(self) -> Table:
        with opened(self.files[0]) as file:
            original = file.schema_arrow
        names = distinct_names(original.names)
        schema = pa.schema(zip(names, original.types, strict=True))

        def chunks() -> Iterator[Chunk]:
            done = 0
            for path in self.files:
                for rows in read_tables(path, rows=CHUNK_ROWS):
                    if (rows.schema.names, rows.schema.types) != (original.names, original.types):
                        raise DatasetError(f"{path} and {self.files[0]} differ in their columns")
                    places = list(range(done + 1, done + len(rows) + 1))
                    yield Chunk(pa.table(rows.columns, schema=schema), places, {})
                    done += len(rows)

        is_number = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
        numeric = {each.name for each in schema if any(test(each.type) for test in is_number)}
        return Table(self.name, "row", schema, chunks, numeric=numeric)


@contextmanager
def source_at(where: PathLike) -> Iterator[Source]:
    """Stdin and pipes are copied aside first, since every input is read more than once."""
    path, is_stdin = Path(where), str(where) == STDIN
    if not is_stdin and (path.is_file() or path.is_dir() or not path.exists()):
        yield Source(str(path), dataset_files(path))
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder) / "input"
        with copy.open("wb") as target:
            if is_stdin:
                shutil.copyfileobj(sys.stdin.buffer, target)
            else:
                with path.open("rb") as pipe:
                    shutil.copyfileobj(pipe, target)
        yield Source("stdin" if is_stdin else str(path), [copy])
