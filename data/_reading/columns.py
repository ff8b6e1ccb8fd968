"""Finding where a table keeps its positions: by name if it can, or else by content."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, groupby

import pyarrow as pa

from cnsolve._game.notation import BITBOARDS
from cnsolve._game.reading.choosing import Evidence, few
from cnsolve._game.reading.spelling import DIGITS, UCI_SYMBOLS, Reading, symbol
from cnsolve._support.errors import DatasetError, ZeroMoveError
from cnsolve._support.progress import notices
from cnsolve.data._reading.table import Table, listed, plain
from cnsolve.data._reading.values import read_cell_columns, read_values

MOVES_NAMES = ("moves", "move_string", "move_sequence", "sequence", "position")
BOARD_NAMES = ("board", "grid")

_LONGEST_SYMBOL = 40
_LONGEST_COUNT = 3
"""In characters. Counters and scores can pass for games as short as this."""


@dataclass(frozen=True)
class PositionColumns:
    names: list[str]
    """Each holds the whole position, unless `are_cells`."""
    are_cells: bool = False


def is_position(reading: Reading, text: str) -> bool:
    """Whether text is a game, perhaps with the wrong base, or cells in any spelling."""
    faults = read_values(reading, [text]).faults
    return not faults or isinstance(faults[0], ZeroMoveError)


class ColumnFinder:
    """Decides from the first rows of a table."""

    def __init__(self, table: Table, reading: Reading) -> None:
        self._table, self._reading, self._geometry = table, reading, reading.geometry
        self._sample = table.sample()
        self._symbols = {
            name: [symbol(text[:_LONGEST_SYMBOL]) for text in texts]
            for name, texts in self._sample.items()
        }

    def given(self, column: str) -> PositionColumns:
        first, cells = self._table.column(column), self._geometry.cells
        if first in self._bitboards():
            raise self._error(BITBOARDS)
        runs = [run[run.index(first) :] for run in self._cell_runs(cells // 2) if first in run]
        for run in runs:
            if len(run) >= cells:
                return PositionColumns(self._in_order(run[:cells]), are_cells=True)
        if runs and self._is_one_cell(first):
            raise self._error(
                f"{first!r} holds single cells, but does not start a board of {self._geometry}"
            )
        return PositionColumns([first])

    def named_or_cells(self) -> PositionColumns | None:
        """A column of a usual name, or moves and a board, or else a column for each cell."""
        bitboards = self._bitboards()
        names = [n for n in self._table.find(MOVES_NAMES + BOARD_NAMES) if n not in bitboards]
        for name in [name for name in names if self._counts_moves(name)]:
            notices.info("%s: %r holds counts, not games", self._table.name, name)
            names.remove(name)
        if len(names) > 1:
            names = self._with_positions(names) or names[:1]
        if len(names) > 1 and [plain(name) in BOARD_NAMES for name in names] != [False, True]:
            raise self._ambiguous(names)
        if names and (self._with_positions(names) or not self._cell_runs(self._geometry.cells)):
            return PositionColumns(names)
        for run in self._cell_runs(self._geometry.cells):
            return PositionColumns(self._in_order(self._board_within(run)), are_cells=True)
        if bitboards:
            raise self._error(BITBOARDS)
        return None

    def found(self) -> PositionColumns:
        if found := self.named_or_cells():
            return found
        if len(self._sample) == 1:
            return PositionColumns(list(self._sample))
        names = self._with_positions(name for name in self._sample if not self._is_short(name))
        if len(names) > 1:
            raise self._ambiguous(names)
        if not names:
            raise self._error(
                f"found no positions of {self._geometry} in {listed(list(self._sample))}; "
                "name their column with `column`, or check `geometry`"
            )
        notices.info("%s: reading the positions in %r", self._table.name, names[0])
        return PositionColumns(names)

    def _with_positions(self, names: Iterable[str]) -> list[str]:
        """The columns that mostly hold positions: in a usual spelling, if any column does."""
        usual, others = [], []
        for name in names:
            rows = read_values(self._reading, [text for text in self._sample[name] if text])
            rows.spell(self._reading.usual)
            bad = sum(not isinstance(fault, ZeroMoveError) for fault in rows.faults.values())
            if 2 * bad <= len(rows.moves) > 0:
                usual.append(name)
            elif Evidence(self._reading, [rows], self._reading.usual).fits():
                others.append(name)
        return usual or others

    def _cell_runs(self, shortest: int) -> list[list[str]]:
        """Each run of neighbouring columns that mostly hold the same three symbols."""
        counts = Counter(chain.from_iterable(self._symbols.values()))
        commonest = tuple(each for each, _ in counts.most_common(3))
        runs = []
        for three in filter(None, (self._reading.symbols, UCI_SYMBOLS, DIGITS, commonest)):
            holds = {
                name: _mostly(s in three for s in each) for name, each in self._symbols.items()
            }
            runs += [list(run) for are_cells, run in groupby(holds, holds.get) if are_cells]
        return [run for run in runs if len(run) >= max(shortest, 2)]

    def _board_within(self, run: list[str]) -> list[str]:
        """Tells the board from a neighbour such as the winner: by headings, or by the rules."""
        geometry = self._geometry
        windows = [run[at:][: geometry.cells] for at in range(len(run) - geometry.cells + 1)]
        windows = [each for each in windows if len(set(map(_pattern, each))) == 1] or windows
        # As many spare cells as that could be a row or column of a larger board.
        if len(windows) > min(geometry.width, geometry.height):
            raise DatasetError(
                f"{self._table.name} has {len(run)} columns of cells, but {geometry} has "
                f"{geometry.cells}; give `geometry`, or name the first cell's with `column`"
            )
        fitting = [self._tried(each).closest()[0].good for each in windows]
        enough = max(fitting) - few(len(self._sample[run[0]]))
        best = [each for each, rows in zip(windows, fitting, strict=True) if rows >= enough]
        if len(best) > 1:
            raise self._error(
                f"the cells could start at any of {listed([each[0] for each in best])}; "
                "choose with `column`"
            )
        return best[0]

    def _in_order(self, names: list[str]) -> list[str]:
        """Tools sort columns, as in `c1`, `c10`, `c11`. Their headings then give the true order."""
        by_number = sorted(names, key=lambda name: re.sub("[0-9]+", lambda n: n[0].zfill(9), name))
        have_one_stem = len({re.sub("[0-9]+", "0", name, count=1) for name in names}) == 1
        if by_number == names or not (have_one_stem or by_number == names[::-1]):
            return names
        is_usual = any(each.spelling in self._reading.usual for each in self._tried(names).fits())
        return names if is_usual else by_number

    def _tried(self, names: list[str]) -> Evidence:
        columns = [pa.chunked_array([self._sample[name]], pa.string()) for name in names]
        rows = read_cell_columns(self._geometry, columns)
        return Evidence(self._reading, [rows], self._reading.usual)

    def _counts_moves(self, name: str) -> bool:
        """Whether a column of short numbers stands beside positions that are not those games."""
        texts = self._sample[name]
        if not self._is_short(name) or not _mostly(text.isdecimal() for text in texts):
            return False
        for discs, is_board in self._disc_counts():
            pairs = list(zip(texts, discs, strict=True))
            if _mostly(len(text.strip("-")) in counts for text, counts in pairs):
                return False
            if is_board or _mostly(text in map(str, counts) for text, counts in pairs):
                return True
        return False

    def _disc_counts(self) -> Iterable[tuple[list[set[int]], bool]]:
        """For each other place that holds positions, how many discs each of its rows may have."""
        cells = self._geometry.cells
        for run in self._cell_runs(cells)[:1]:
            boards = zip(*(self._symbols[name] for name in run), strict=True)
            spare = range(len(run) - cells + 1)
            yield (
                [{cells - n + k for n in Counter(b).values() for k in spare} for b in boards],
                True,
            )
        for name in self._with_positions(n for n in self._sample if not self._is_short(n)):
            rows = read_values(self._reading, self._sample[name])
            discs = [{int((board != 0).sum())} for board in rows.boards]
            for row, codes in zip(
                rows.cell_rows, rows.cells.codes if rows.cells else (), strict=True
            ):
                discs[row] = {cells - n for n in Counter(codes.tolist()).values()}
            yield discs, False

    def _bitboards(self) -> list[str]:
        """The columns of numbers that are named as bitboards, or whose bits lie within a mask's."""
        numbers = {
            name: list(map(int, texts))
            for name, texts in self._sample.items()
            if re.search("bit_?board|mask|pos|board", plain(name))
            and all(re.fullmatch("[0-9]{1,99}", text) for text in texts)
        }
        found = [name for name in numbers if re.search("bit_?board", plain(name))]
        for mask in (name for name in numbers if plain(name).endswith("mask")):
            for name in numbers.keys() - {mask}:
                pairs = zip(numbers[name], numbers[mask], strict=True)
                if not re.search("[0-9]", name) and _mostly(
                    own & ~all_ == 0 for own, all_ in pairs
                ):
                    found += [name, mask]
        return found

    def _is_one_cell(self, name: str) -> bool:
        return len(set(self._symbols[name])) <= 3 + few(len(self._sample[name])) and (
            max(map(len, self._symbols[name])) <= 2 or not self._with_positions([name])
        )

    def _is_short(self, name: str) -> bool:
        return max(map(len, self._sample[name])) <= _LONGEST_COUNT

    def _ambiguous(self, names: list[str]) -> DatasetError:
        return self._error(
            f"the positions could be in any of {listed(names)}; choose with `column`"
        )

    def _error(self, reason: str) -> DatasetError:
        return DatasetError(f"{self._table.name}: {reason}")


def _pattern(heading: str) -> str:
    """What the headings of one board's cells share: `pos_01` and `pos_42`, or `a1` and `g6`."""
    return re.sub("[0-9]+", "0", re.sub("^[a-z](?=[0-9])", "a", heading.lower()))


def _mostly(answers: Iterable[bool]) -> bool:
    votes = list(answers)
    return 2 * sum(votes) >= len(votes) > 0
