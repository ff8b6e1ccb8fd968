"""Where each cell is in a bitboard, and the masks that follow. Kernels see them as constants.

Cells run column by column, from the bottom. A spare bit tops each column and is never a disc, so
no line wraps round and no carry crosses into the next column. On 7x6:

     6 13 20 27 34 41 48    spare
     5 12 19 26 33 40 47
     4 11 18 25 32 39 46
     3 10 17 24 31 38 45
     2  9 16 23 30 37 44
     1  8 15 22 29 36 43
     0  7 14 21 28 35 42
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from cnsolve._jit.constants import BitsValue, Constants, NumbersValue
from cnsolve._jit.wide_types import WORD_BITS, Bits, Numbers, rounded_lanes

FACT_BITS = 20
"""The bits of a transposition table entry that hold bounds and effort. The rest hold key bits."""
IMPLIED_KEY_BITS = 12
"""The bits of a key that an entry leaves out, because its place in the table implies them."""


@dataclass(frozen=True)
class Layout(Constants):
    width: int
    height: int
    connect: int

    @property
    def cells(self) -> int:
        return self.width * self.height

    @property
    def stride(self) -> int:
        """The distance in bits from a cell to its right-hand neighbour."""
        return self.height + 1

    @property
    def nothing(self) -> Bits:
        return self._rows([])

    @property
    def all_cells(self) -> Bits:
        return self._rows(range(self.height))

    @property
    def bottom_row(self) -> Bits:
        return self._rows([0])

    @property
    def spare_row(self) -> Bits:
        return self._rows([self.height])

    @property
    def top_parity_rows(self) -> Bits:
        """The top row and every second row below it."""
        return self._rows(range(self.height - 1, -1, -2))

    @property
    def first_column(self) -> Bits:
        """The cells of the leftmost column, and its spare bit."""
        return BitsValue(self._words, self._column(0))

    @property
    def columns(self) -> Bits:
        """A vector whose lane i holds the mask of column i."""
        padding = (0,) * (self._lanes - self.width)
        return BitsValue(self._words, (*map(self._column, range(self.width)), *padding))

    @property
    def lane_numbers(self) -> Numbers:
        return NumbersValue(tuple(range(self._lanes)))

    @property
    def off_centre(self) -> Numbers:
        """Each column's distance from the middle, in half columns: 6 4 2 0 2 4 6 on 7x6."""
        return NumbersValue(tuple(abs(2 * lane + 1 - self.width) for lane in range(self._lanes)))

    @property
    def word(self) -> Bits:
        """A zero of one word, passed to functions that need to be told a width."""
        return BitsValue(1, 0)

    @property
    def entry(self) -> Bits:
        """Likewise, a zero as wide as a table entry."""
        return BitsValue(self.entry_words, 0)

    @property
    def entry_words(self) -> int:
        return math.ceil((self.width * self.stride - IMPLIED_KEY_BITS + FACT_BITS) / WORD_BITS)

    @property
    def bucket_entries(self) -> int:
        """The entries in a bucket of the far table. A position may use any in its bucket."""
        return 2 if self.entry_words == 1 else (self.bucket_words - 1) // self.entry_words

    @property
    def bucket_words(self) -> int:
        """A power of two. If entries take several words, the last word is a version count."""
        return 2 if self.entry_words == 1 else 1 << (2 * self.entry_words).bit_length()

    @property
    def _words(self) -> int:
        return math.ceil(self.width * self.stride / WORD_BITS)

    @property
    def _lanes(self) -> int:
        return rounded_lanes(self.width)

    def _rows(self, rows: Iterable[int]) -> Bits:
        bits = (1 << column * self.stride + row for row in rows for column in range(self.width))
        return BitsValue(self._words, sum(bits))

    def _column(self, column: int) -> int:
        return (1 << self.stride) - 1 << column * self.stride
