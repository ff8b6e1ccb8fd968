"""Positions and scores as a person reads them in a terminal."""

import os
import sys
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

import typer

from cnsolve._game.notation import SYMBOLS

if TYPE_CHECKING:
    from cnsolve._analysis import Analysis
    from cnsolve._game.position import Position

_COLOURS = (None, typer.colors.RED, typer.colors.YELLOW)


def draw_position(
    position: "Position",
    *,
    zero_based: bool = False,
    highlight: Collection[int] = (),
    captions: Mapping[str, Sequence[str]] | None = None,
) -> str:
    """The board over its column numbers, and then a labelled row for each caption.

    The cells in `highlight`, indices of the board array, are drawn in brackets.
    """
    width, board = position.geometry.width, position.board.tolist()
    numbers = [str(column + (not zero_based)) for column in range(width)]
    footers = {"column": numbers, **captions} if captions else {"": numbers}
    margin = max(map(len, footers))
    pitch = 1 + max(2, *(len(text) for row in footers.values() for text in row))

    def cell(index: int) -> str:
        symbol = _coloured(board[index])
        return " " * (pitch - 3) + (f"[{symbol}]" if index in highlight else f" {symbol} ")

    rows = [
        " " * (margin + 1) + "".join(map(cell, range(start, start + width)))
        for start in range(0, len(board), width)
    ]
    rows += [
        label.ljust(margin) + "".join(text.rjust(pitch) for text in row)
        for label, row in footers.items()
    ]
    return "\n".join(row.rstrip() for row in rows)


def verdict_in_words(analysis: "Analysis") -> str:
    """What is proven about a position, be it all, part or nothing."""
    position, (lower, upper) = analysis.position, analysis.score_bounds
    if lower == upper:
        return f"{_score_in_words(position, lower)} (score {lower})"
    bounds = f"the score is from {lower} to {upper}"
    if lower > 0 or upper < 0:
        return f"{_favoured(position, lower)} wins, but how soon is not proven; {bounds}"
    if lower == 0 or upper == 0:
        return f"not solved, but {_favoured(position, lower + upper)} cannot lose; {bounds}"
    return f"not solved; {bounds}"


def plies_in_words(plies: int) -> str:
    return "1 ply" if plies == 1 else f"{plies} plies"


def columns_in_words(columns: Sequence[int], *, zero_based: bool = False) -> str:
    return " ".join(str(column + (not zero_based)) for column in columns)


def _score_in_words(position: "Position", score: int) -> str:
    """An exact score for the player to move, such as `X wins in 9 plies`."""
    from cnsolve._game.scores import plies_to_end

    if score == 0:
        return "drawn" if position.is_over else "a draw with best play"
    plies = plies_to_end(score, position.geometry.cells - position.ply)
    winner = _favoured(position, score)
    return f"{winner} wins in {plies_in_words(plies)}" if plies else f"{winner} has won"


def _favoured(position: "Position", score: int) -> str:
    return SYMBOLS[position.player if score > 0 else 3 - position.player]


def _coloured(cell: int) -> str:
    if cell and sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        return typer.style(SYMBOLS[cell], fg=_COLOURS[cell], bold=True)
    return SYMBOLS[cell]
