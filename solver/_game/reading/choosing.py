"""Letting the rules of the game choose how an input is read.

Gravity and the numbers of discs rule out nearly every spelling. So each one is tried on the rows,
and where several fit, only evidence decides between them, never a guess.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np

from cnsolve._game.reading.rows import Rows
from cnsolve._game.reading.spelling import (
    DIGITS,
    LETTERS,
    ORDERS,
    UCI_SYMBOLS,
    Cells,
    Reading,
    Spelling,
)
from cnsolve._game.validation import Fault
from cnsolve._support.errors import PositionError, ZeroMoveError
from cnsolve._support.progress import notices

_ENOUGH_ROWS = 4096
"""If this many rows leave only one spelling, the rest of the input is not asked."""
_COMMON_SYMBOLS = (LETTERS, DIGITS, UCI_SYMBOLS, ("0", "1", "-1"), (".", "r", "y"))
_COLOURS = {*"rybwg", "red", "yellow", "blue", "black", "white", "green"}
_MOST_OFFERED = 6


def few(rows: int) -> int:
    """How many of so many rows may be bad without meaning anything."""
    return max(math.isqrt(rows // 3), rows // 20)


@dataclass
class Trial:
    """How one spelling has done on the rows of cells so far."""

    spelling: Spelling
    good: int = 0
    near: int = 0
    """The rows that have its symbols and no floating disc, be they good or not."""
    digest: int = 0
    """Of the good boards, to tell when two spellings come to the same."""
    first_fault: str = ""

    def add(self, rows: Rows, cells: Cells) -> None:
        boards, verdicts = self.spelling.boards(rows.geometry, cells)
        is_good = verdicts >= 0
        self.good += int(is_good.sum())
        self.near += int(((verdicts >= min(Fault)) & (verdicts != Fault.FLOATING_DISC)).sum())
        self.digest = hash((self.digest, is_good.tobytes(), boards[is_good].tobytes()))
        if not self.first_fault and not is_good.all():
            at = int(is_good.argmin())
            reason = self.spelling.reason(rows.geometry, cells, at, verdicts[at])
            self.first_fault = rows.place(rows.cell_rows[at]) + reason


class Evidence:
    """What an input's rows say about each spelling. A row of moves fits them all."""

    def __init__(self, reading: Reading, batches: Iterable[Rows], usual: list[Spelling]) -> None:
        self._reading = reading
        self._games = self.rows = 0
        self.trials: list[Trial] = []
        for rows in batches:
            games = len(rows.moves) - rows.moves.count(None)
            self._games += games
            self.rows += games + len(rows.cell_rows)
            if rows.cells is not None:
                self.trials = self.trials or [*map(Trial, _spellings(reading, rows.cells, usual))]
                for trial in self.trials:
                    trial.add(rows, rows.cells)
            if self.rows >= _ENOUGH_ROWS:
                self.trials = self._most_rows_fit() or self.trials[:1] + self.closest()
                if len(self.plain_fits()) <= 1:
                    break

    def closest(self) -> list[Trial]:
        """The best trial, if there were any cells to try."""
        return sorted(self.trials, key=lambda trial: (-trial.good, -trial.near))[:1]

    def fits(self) -> list[Trial]:
        """The trials that do about as well as the best, less those that repeat an earlier one."""
        enough = max((trial.good for trial in self.trials), default=0) - few(self.rows)
        distinct: dict[int, Trial] = {}
        for trial in self._most_rows_fit():
            if trial.good >= enough:
                distinct.setdefault(trial.digest, trial)
        return list(distinct.values())

    def plain_fits(self) -> list[Trial]:
        """Nearly any board can be read as the mover's and the opponent's, so that needs asking."""
        return [each for each in self.fits() if each.spelling.relative == self._reading.relative]

    def _most_rows_fit(self) -> list[Trial]:
        return [trial for trial in self.trials if 2 * (trial.good + self._games) >= self.rows]


