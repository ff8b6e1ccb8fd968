"""The ways to write a board as cells: four orders, three symbols, and whose discs those are."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.boards import plies
from cnsolve._game.geometry import Geometry
from cnsolve._game.notation import Notation
from cnsolve._game.rules import Boards
from cnsolve._game.validation import FAULT_REASONS, Fault, verdicts
from cnsolve._support.errors import OptionError

ORDERS = ("rows-from-top", "rows-from-bottom", "columns-from-bottom", "columns-from-top")
OUR_ORDER, UCI_ORDER = ORDERS[0], ORDERS[2]
LETTERS, DIGITS, UCI_SYMBOLS = (".", "x", "o"), ("0", "1", "2"), ("b", "x", "o")
OUR_SYMBOLS = {each: cell for symbols in (LETTERS, DIGITS) for cell, each in enumerate(symbols)}
COLOURS = ("red", "yellow", "blue", "black", "white", "green")
SWAPPED = np.array([0, 2, 1], np.int8)

STRANGE_SYMBOL, WRONG_SHAPE = min(Fault) - 1, min(Fault) - 2
"""Two more verdicts, for cells that are not a board at all."""

_SYNONYMS = dict.fromkeys("_-\u00b7", ".") | {"\u274c": "x", "\u2b55": "o"}
_PLAYERS = OUR_SYMBOLS | {"first": 1, "second": 2, "-1": 2}

Symbols = str | Sequence[str | int]


@lru_cache(1024)
def symbol(text: str) -> str:
    """One name for a cell however it is typed: `X` is `x`, `1.0` is `1`, and `_` is `.`."""
    text = text.strip().lower().replace("\ufe0f", "").replace("\u2212", "-")
    with suppress(ValueError):
        if (number := float(text.replace(",", "."))).is_integer():
            return str(int(number))
    return _SYNONYMS.get(text, text)


class Cells(NamedTuple):
    """Boards as they were written, before it is known what their order and symbols mean."""

    codes: NDArray[np.int32]
    """`(n, cells)` indices into `symbols`."""
    symbols: list[str]
    inner_lengths: NDArray[np.int64]
    """The length of each board's inner lists or lines; 0 where it is flat."""
    movers: Sequence[str] = ()
    """What the input calls each board's player to move, if it says."""


