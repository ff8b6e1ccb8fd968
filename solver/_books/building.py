"""Building an opening book. Its checkpoint is simply a book of the positions solved so far."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from cnsolve._books.book_file import Book, book_keys, read_book, write_book
from cnsolve._game.geometry import Geometry
from cnsolve._game.lines import boards_after
from cnsolve._game.listing import Level, levels_up_to
from cnsolve._game.rules import Boards
from cnsolve._game.scores import Scores
from cnsolve._support.batch_sizes import BatchSizer
from cnsolve._support.errors import BookError, CnsolveError, OptionError
from cnsolve._support.limits import MAX_BOOK_KEY_BITS, whole_number
from cnsolve._support.progress import Progress, notices, unreported
from cnsolve._support.resources import usable_memory

_CHECKPOINT_SECONDS = 10
_POSITIONS_SAVED_A_SECOND = 200_000
"""Large books are saved less often, so that saving stays a small part of the time."""
_KEYS_A_STEP = 1 << 16


@dataclass(frozen=True)
class BookBuilder:
    geometry: Geometry
    plies: int
    score_boards: Callable[[Boards], Scores]
    threads: int
    """How many boards `score_boards` works on at once."""
    progress: Progress = unreported

    def build(self, path: Path, overwrite: bool) -> Book:
        """Builds the book at `path`, resumes building it, or finds it complete."""
        most_plies = min(self.geometry.cells - 1, (MAX_BOOK_KEY_BITS - self.geometry.width) // 2)
        whole_number("`plies`", self.plies, 0, most_plies)
        levels = levels_up_to(self.geometry, self.plies, usable_memory() // 2)
        if path.is_dir():
            raise OptionError(f"{path} is a folder; name the book's file")
        path.parent.mkdir(parents=True, exist_ok=True)
        checkpoint = path.with_name(f"{path.name}.partial")
        try:
            with FileLock(path.with_name(f".{path.name}.lock"), timeout=0):
                if overwrite or self._scores_in(path) is None:
                    try:
                        known = self._scores_in(checkpoint)
                    except CnsolveError:
                        if not overwrite:
                            raise
                        known = None
                    self._solve_rest(levels, known, checkpoint)
                    checkpoint.replace(path)
        except Timeout:
            raise BookError(f"another run is building {path}") from None
        return read_book(path)

    def _scores_in(self, path: Path) -> Scores | None:
        if not path.exists():
            return None
        try:
            book = read_book(path)
        except BookError as error:
            raise BookError(f"{error} (`overwrite=True` replaces it)") from None
        if (book.geometry, book.plies) != (self.geometry, self.plies):
            raise OptionError(
                f"{path} holds ply {book.plies} of {book.geometry}; "
                "use `overwrite=True` to replace it"
            )
        return np.array(book.records["value"], np.int16)

    def _solve_rest(self, levels: Iterator[Level], known: Scores | None, checkpoint: Path) -> None:
        """Solves in the order of the keys, in which neighbours share much of their search."""
        geometry, lines = self.geometry, deque(levels, maxlen=1)[0].unfinished
        parts = np.array_split(lines, 1 + len(lines) // _KEYS_A_STEP)
        keys = np.concatenate([book_keys(geometry, boards_after(geometry, part)) for part in parts])
        order = np.argsort(keys)
        keys, lines, scores, done = keys[order], lines[order], np.zeros(len(keys), np.int16), 0
        if known is not None:
            scores[: len(known)], done = known, len(known)
            notices.info(f"resuming after {done:,} of {len(keys):,} positions")

        saved_at = time.perf_counter()
        try:
            self.progress(done, len(keys))
            for batch in BatchSizer(self.threads).batches(done, len(keys)):
                scores[batch] = self.score_boards(boards_after(geometry, lines[batch]))
                done = batch.stop
                self.progress(done, len(keys))
                interval = _CHECKPOINT_SECONDS + done / _POSITIONS_SAVED_A_SECOND
                if time.perf_counter() > saved_at + interval:
                    write_book(checkpoint, geometry, self.plies, keys[:done], scores[:done])
                    saved_at = time.perf_counter()
        finally:
            write_book(checkpoint, geometry, self.plies, keys[:done], scores[:done])
