"""Opening any file of the user's as a table."""

import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from cnsolve._support.errors import DatasetError
from cnsolve._support.limits import MAX_LINE_CHARACTERS
from cnsolve.data._dataset import PathLike, dataset_files
from cnsolve.data._reading.arrays import open_npy, open_npz
from cnsolve.data._reading.delimited import open_delimited
from cnsolve.data._reading.json_files import open_json
from cnsolve.data._reading.parquet_files import open_parquet
from cnsolve.data._reading.table import Chunk, Hints, Table, opened_text

STDIN = "-"
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_ARRAY_OF_ROWS = re.compile(r"""\[\s*([{["]|$)""")


class Source:
    """One file that can be read again and again, or the Parquet files of a folder."""

    def __init__(self, name: str, files: list[Path], scratch: Callable[[], Path]) -> None:
        self.name, self.files, self._scratch = name, files, scratch
        self._first_seen = self._versions()

    @property
    def is_parquet(self) -> bool:
        return self.files[0].suffix.lower() == ".parquet" or self._starts_with(b"PAR1")

    @property
    def is_npy(self) -> bool:
        return self.files[0].suffix.lower() == ".npy" or self._starts_with(b"\x93NUMPY")

    def table(self, hints: Hints) -> Table:
        table = self._opened(hints)

        def chunks() -> Iterator[Chunk]:
            """Text that is cut short simply ends, so only the file's size and date can tell."""
            yield from table.chunks()
            if self._versions() != self._first_seen:
                raise DatasetError(f"{self.name} changed while it was being read; run this again")

        return replace(table, chunks=chunks)

    def _opened(self, hints: Hints) -> Table:
        path, name = self.files[0], self.name
        if self.is_parquet:
            return open_parquet(self.files, name, self._scratch)
        if self.is_npy:
            return open_npy(path, name)
        if self._starts_with(b"PK\x03\x04"):
            return open_npz(path, name, self._scratch())
        with opened_text(path, name) as file:
            first, _, rest = file.read(2 * MAX_LINE_CHARACTERS).strip().partition("\n")
        suffixes = {each.lower() for each in path.suffixes}
        opens_array = _ARRAY_OF_ROWS.match(first) or (first[:1] == "[" and ".json" in suffixes)
        is_whole_row = first.count("[") == first.count("]") and (rest or hints.is_value(first))
        is_array = bool(opens_array and not is_whole_row)
        if is_array or first.startswith("{") or suffixes & _JSON_SUFFIXES:
            return open_json(path, name, is_array, self._scratch())
        return open_delimited(path, name, hints)

    def _starts_with(self, mark: bytes) -> bool:
        with self.files[0].open("rb") as file:
            return file.read(len(mark)) == mark

    def _versions(self) -> list[tuple[int, int]]:
        return [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, self.files)]


@contextmanager
def source_at(where: PathLike) -> Iterator[Source]:
    """Stdin and pipes are copied aside first, since every input is read more than once."""
    path, is_stdin = Path(where), str(where) == STDIN
    with ExitStack() as stack:

        def scratch() -> Path:
            return Path(stack.enter_context(TemporaryDirectory()))

        if not is_stdin and (path.is_file() or path.is_dir() or not path.exists()):
            yield Source(str(path), dataset_files(path), scratch)
            return
        copy = scratch() / "input"
        with copy.open("wb") as target:
            if is_stdin:
                shutil.copyfileobj(sys.stdin.buffer, target)
            else:
                with path.open("rb") as pipe:
                    shutil.copyfileobj(pipe, target)
        yield Source("stdin" if is_stdin else str(path), [copy], scratch)
