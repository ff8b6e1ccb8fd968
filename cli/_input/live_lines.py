"""Lines from a person or a referee, who waits for an answer to each."""

import io
import sys
from collections.abc import Iterator

from cnsolve._support.limits import MAX_LINE_CHARACTERS


def live_lines() -> Iterator[str]:
    """The lines of stdin as they come. One that is past the limit comes as an empty line."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)
    is_too_long = False
    while part := sys.stdin.readline(MAX_LINE_CHARACTERS + 1):
        if len(part) > MAX_LINE_CHARACTERS and not part.endswith("\n"):
            is_too_long = True
        else:
            yield "" if is_too_long else part
            is_too_long = False
