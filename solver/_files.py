"""Writing files so that no reader ever sees half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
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
    finally:
        temporary.unlink(missing_ok=True)
