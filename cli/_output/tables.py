"""Tables for people. The first row holds the headings, and the first `text_columns` align left."""

import re
from collections.abc import Sequence

from cnsolve.cli._output.messages import printable

Rows = Sequence[Sequence[str]]


def plain_table(rows: Rows, text_columns: int = 0) -> str:
    safe = [list(map(printable, row)) for row in rows]
    return "\n".join("  ".join(row).rstrip() for row in _aligned(safe, text_columns))


def markdown_table(rows: Rows, text_columns: int = 0) -> str:
    safe = [list(map(markdown_text, row)) for row in rows]
    safe.insert(1, ["---"] * text_columns + ["--:"] * (len(rows[0]) - text_columns))
    return "\n".join(f"| {' | '.join(row)} |" for row in _aligned(safe, text_columns))


def markdown_text(text: str) -> str:
    return re.sub(r"([][\\`*_|<>&~])", r"\\\1", printable(text))


def _aligned(rows: Rows, text_columns: int) -> Rows:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligns = [str.ljust] * text_columns + [str.rjust] * (len(widths) - text_columns)
    return [
        [align(cell, width) for align, cell, width in zip(aligns, row, widths, strict=True)]
        for row in rows
    ]
