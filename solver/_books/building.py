"""Building an opening book. Its checkpoint is simply a book of the positions solved so far."""

import time
from collections import deque
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from cnsolve._books.book_file import Book, read_book, write_book
from cnsolve._exact.engine import ExactEngine
from cnsolve._game import census
from cnsolve._game.scores import Scores
from cnsolve._support.batch_sizes import Pacer
from cnsolve._support.errors import BookError, CnsolveError, OptionError
from cnsolve._support.limits import whole_number
from cnsolve._support.progress import Progress, notices
from cnsolve._support.resources import usable_memory

_CHECKPOINT_SECONDS = 10
_POSITIONS_SAVED_A_SECOND = 200_000
"""Large books are saved less often, so that saving stays a small part of the time."""


def build_book(
    engine: ExactEngine, plies: int, path: Path, overwrite: bool, progress: Progress | None
) -> Book:
    """Builds the book at `path`, resumes building it, or finds it complete."""
    whole_number("plies", plies, 0, engine.geometry.cells - 1)
    all_keys = census.keys_by_ply(engine.geometry, plies, usable_memory() // 2)
    if path.is_dir():
        raise OptionError(f"{path} is a folder; name the book's file")
    path.parent.mkdir(parents=True, exist_ok=True)
    checkpoint = path.with_name(f"{path.name}.partial")
    try:
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=0):
            if overwrite or not _read_if_present(path, engine, plies):
                try:
                    partial = _read_if_present(checkpoint, engine, plies)
                except CnsolveError:
                    if not overwrite:
                        raise
                    partial = None
                scores = np.array(partial.records["value"] if partial else [], np.int16)
                del partial  # Windows cannot replace a file while it is mapped.
                [keys] = deque(all_keys, maxlen=1)
                _solve_rest(
                    engine, plies, keys[keys & census.WON == 0], scores, checkpoint, progress
                )
                checkpoint.replace(path)
    except Timeout:
        raise BookError(f"another run is building {path}") from None
    return read_book(path)


def _read_if_present(path: Path, engine: ExactEngine, plies: int) -> Book | None:
    if not path.exists():
        return None
    try:
        book = read_book(path)
    except BookError as error:
        raise BookError(f"{error} (--overwrite replaces it)") from None
    if (book.geometry, book.plies) != (engine.geometry, plies):
        raise OptionError(
            f"{path} holds ply {book.plies} of {book.geometry}; use --overwrite to replace it"
        )
    return book


def _solve_rest(
    engine: ExactEngine,
    plies: int,
    keys: census.Keys,
    known: Scores,
    checkpoint: Path,
    progress: Progress | None,
) -> None:
    """Solves the keys after those known. In key order, neighbours share much of their trees."""
    geometry, done = engine.geometry, len(known)
    if done:
        notices.info(f"resuming after {done:,} of {len(keys):,} positions")
    scores = np.concatenate([known, np.zeros(len(keys) - done, np.int16)])
    saved_at = time.perf_counter()
    try:
        if progress:
            progress(done, len(keys))
        for batch in Pacer(engine.threads).batches(done, len(keys)):
            scores[batch] = engine.scores(census.boards_of(geometry, plies, keys[batch]))
            done = batch.stop
            if progress:
                progress(done, len(keys))
            if (
                time.perf_counter()
                > saved_at + _CHECKPOINT_SECONDS + done / _POSITIONS_SAVED_A_SECOND
            ):
                write_book(checkpoint, geometry, plies, keys[:done], scores[:done])
                saved_at = time.perf_counter()
    finally:
        write_book(checkpoint, geometry, plies, keys[:done], scores[:done])
