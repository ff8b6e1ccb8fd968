"""The files of a book that is being built: its positions, its saved scores, and the book itself."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cnsolve._books.book_file import Book, book_keys, read_book, starts_like_a_book, write_book
from cnsolve._game.geometry import Geometry
from cnsolve._game.lines import boards_after
from cnsolve._game.listing import Level, levels_up_to
from cnsolve._game.scores import Scores
from cnsolve._support.errors import BookError, OptionError
from cnsolve._support.files import locked, refuse_to_replace_inputs, remove_leftovers
from cnsolve._support.limits import MAX_BOOK_KEY_BITS, whole_number
from cnsolve._support.progress import notices
from cnsolve._support.resources import usable_memory

_CHECKPOINT_SECONDS = 10
_POSITIONS_SAVED_A_SECOND = 200_000
"""Large books are saved less often, so that saving stays a small part of the time."""
_KEYS_A_STEP = 1 << 16


class Draft:
    """A book's positions and the scores known so far, which may arrive in any order.

    The positions are in the order of their keys, in which neighbours share much of their search.
    """

    def __init__(self, geometry: Geometry, level: Level, checkpoint: Path) -> None:
        lines = level.unfinished
        parts = np.array_split(lines, 1 + len(lines) // _KEYS_A_STEP)
        keys = np.concatenate([book_keys(geometry, boards_after(geometry, part)) for part in parts])
        order = np.argsort(keys)
        self.geometry, self.lines, self._keys = geometry, lines[order], keys[order]
        self.solved = np.zeros(len(keys), np.bool_)
        self._scores = np.zeros(len(keys), np.int16)
        self._checkpoint, self._saved_at, self._has_news = checkpoint, time.perf_counter(), False

    def resume(self, known: Book) -> None:
        keys = known.records["key"].astype(np.int64)
        if not np.isin(keys, self._keys).all():
            raise BookError(f"{known.path} holds other positions than this book would; move it")
        rows = np.searchsorted(self._keys, keys)
        self._scores[rows], self.solved[rows] = known.records["value"], True
        notices.info(f"resuming after {len(rows):,} of {len(self._keys):,} positions")

    def add(self, rows: NDArray[np.int64], scores: Scores) -> None:
        self._scores[rows] = scores
        self.solved[rows] = True
        self._has_news |= len(rows) > 0
        interval = _CHECKPOINT_SECONDS + len(self._keys) / _POSITIONS_SAVED_A_SECOND
        if time.perf_counter() > self._saved_at + interval:
            self.save()

    def save(self) -> None:
        if self._has_news:  # Until then, another run's checkpoint is worth more.
            self.write(self._checkpoint, partial=True)
            self._saved_at, self._has_news = time.perf_counter(), False

    def write(self, path: Path, partial: bool = False) -> None:
        keys, scores = self._keys[self.solved], self._scores[self.solved]
        write_book(path, self.geometry, self.lines.shape[1], keys, scores, partial)


class BookBuilder:
    def __init__(self, geometry: Geometry, plies: int) -> None:
        most_plies = min(geometry.cells - 1, (MAX_BOOK_KEY_BITS - geometry.width) // 2)
        self._geometry, self._plies = geometry, whole_number("`plies`", plies, 0, most_plies)
        self._levels: Iterator[Level] = levels_up_to(geometry, plies, usable_memory() // 2)

    def build(
        self, path: Path, solve: Callable[[Draft], None], overwrite: bool, inputs: Sequence[object]
    ) -> Book:
        """Builds the book at `path`, resumes it, or finds it complete. `solve` fills the draft."""
        if path.is_dir():
            raise OptionError(f"{path} is a folder; name the book's file")
        path.parent.mkdir(parents=True, exist_ok=True)
        checkpoint = path.with_name(f"{path.name}.partial")
        lock = path.with_name(f".{path.name}.lock")
        with locked(lock, BookError(f"another run is building {path}")):
            remove_leftovers(path)
            remove_leftovers(checkpoint)
            existing = None if overwrite else self._existing(path)
            saved = self._saved(checkpoint, overwrite)
            draft = Draft(self._geometry, deque(self._levels, maxlen=1)[0], checkpoint)
            is_complete = existing is not None and len(existing.records) == len(draft.lines)
            refuse_to_replace_inputs([checkpoint] if is_complete else [path, checkpoint], inputs)
            if not is_complete:
                if known := saved or existing:
                    draft.resume(known)
                try:
                    solve(draft)
                finally:
                    draft.save()
                if not overwrite:
                    self._existing(path)  # Another file may have taken the name meanwhile.
                draft.write(path)
            checkpoint.unlink(missing_ok=True)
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
            return self._of_this_ply(read_book(checkpoint, partial=True))
        except BookError:
            notices.warning("%s was damaged; doing that work again", checkpoint)
        except OptionError:
            if not overwrite:
                raise
        return None

    def _of_this_ply(self, book: Book) -> Book:
        if (book.geometry, book.plies) != (self._geometry, self._plies):
            raise OptionError(
                f"{book.path} holds ply {book.plies} of {book.geometry}; "
                "use `overwrite=True` to replace it"
            )
        return book