def choose_spellings(
    reading: Reading, batches: Iterable[Rows], name: str = "", usual: list[Spelling] | None = None
) -> list[Spelling]:
    """The one spelling of an input's cells; or the usual ones, if no cells were seen."""
    usual, prefix = usual or reading.usual, f"{name}: " if name else ""
    if reading.order and reading.symbols:
        return usual
    evidence = Evidence(reading, batches, usual)
    if not evidence.trials:
        return usual
    fits, plain, [closest] = evidence.fits(), evidence.plain_fits(), evidence.closest()

    if usual_fits := [each for each in fits if each.spelling in usual]:
        chosen = max(usual_fits, key=lambda trial: trial.good)
        if closest.good == evidence.rows > chosen.good:
            notices.warning(
                "%sa few rows break the usual spelling; all would fit %s",
                prefix,
                closest.spelling.arguments(),
            )
        return [chosen.spelling]
    # With the players swapped, the cells fit too, unless enough rows show who began.
    is_one_order = len({each.spelling.order for each in fits}) == 1
    if is_one_order and len(plain) == 1 and (reading.symbols or _began_as_usual(plain[0].spelling)):
        return [plain[0].spelling]
    if fits:
        offers = " or ".join(each.spelling.arguments() for each in fits[:_MOST_OFFERED])
        doubt = "who began" if is_one_order else "their order"
        ours = evidence.trials[0]
        lead = f"{ours.first_fault}; " if ours.near and ours.first_fault else prefix
        raise PositionError(f"{lead}the cells alone do not settle {doubt}, so use {offers}")
    if closest.spelling in usual:
        return [closest.spelling]  # Its bad rows are reported like any others.
    raise PositionError(
        f"{closest.first_fault}; no spelling of the cells fits {reading.geometry}, "
        f"and this is by the closest: {closest.spelling}"
    )


def refusal_of_zero(message: str, from_zero: Iterable[Rows]) -> ZeroMoveError:
    """The error for an input with a move 0. It advises counting from 0 only if that reads it."""
    first_fault, bad, count = "", 0, 0
    for rows in from_zero:
        first_fault = first_fault or next(map(rows.message, rows.faults), "")
        bad, count = bad + len(rows.faults), count + len(rows.moves)
    if bad <= few(count):
        return ZeroMoveError(message)
    cause = message.partition("; if these count")[0]
    return ZeroMoveError(f"{cause}; and counting from 0 breaks {bad:,} of the rows ({first_fault})")


def _spellings(reading: Reading, cells: Cells, usual: list[Spelling]) -> list[Spelling]:
    """Every spelling that the user's words leave open, the likeliest first."""
    orders = [reading.order] if reading.order else ORDERS
    assignments = (each for each in permutations(_commonest(cells)) if "." not in each[1:])
    symbols = [reading.symbols] if reading.symbols else list(assignments)
    relative = [reading.relative] if reading.relative or reading.symbols else [False, True]
    others = [Spelling(*each[::-1]) for each in product(relative, symbols, orders)]
    return list(dict.fromkeys(usual + others))


def _commonest(cells: Cells) -> tuple[str, ...]:
    """The three symbols in most rows. Nearly empty boards show fewer; custom gives the rest."""
    names, numbers = np.unique(np.array(cells.symbols, object), return_inverse=True)
    by_row = np.sort(numbers[cells.codes], axis=1)
    rows_with = np.bincount(by_row[np.diff(by_row, prepend=-1) != 0])
    found = [names[at] for at in np.argsort(-rows_with, kind="stable")[:3] if rows_with[at]]
    known = (symbols for symbols in _COMMON_SYMBOLS if set(found) <= set(symbols))
    return next(known, (*found, "?", "??")[:3])


def _began_as_usual(spelling: Spelling) -> bool:
    """Whether X, 1 or a colour began. If O, 2 or -1 seems to have, they may mean the opponent."""
    _, *players = spelling.symbols or LETTERS
    are_colours = all(each in _COLOURS or not each.isascii() for each in players)
    return players[0] in ("x", "1") or are_colours
