"""Reading a position a line, as `cnsolve solve` does, without ever waiting for more input."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from cnsolve._game.geometry import Geometry
from cnsolve._game.notation import bare_text, is_comment
from cnsolve._game.position import Position
from cnsolve._support.errors import PositionError, ZeroMoveError
from cnsolve._support.limits import MAX_LINE_CHARACTERS

_CHUNK_BYTES = 1 << 16
_MOST_TITLE_LINES = 10
_PADDING = " \t\u00a0,;"
_HEADER = re.compile(
    r"\W*(moves?|move.?(string|sequence)|positions?|board|grid|sequence)(\W*$|\W*[,;\t]|\s+score)",
    re.I,
)
_NUMBER = re.compile(r"[-+]?[0-9]{1,9}(\.0+)?")
_SHOWN_CHARACTERS = 80
_NOT_TEXT = "this is not UTF-8 text; save the file as UTF-8"


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    """The position as it was typed."""
    position: Position | None
    expected: tuple[int, ...] = ()
    error: PositionError | None = None


@dataclass(frozen=True)
class LineReader:
    geometry: Geometry
    zero_based: bool
    check: bool
    """Whether each line ends with the expected scores."""

    def batches(self, file: io.BufferedReader) -> Iterator[list[Line]]:
        """Whatever lines have arrived, time after time. A move 0 ends them with a ZeroMoveError."""
        if file.seekable():
            _refuse_if_binary(file)
            if not self.zero_based:
                self._refuse_if_zero_based(file)
        is_empty = True
        for batch in self._content(file):
            lines = [self._read(number, text) for number, text in batch]
            is_empty = is_empty and not lines
            for index, line in enumerate(lines):
                if isinstance(line.error, ZeroMoveError):
                    yield lines[: index + 1]
                    raise ZeroMoveError("stopped at a move 0; the answers before it are suspect")
            yield lines
        if self.check and is_empty:
            raise PositionError("there are no positions to check")

    def _refuse_if_zero_based(self, file: io.BufferedReader) -> None:
        """A move 0 shows that the file counts from 0, so its other lines would be misread."""
        start = file.tell()
        for batch in self._content(file):
            for number, text in batch:
                if "0" in text and isinstance(
                    error := self._read(number, text).error, ZeroMoveError
                ):
                    raise ZeroMoveError(f"line {number}: {error}")
        file.seek(start)

    def _content(self, file: io.BufferedReader) -> Iterator[list[tuple[int, str]]]:
        """Numbered lines, less blank ones, comments, and a header with any title above it."""
        lines_read, at_top = 0, True
        for texts in _arrived_lines(file):
            numbered = enumerate((text.strip(_PADDING) for text in texts), lines_read + 1)
            batch = [(number, text) for number, text in numbered if not _is_blank(text)]
            lines_read += len(texts)
            if batch and at_top:
                batch, at_top = batch[self._heading_length(batch) :], False
            yield batch

    def _heading_length(self, batch: list[tuple[int, str]]) -> int:
        for index, (_, text) in enumerate(batch[:_MOST_TITLE_LINES]):
            if _HEADER.match(text):
                return index + 1
            if not re.search("[l-np-wyz]", text, re.I):  # No position has these letters.
                break
        return 0

    def _read(self, number: int, text: str) -> Line:
        expected: tuple[int, ...] = ()
        try:
            if len(text) > MAX_LINE_CHARACTERS:
                text = text[:_SHOWN_CHARACTERS] + "..."
                raise PositionError(f"a line is at most {MAX_LINE_CHARACTERS:,} characters long")
            if "\0" in text or "\ufffd" in text:
                raise PositionError(_NOT_TEXT)
            first, scores = _split_off_scores(text)
            if self.check:
                text, expected = first, scores
                if len(scores) not in (1, self.geometry.width):
                    raise PositionError(
                        "--check needs a position without spaces, then its score "
                        f"or the scores of all {self.geometry.width} columns"
                    )
            elif scores and not self._are_moves(first, scores):
                raise PositionError("a score follows the position; use --check to test it")
            if not (bare := bare_text(text, self.zero_based)):
                raise PositionError("the position is missing; write - for the empty board")
            text = bare
            position = Position.parse(text, self.geometry, zero_based=self.zero_based)
        except PositionError as error:
            return Line(number, text, None, error=error)
        return Line(number, text, position, expected)

    def _are_moves(self, first: str, rest: tuple[int, ...]) -> bool:
        is_one_move = re.fullmatch("[0-9a-kA-K]|[12][0-9]", first) and (
            len(first) == 1 or int(first) <= self.geometry.width
        )
        return bool(is_one_move) and min(rest) >= 0


def _refuse_if_binary(file: io.BufferedReader) -> None:
    """UTF-16, a workbook or an archive gets one message, not one for each of its lines."""
    if b"\0" in file.peek().partition(b"\n")[0]:
        raise PositionError(f"{_NOT_TEXT} (`cnsolve label` reads .gz and Parquet)")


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


def _is_blank(text: str) -> bool:
    content = text.strip(_PADDING + '"')
    return not content or is_comment(content) or bool(re.fullmatch("sep=.?", text))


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
        return first.rstrip(_PADDING), tuple(int(float(number)) for number in numbers)
    return text, ()
