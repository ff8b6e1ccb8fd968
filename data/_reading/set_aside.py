"""The file of bad rows beside `label`'s output, which is ours to replace only while it is unedited.

People mend these rows in place and label the file again, so each line carries a checksum.
"""

import json
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from cnsolve._support.files import written_whole
from cnsolve._support.progress import notices
from cnsolve.data._reading.table import Chunk, python_values

_CHECKSUM = "checksum"
_ENTRY_KEYS = {"reason", "values"}


@dataclass(frozen=True)
class BadRowsFile:
    output: Path
    inputs: list[Path]

    @contextmanager
    def replaced(self) -> Iterator[Callable[[str, Chunk, int, str], None]]:
        """Yields a function that adds a row. If the block succeeds, earlier runs' files go."""
        path, added = self._free_path(), 0
        file: TextIO | None = None

        def add(unit: str, chunk: Chunk, row: int, reason: str) -> None:
            nonlocal file, added
            if file is None:
                temporary = stack.enter_context(written_whole(path))
                file = stack.enter_context(temporary.open("w", encoding="ascii"))
            columns = zip(chunk.rows.column_names, chunk.rows.slice(row, 1).columns, strict=True)
            values = {name: python_values(column)[0] for name, column in columns}
            entry = {unit: chunk.places[row], "reason": reason, "values": values}
            file.write(_signed(json.dumps(entry, default=str)))
            added += 1

        with ExitStack() as stack:
            yield add
        if added:
            notices.warning("bad rows set aside in %s: %d", path, added)
        name = re.compile(rf"{re.escape(self.output.stem)}\.invalid(-[0-9]+)?\.jsonl")
        for earlier in self.output.parent.iterdir():
            is_new = added and earlier == path
            if name.fullmatch(earlier.name) and not is_new and self._is_ours(earlier):
                earlier.unlink()

    def _free_path(self) -> Path:
        """`OUT.invalid.jsonl`; or, if that is someone else's, `OUT.invalid-2.jsonl` and so on."""
        numbers = (f"-{number}" if number > 1 else "" for number in count(1))
        paths = (self.output.with_suffix(f".invalid{number}.jsonl") for number in numbers)
        return next(path for path in paths if not os.path.lexists(path) or self._is_ours(path))

    def _is_ours(self, path: Path) -> bool:
        if path.is_symlink() or not path.is_file() or any(map(path.samefile, self.inputs)):
            return False
        ending = len(_signed("}"))
        with path.open(encoding="ascii", errors="replace") as file:
            are_signed = (line == _signed(line[:-ending] + "}") for line in file)
            return next(are_signed, False) and all(are_signed)


def original_row(record: dict[str, Any]) -> dict[str, Any]:
    """The row that a line of such a file holds. Any other record is a row already."""
    row = record.get("values")
    is_entry = isinstance(row, dict) and record.keys() - {"line", "row", _CHECKSUM} == _ENTRY_KEYS
    return row if is_entry else record  # type: ignore[return-value]


def _signed(entry: str) -> str:
    return f'{entry[:-1]}, "{_CHECKSUM}": "{zlib.crc32(entry.encode()):08x}"}}\n'