@dataclass(frozen=True)
class Spelling:
    order: str = OUR_ORDER
    symbols: tuple[str, ...] | None = None
    """The empty cell, the first player and the second. None stands for ours, `.XO` or `012`."""
    relative: bool = False
    """Whether the last two symbols are the mover and the opponent instead."""

    @property
    def values(self) -> dict[str, int]:
        return {each: cell for cell, each in enumerate(self.symbols or ())} or OUR_SYMBOLS

    @lru_cache(64)  # noqa: B019
    def player(self, name: str) -> int:
        """1 or 2 for a name such as `O`, `red` or `player 2`, and 0 if it names neither."""
        name = symbol(re.sub("(?i)^p(layer)?[ _]?(?=[0-9])", "", name))
        for player, own in enumerate((self.symbols or ())[1:], 1):
            described = unicodedata.name(own[:1] or " ", "").lower().split()  # LARGE RED CIRCLE
            if name == own or (name in COLOURS and (name[0] == own or name in described)):
                return player
        return _PLAYERS.get(name, 0)

    def boards(self, geometry: Geometry, cells: Cells) -> tuple[Boards, NDArray[np.int8]]:
        """The boards that the cells stand for, and a verdict on each: negative if it is bad."""
        known = self.values
        values = np.array([known.get(each, -1) for each in cells.symbols], np.int8)[cells.codes]
        is_by_row = self.order.startswith("rows")
        inner_length = geometry.width if is_by_row else geometry.height
        grids = values.clip(min=0).reshape(-1, geometry.cells // inner_length, inner_length)
        grids = grids if is_by_row else grids.transpose(0, 2, 1)
        grids = grids if self.order.endswith("top") else grids[:, ::-1]
        boards = grids.copy().reshape(-1, geometry.cells)
        if self.relative or cells.movers:
            # X is whoever began, so the discs are swapped where that makes the right one move.
            movers = 1 if self.relative else np.array(list(map(self.player, cells.movers)))
            is_swapped = movers == 2 - plies(boards) % 2
            boards[is_swapped] = SWAPPED[boards[is_swapped]]
        found = verdicts(geometry, boards)
        found[values.min(axis=1) < 0] = STRANGE_SYMBOL
        if self.symbols is None:  # Among flat digits, an x or a - is likelier a slip than a cell.
            digits = np.array([each in DIGITS for each in cells.symbols])[cells.codes]
            are_mixed = digits.any(axis=1) & ~digits.all(axis=1)
            found[are_mixed & (cells.inner_lengths == 0)] = STRANGE_SYMBOL
        found[(cells.inner_lengths != 0) & (cells.inner_lengths != inner_length)] = WRONG_SHAPE
        return boards, found

    def reason(self, geometry: Geometry, cells: Cells, row: int, verdict: int) -> str:
        if verdict == WRONG_SHAPE:
            length = cells.inner_lengths[row]
            return (
                f"the grid has {geometry.cells // length} lines of {length} cells, "
                f"which are not the {self.order.partition('-')[0]} of {geometry}"
            )
        if verdict == STRANGE_SYMBOL:
            written = [cells.symbols[code] for code in cells.codes[row]]
            strange = [each for each in written if each not in self.values]
            culprit = strange[0] if strange else min(written, key=written.count)
            return f"a cell is {culprit[:20]!r}, but the symbols are {self._listed()}"
        if verdict == Fault.FLOATING_DISC and self.order != OUR_ORDER:
            return "a disc floats above an empty cell"
        mover = cells.movers[row] if cells.movers and not self.relative else ""
        if verdict == Fault.IMPOSSIBLE_COUNTS and self.player(mover):
            return f"{mover!r} is to move, so must have as many discs as the other, or one fewer"
        return FAULT_REASONS[Fault(verdict)]

    def arguments(self) -> str:
        """What to pass to get this spelling."""
        symbols = f' `symbols="{self._listed()}"`' if self.symbols else ""
        return f'`cells="{self.order}"`{symbols}' + " `relative=True`" * self.relative

    def __str__(self) -> str:
        roles = "the mover, the opponent" if self.relative else "the first player, the second"
        return f"{self.order.replace('-', ' ')}, with {self._listed()} for empty, {roles}"

    def _listed(self) -> str:
        return ",".join(self.symbols).upper() if self.symbols else ".,X,O or 0,1,2"


@dataclass(frozen=True)
class Reading:
    """What the user has said about some input. The rules decide whatever is left open."""

    notation: Notation
    order: str | None = None
    symbols: tuple[str, ...] | None = None
    relative: bool = False
    to_move: str | None = None
    """The column that says who is to move."""

    @staticmethod
    def of(
        geometry: Geometry,
        zero_based: bool = False,
        cells: str | None = None,
        symbols: Symbols | None = None,
        relative: bool = False,
        to_move: str | None = None,
    ) -> "Reading":
        """From the public arguments, which it checks."""
        order = None if cells is None else str(cells).lower().replace("_", "-")
        if order not in (None, *ORDERS):
            raise OptionError(f"`cells` is one of {', '.join(ORDERS)}, not {cells!r}")
        three = None if symbols is None else _three_symbols(symbols)
        notation = Notation(geometry, int(not zero_based))
        return Reading(notation, order, three, bool(relative), to_move)

    @property
    def geometry(self) -> Geometry:
        return self.notation.geometry

    def counting_from(self, first: int) -> "Reading":
        return replace(self, notation=Notation(self.geometry, first))

    @property
    def usual(self) -> list[Spelling]:
        """Our own spelling and then UCI's, as far as the user has not said otherwise."""
        if self.symbols:
            order = UCI_ORDER if set(self.symbols) == set(UCI_SYMBOLS) else OUR_ORDER
            return [Spelling(self.order or order, self.symbols, self.relative)]
        # In another order, digits are someone else's, and 2 may well have begun.
        ours = None if self.order in (None, OUR_ORDER) else LETTERS
        return [
            Spelling(self.order or OUR_ORDER, ours, self.relative),
            Spelling(self.order or UCI_ORDER, UCI_SYMBOLS, self.relative),
        ]


def _three_symbols(given: Symbols) -> tuple[str, ...]:
    parts = (given.split(",") if "," in given else given) if isinstance(given, str) else given
    with suppress(TypeError):
        symbols = tuple(symbol(str(each)) for each in parts)
        if len(symbols) == len(set(symbols)) == 3:
            return symbols
    raise OptionError(
        "`symbols` is three different symbols, for an empty cell, the first player and the "
        f"second, such as 0,1,-1; not {given!r}"
    )
