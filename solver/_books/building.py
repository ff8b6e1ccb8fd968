"""Building an opening book. Its checkpoint is simply a book of the positions solved so far."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cnsolve._books.book_file import Book, book_keys, read_book, starts_like_a_book, write_book
from cnsolve._game.geometry import Geometry
from cnsolve._game.lines import Lines, boards_after
from cnsolve._game.listing import Level, levels_up_to
from cnsolve._game.rules import Boards
from cnsolve._game.scores import Scores
from cnsolve._support.batch_sizes import BatchSizer
from cnsolve._support.errors import BookError, OptionError
from cnsolve._support.files import locked, refuse_to_replace_inputs, remove_leftovers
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

    def build(self, path: Path, overwrite: bool, inputs: Sequence[object] = ()) -> Book:
        """Builds the book at `path`, resumes building it, or finds it complete."""
        most_plies = min(self.geometry.cells - 1, (MAX_BOOK_KEY_BITS - self.geometry.width) // 2)
        whole_number("`plies`", self.plies, 0, most_plies)
        levels = levels_up_to(self.geometry, self.plies, usable_memory() // 2)
        if path.is_dir():
            raise OptionError(f"{path} is a folder; name the book's file")
        path.parent.mkdir(parents=True, exist_ok=True)
        checkpoint = path.with_name(f"{path.name}.partial")
        lock = path.with_name(f".{path.name}.lock")
        with locked(lock, BookError(f"another run is building {path}")):
            remove_leftovers(checkpoint)
            existing = None if overwrite else self._existing(path)
            saved = self._saved(checkpoint, overwrite)
            keys, lines = self._positions(levels)
            if existing and len(existing.records) == len(keys):
                return existing
            refuse_to_replace_inputs([path, checkpoint], inputs)
            self._solve_rest(keys, lines, saved or existing, checkpoint)
            if not overwrite:
                self._existing(path)  # Another file may have taken the name meanwhile.
            checkpoint.replace(path)
        return read_book(path)

    def _existing(self, path: Path) -> Book | None:
        try:
            return self._of_this_ply(read_book(path)) if path.exists() else None
        except BookError as error:
            raise BookError(f"{error} (`overwrite=True` replaces it)") from None

    def _saved(self, checkpoint: Path, overwrite: bool) -> Book | None:
        if not checkpoint.exists():
            return None
        if not starts_like_a_book(checkpoint):
            raise BookError(f"{checkpoint} is in the way, and is not a cnsolve book; move it")
        try:
            return self._of_this_ply(read_book(checkpoint))
        except BookError:
            notices.warning("%s was damaged; doing that work again", checkpoint)
        except OptionError:
            if not overwrite:
                raise
        return None

    def _of_this_ply(self, book: Book) -> Book:
        if (book.geometry, book.plies) != (self.geometry, self.plies):
            raise OptionError(
                f"{book.path} holds ply {book.plies} of {book.geometry}; "
                "use `overwrite=True` to replace it"
            )
        return book

    def _positions(self, levels: Iterator[Level]) -> tuple[NDArray[np.int64], Lines]:
        """In the order of the keys, in which neighbours share much of their search."""
        geometry, lines = self.geometry, deque(levels, maxlen=1)[0].unfinished
        parts = np.array_split(lines, 1 + len(lines) // _KEYS_A_STEP)
        keys = np.concatenate([book_keys(geometry, boards_after(geometry, part)) for part in parts])
        order = np.argsort(keys)
        return keys[order], lines[order]

    def _solve_rest(
        self, keys: NDArray[np.int64], lines: Lines, known: Book | None, checkpoint: Path
    ) -> None:
        scores, done = np.zeros(len(keys), np.int16), len(known.records) if known else 0
        if known:
            scores[:done] = known.records["value"]
            notices.info(f"resuming after {done:,} of {len(keys):,} positions")

        saved_at = time.perf_counter()
        try:
            self.progress(done, len(keys))
            for batch in BatchSizer(self.threads).batches(done, len(keys)):
                scores[batch] = self.score_boards(boards_after(self.geometry, lines[batch]))
                done = batch.stop
                self.progress(done, len(keys))
                interval = _CHECKPOINT_SECONDS + done / _POSITIONS_SAVED_A_SECOND
                if time.perf_counter() > saved_at + interval:
                    write_book(checkpoint, self.geometry, self.plies, keys[:done], scores[:done])
                    saved_at = time.perf_counter()
        finally:
            if done or not len(keys):  # Until then, an earlier run's checkpoint is worth more.
                write_book(checkpoint, self.geometry, self.plies, keys[:done], scores[:done])
