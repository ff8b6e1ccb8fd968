"""Files that are whole: written so that no reader sees half of one, and checked by checksum."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def written_whole(path: Path, scratch_folder: Path | None = None) -> Iterator[Path]:
    """Yields a temporary path to write, which takes the name `path` only if the block succeeds."""
    temporary = (scratch_folder or path.parent) / f".{path.name}.{uuid.uuid4().hex[:12]}.tmp"
    try:
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        if error.filename in (None, str(temporary)):  # A full disk's error names no file.
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
