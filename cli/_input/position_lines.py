"""Reading a position a line, as `cnsolve solve` does, without ever waiting for more input."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._game.notation import BITBOARDS, bare_text
from cnsolve._game.reading.choosing import choose_spellings, refusal_of_zero
from cnsolve._game.reading.rows import Rows
from cnsolve._game.reading.spelling import Reading, Spelling
from cnsolve._game.reading.texts import MISSING, read_texts
from cnsolve._game.rules import Boards
from cnsolve._support.errors import PositionError, ZeroMoveError
from cnsolve._support.limits import MAX_LINE_CHARACTERS
from cnsolve._support.progress import notices
from cnsolve.cli._input.text_files import NOT_TEXT, PADDING, heading_length, is_blank

_CHUNK_BYTES = 1 << 16
_NUMBER = re.compile(r"[-+]?[0-9]{1,9}(\.0+)?")
_BITBOARD_HEADER = re.compile(r"\W*position\W+mask\b", re.IGNORECASE)
_SHOWN_CHARACTERS = 80

Numbered = list[tuple[int, str]]


@dataclass(frozen=True)
class Lines:
    """The lines that arrived together. Each field has an entry for each line."""

    numbers: list[int]
    texts: list[str]
    """The positions as they were typed."""
    moves: list[str | None]
    """As cnsolve writes them, where a line gave moves."""
    expected: list[tuple[int, ...]]
    errors: list[PositionError | None]
    boards: Boards
    """Meaningless where there is an error."""

    @classmethod
    def none(cls, geometry: Geometry) -> "Lines":
        return cls([], [], [], [], [], np.zeros((0, geometry.cells), np.int8))

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, some: slice) -> "Lines":
        return Lines(*(field[some] for field in vars(self).values()))

    def are_good(self) -> NDArray[np.bool_]:
        return np.array([error is None for error in self.errors], np.bool_)


class _Batch(NamedTuple):
    rows: Rows
    numbers: list[int]
    texts: list[str]
    expected: list[tuple[int, ...]]


@dataclass(frozen=True)
class LineReader:
    reading: Reading
    check: bool
    """Whether each line ends with the expected scores."""

    def batches(self, file: io.BufferedReader) -> Iterator[Lines]:
        """Whatever lines have arrived, time after time. A move 0 ends them with a ZeroMoveError."""
        spellings = self._looked_over(file) if file.seekable() else self.reading.usual
        told: set[Spelling] = set()
        is_empty = True
        for rows, numbers, texts, expected in map(self._read, _content(file)):
            is_empty = False
            for used in set(rows.spell(spellings)) - told:
                notices.info("reading the cells as %s", used)
                told.add(used)
            errors = list(map(rows.faults.get, range(len(texts))))
            lines = Lines(numbers, texts, rows.moves, expected, errors, rows.boards)
            for row in rows.zero_moves():
                yield lines[: row + 1]
                raise ZeroMoveError("stopped at a move 0; the answers before it are suspect")
            yield lines
        if self.check and is_empty:
            raise PositionError("there are no positions to check")

    def _looked_over(self, file: io.BufferedReader) -> list[Spelling]:
        """Refuses a file whose lines would be misread, and finds how its cells are spelled."""
        if b"\0" in file.peek().partition(b"\n")[0]:
            raise PositionError(f"{NOT_TEXT} (`cnsolve label` reads .gz, .npy and Parquet)")
        start = file.tell()

        def again(reader: LineReader) -> Iterator[Rows]:
            file.seek(start)
            for batch in _content(file):
                yield reader._read(batch).rows

        longest = 0
        for batch in _content(file):
            longest = max(longest, *(len(text) for _, text in batch))
            with_zero = [] if self.reading.zero_based else [e for e in batch if "0" in e[1]]
            rows = self._read(with_zero).rows
            for row in rows.zero_moves():
                from_zero = replace(self, reading=replace(self.reading, zero_based=True))
                raise refusal_of_zero(rows.message(row), again(from_zero))
        may_hold_cells = longest >= self.reading.geometry.cells
        spellings = choose_spellings(self.reading, again(self) if may_hold_cells else [])
        file.seek(start)
        return spellings

    def _read(self, batch: Numbered) -> _Batch:
        numbers, texts = [number for number, _ in batch], [text for _, text in batch]
        expected: list[tuple[int, ...]] = [()] * len(batch)
        faults = {}
        for row, text in enumerate(texts):
            if self.check or not text.isdigit() or len(text) > MAX_LINE_CHARACTERS:
                try:
                    texts[row], expected[row] = self._fields(text)
                except _BadLineError as bad:
                    texts[row], faults[row] = bad.text, PositionError(bad.reason)
        readable = ["" if row in faults else text for row, text in enumerate(texts)]
        rows = read_texts(self.reading, readable)
        rows.faults |= faults
        rows.place = lambda row: f"line {numbers[row]}: "
        return _Batch(rows, numbers, texts, expected)

    def _fields(self, text: str) -> tuple[str, tuple[int, ...]]:
        """A line's position, and the scores that it expects."""
        geometry = self.reading.geometry
        if len(text) > MAX_LINE_CHARACTERS:
            reason = f"a line is at most {MAX_LINE_CHARACTERS:,} characters long"
            raise _BadLineError(text[:_SHOWN_CHARACTERS] + "...", reason)
        if "\0" in text or "\ufffd" in text:
            raise _BadLineError(text, NOT_TEXT)
        first, scores = _split_off_scores(text)
        if self.check and len(scores) not in (1, geometry.width):
            raise _BadLineError(
                first,
                "--check needs a position without spaces, then its score "
                f"or the scores of all {geometry.width} columns",
            )
        if scores and not self.check and not self._are_one_position(first, scores):
            raise _BadLineError(text, "a score follows the position; use --check to test it")
        position, expected = (first, scores) if self.check else (text, ())
        if bare := bare_text(position, self.reading.zero_based):
            return bare, expected
        raise _BadLineError(position, MISSING)

    def _are_one_position(self, first: str, rest: tuple[int, ...]) -> bool:
        geometry = self.reading.geometry
        if len(rest) + 1 == geometry.cells > geometry.width + 1 and _NUMBER.fullmatch(first):
            return True
        is_one_move = re.fullmatch("[0-9a-kA-K]|[12][0-9]", first) and (
            len(first) == 1 or int(first) <= geometry.width
        )
        return bool(is_one_move) and min(rest) >= 0


