"""The one place where bytes become text and lines."""

import codecs
import io
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from cnsolve._support.errors import DatasetError
from cnsolve._support.limits import MAX_DOCUMENT_CHARACTERS, MAX_LINE_CHARACTERS

NOT_TEXT = "is not UTF-8 text; save it as UTF-8"
LINE_TOO_LONG = f"a line is at most {MAX_LINE_CHARACTERS:,} characters long"
UNDECODED = re.compile("[\0\udc80-\udcff]")
"""What `decoded` leaves of bytes that are not text."""

_READ_BYTES = 1 << 16
_TOP_LINES = 200


def decoded(file: io.BufferedIOBase) -> Iterator[str]:
    """The text as it arrives, without ever waiting for more."""
    utf8 = codecs.getincrementaldecoder("utf-8-sig")("surrogateescape")
    decoder = io.IncrementalNewlineDecoder(utf8, translate=False)
    while part := file.read1(_READ_BYTES):
        yield decoder.decode(part)
    yield decoder.decode(b"", final=True)


def arrived_lines(pieces: Iterable[str]) -> Iterator[list[str]]:
    """The whole lines of each piece, with their ends. An overlong line loses its middle."""
    pending = ""
    for piece in pieces:
        lines = io.StringIO(pending[: MAX_LINE_CHARACTERS + 1] + piece, newline="").readlines()
        pending = lines.pop() if lines and lines[-1][-1] not in "\r\n" else ""
        yield lines
    yield [pending] if pending else []


def live_lines() -> Iterator[str]:
    """The lines of stdin, for someone who awaits an answer to each. An overlong one is empty."""
    for lines in arrived_lines(decoded(sys.stdin.buffer)):  # type: ignore[arg-type]
        yield from ("" if is_too_long(line) else line.rstrip("\r\n") + "\n" for line in lines)


def is_too_long(line: str) -> bool:
    return len(line) > MAX_LINE_CHARACTERS and len(line.rstrip("\r\n")) > MAX_LINE_CHARACTERS


@dataclass(frozen=True)
class Text:
    """Text that can be read again and again."""

    name: str
    pieces: Callable[[], Iterable[str]]
    suffixes: Collection[str] = ()

    @property
    def is_table(self) -> bool:
        return ".csv" in self.suffixes or ".tsv" in self.suffixes

    def checked(self) -> Iterator[str]:
        for piece in self.pieces():
            if ("\0" in piece or not piece.isascii()) and UNDECODED.search(piece):
                raise DatasetError(f"{self.name} {NOT_TEXT}")
            yield piece

    def top(self) -> list[str]:
        """The lines that decide the layout. They may be too long, or not be text."""
        return list(islice(chain.from_iterable(arrived_lines(self.pieces())), _TOP_LINES))

    def lines(self) -> Iterator[str]:
        for number, line in enumerate(chain.from_iterable(arrived_lines(self.checked())), 1):
            if is_too_long(line):
                raise DatasetError(f"{self.name}, line {number}: {LINE_TOO_LONG}")
            yield line

    def whole(self) -> str:
        text = io.StringIO(newline="")
        for piece in self.checked():
            if text.write(piece) and text.tell() > MAX_DOCUMENT_CHARACTERS:
                raise DatasetError(
                    f"{self.name} would have to be read whole, and is longer than "
                    f"{MAX_DOCUMENT_CHARACTERS:,} characters; write it as JSON Lines"
                )
        return text.getvalue()
