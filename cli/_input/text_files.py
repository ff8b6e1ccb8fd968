"""What stands around the positions in a text file: blank lines, comments and a header."""

import re
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

from cnsolve._game.notation import TOO_LONG, bare_text, is_comment
from cnsolve._support.errors import PositionError
from cnsolve._support.limits import MAX_LINE_CHARACTERS

PADDING = " \t\u00a0,;"
NOT_TEXT = "this is not UTF-8 text; save the file as UTF-8"

_MOST_TITLE_LINES = 10
_HEADER = re.compile(
    r"\W*(moves?|move.?(string|sequence)|positions?|board|grid|sequence)"
    r"(\W*$|\W*[,;\t]|\s+(score|mask))",
    re.IGNORECASE,
)


def is_blank(line: str) -> bool:
    content = line.strip(PADDING + '"')
    return not content or is_comment(content) or bool(re.fullmatch("sep=.?", line))


def heading_length(lines: Iterable[str]) -> int:
    """How many of these lines, none blank, are a header and the title above it."""
    for index, line in enumerate(islice(lines, _MOST_TITLE_LINES)):
        if _HEADER.match(line):
            return index + 1
        if not re.search("[l-np-wyz]", line, re.IGNORECASE):  # Moves have none of these letters.
            break
    return 0


def one_position(file: str, zero_based: bool) -> str:
    """The text of a file, or of stdin for `-`, that holds a single position."""
    with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as source:
        content = source.read(4 * MAX_LINE_CHARACTERS + 1).decode("utf-8-sig", "replace")
    return position_in(content, zero_based)


def position_in(content: str, zero_based: bool) -> str:
    """The position, without the lines around it."""
    if len(content) > MAX_LINE_CHARACTERS:
        raise PositionError(TOO_LONG)
    if "\0" in content or "\ufffd" in content:
        raise PositionError(NOT_TEXT)
    lines = [line.rstrip(",;") for line in content.splitlines() if not is_blank(line)]
    lines = lines[heading_length(lines) :]
    text = bare_text(lines[0].strip(PADDING), zero_based) if len(lines) == 1 else "\n".join(lines)
    if not text:
        raise PositionError("there is no position in this; write - for the empty board")
    return text