@dataclass
class _BadLineError(Exception):
    text: str
    """What to show of the line."""
    reason: str


def _content(file: io.BufferedReader) -> Iterator[Numbered]:
    """Numbered lines, less blank ones, comments, and a header with any title above it."""
    lines_read, at_top = 0, True
    for texts in _arrived_lines(file):
        numbered = enumerate([text.strip(PADDING) for text in texts], lines_read + 1)
        batch = [line for line in numbered if line[1].isdigit() or not is_blank(line[1])]
        lines_read += len(texts)
        if batch and at_top:
            skipped, at_top = heading_length(text for _, text in batch), False
            if skipped and _BITBOARD_HEADER.match(batch[skipped - 1][1]):
                raise PositionError(BITBOARDS)
            batch = batch[skipped:]
        if batch:
            yield batch


def _arrived_lines(file: io.BufferedReader) -> Iterator[list[str]]:
    """The whole lines of each read. An overlong line is cut short, and the rest of it skipped."""
    decoder = io.IncrementalNewlineDecoder(
        codecs.getincrementaldecoder("utf-8-sig")("replace"), True
    )
    pending, skipping = "", False
    while chunk := file.read1(_CHUNK_BYTES):
        *lines, pending = (pending + decoder.decode(chunk)).split("\n")
        if skipping and lines:
            lines, skipping = lines[1:], False
        if skipping:
            pending = ""
        elif len(pending) > MAX_LINE_CHARACTERS:
            lines, pending, skipping = [*lines, pending], "", True
        yield lines
    if not skipping:
        yield (pending + decoder.decode(b"", final=True)).split("\n")


def _split_off_scores(text: str) -> tuple[str, tuple[int, ...]]:
    """The first field and the whole numbers after it; all of the text if other things follow."""
    text = text.replace("\u2212", "-")
    if text.startswith('"') and (end := text.find('"', 1)) > 0:
        first, rest = text[: end + 1], text[end + 1 :]
    else:
        separator = next((each for each in (r"\s", ";", ",") if re.search(each, text)), "$")
        first, rest = re.split(separator, text, maxsplit=1)
    numbers = re.findall(r'[^\s,;"]+', rest)
    if all(map(_NUMBER.fullmatch, numbers)):
        return first.rstrip(PADDING), tuple(int(float(number)) for number in numbers)
    return text, ()
