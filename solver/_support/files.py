"""Writing files with care: whole or not at all, by one process at a time, and never an input."""

import errno
import glob
import hashlib
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cnsolve._support.errors import CnsolveError, OptionError

_TAG_DIGITS = 12
_WITHOUT_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_LEASE_SECONDS = 30


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yields a temporary path to write, which takes the name `path` only if the block succeeds."""
    temporary = path.parent / _temporary_name(path.name, new_tag())
    try:
        with failures_named(path, temporary):
            yield temporary
            move_into_place(temporary, path)
    finally:
        with suppress(OSError):
            temporary.unlink()


def move_into_place(written: Path, path: Path) -> None:
    """Renames a file once it is on the disk, so that not even a power cut leaves half of it."""
    with written.open("r+b") as file:
        os.fsync(file.fileno())
    written.replace(path)


def remove_leftovers(path: Path) -> None:
    """Removes the temporary files of processes that were killed while they wrote `path`."""
    for leftover in path.parent.glob(_temporary_name(glob.escape(path.name), ANY_TAG)):
        with suppress(OSError):
            leftover.unlink()


def new_tag() -> str:
    """What makes a temporary file's name unique, and shows that it is cnsolve's."""
    return uuid.uuid4().hex[:_TAG_DIGITS]


ANY_TAG = "[0-9a-f]" * _TAG_DIGITS
"""A glob, and also a regular expression."""


def _temporary_name(name: str, tag: str) -> str:
    return f".{name}.{tag}.tmp"


@contextmanager
def failures_named(path: Path, stand_in: Path | None = None) -> Iterator[None]:
    """Puts `path` in an error that names its stand-in, or that names no file, as on a full disk."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename in (None, str(stand_in)):
            error.filename, error.filename2 = str(path), None
        raise


@contextmanager
def locked(path: Path, error_type: type[CnsolveError], output: Path) -> Iterator[None]:
    """Holds a lock file, and then removes it. The lock ends even after kill -9."""
    from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

    lock: BaseFileLock = FileLock(path, fallback_to_soft=False)
    try:
        try:
            lock.acquire(blocking=False)
        except OSError as error:
            if error.errno not in _WITHOUT_FLOCK:
                raise
            # A live holder renews its lease. One that was killed, on whatever host, does not.
            lock = SoftFileLease(path.with_suffix(".lease"), lease_duration=_LEASE_SECONDS)
            lock.acquire(timeout=2 * _LEASE_SECONDS)
    except Timeout:
        raise error_type(
            f"another run is writing to {output}, and holds {lock.lock_file}"
        ) from None
    try:
        yield
    finally:
        # While it is held, lest this remove the next run's lock. On Windows, releasing removes it.
        with suppress(OSError):
            path.unlink()
        lock.release()


def refuse_to_replace_inputs(outputs: Iterable[Path], inputs: Iterable[object]) -> None:
    """Raises an error if an output is one of the paths among `inputs`, under whatever name."""
    paths = (Path(each) for each in inputs if isinstance(each, str | os.PathLike))
    read = {_identity(path) for path in paths if path.exists()}
    for path in outputs:
        if path.exists() and _identity(path) in read:
            raise OptionError(f"{path} is an input too; write somewhere else")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
