"""The rules on bitboards. Most functions take one position, or a vector with one in each lane."""

from cnsolve._exact.layout import Layout
from cnsolve._game.rules import Board
from cnsolve._jit.decorators import inline
from cnsolve._jit.lanes import count, where
from cnsolve._jit.wide_types import Bits


@inline
def pack(layout: Layout, board: Board) -> tuple[Bits, Bits]:
    """The discs of the player to move, and of the opponent."""
    first = second = layout.nothing
    for row in range(layout.height):
        for column in range(layout.width):
            disc = board[(layout.height - 1 - row) * layout.width + column]
            bit = (layout.nothing | 1) << column * layout.stride + row
            first |= where(disc == 1, bit, 0)
            second |= where(disc == 2, bit, 0)
    return (second, first) if count(first | second) & 1 else (first, second)


@inline
def playable_cells(layout: Layout, occupied: Bits) -> Bits:
    return (occupied << 1 | layout.bottom_row) & ~occupied & layout.all_cells


@inline
def column_cells(layout: Layout, column: int) -> Bits:
    return layout.first_column << column * layout.stride


@inline
def from_lowest_up(layout: Layout, cells: Bits) -> Bits:
    """In each column, the lowest of the cells and every cell above it."""
    return (cells | layout.spare_row - cells) & layout.all_cells


@inline
def line_starts(layout: Layout, discs: Bits, step: int) -> Bits:
    """The first cell of each complete line of these discs whose cells are `step` bits apart."""
    starts = discs & discs >> step
    for length in range(2, layout.connect - 1, 2):
        starts &= (discs & discs >> step) >> length * step
    if layout.connect % 2:
        starts &= discs >> (layout.connect - 1) * step
    return starts


@inline
def has_line(layout: Layout, discs: Bits) -> bool:
    starts = layout.nothing
    for step in (1, layout.stride - 1, layout.stride, layout.stride + 1):
        starts |= line_starts(layout, discs, step)
    return bool(starts != 0)


@inline
def line_gaps(layout: Layout, discs: Bits, step: int) -> Bits:
    """The cells that would complete a line of these discs in one direction."""
    # With lines of 4, a gap is the _ of _XXX, X_XX, XX_X or XXX_. Start with all the discs after
    # the gap; each round adds the pattern with one more disc before it.
    others = layout.connect - 1
    run_before = discs << step
    gaps = discs >> others * step
    for before in range(1, others):
        gaps = (gaps | run_before) & discs >> (others - before) * step
        run_before &= discs << (before + 1) * step
    return gaps | run_before


@inline
def threat_cells(layout: Layout, discs: Bits, occupied: Bits) -> Bits:
    """The empty cells, playable now or not, where one more disc would complete a line."""
    threats = discs << 1
    for below in range(2, layout.connect):
        threats &= discs << below
    threats |= line_gaps(layout, discs, layout.stride - 1)
    threats |= line_gaps(layout, discs, layout.stride)
    threats |= line_gaps(layout, discs, layout.stride + 1)
    return threats & layout.all_cells & ~occupied


@inline
def non_losing_moves(playable: Bits, opponent_threats: Bits) -> Bits:
    """The moves after which the opponent cannot win at once."""
    must_block = playable & opponent_threats
    candidates = where(must_block == 0, playable, must_block)
    cannot_block_all = must_block & must_block - 1 != 0
    return where(cannot_block_all, 0, candidates & ~(opponent_threats >> 1))


@inline
def mirrored(layout: Layout, cells: Bits) -> Bits:
    image = cells & 0
    for column in range(layout.width):
        one_column = cells >> column * layout.stride & layout.first_column
        image |= one_column << (layout.width - 1 - column) * layout.stride
    return image
