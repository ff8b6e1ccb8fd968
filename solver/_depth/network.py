"""The grid of the `learned` heuristic: a running sum of its features' vectors, and the network.

A window's code is its two counts of discs, with its pattern (features.py) in the bits above them.
"""

from typing import Annotated

import numpy as np

from cnsolve._depth.grid import (
    MAX_CELLS,
    Evaluator,
    add_disc,
    grid_fields,
    list_moves,
    note_window,
    remove_disc,
    remove_marks,
    result,
)
from cnsolve._depth.hot_cells import (
    HotGrid,
    carry_near_threats_over,
    list_features,
    note_near_threat,
)
from cnsolve._depth.search import IN_PLAY
from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import closer_of, player_to_move
from cnsolve._heuristics.features import (
    CLOSER,
    MOST_PATTERNS,
    MOST_ROWS,
    OPENER,
    PLAYABLE,
    blank_pattern,
    cell_pattern,
    column_row,
    features,
)
from cnsolve._heuristics.network import ACTIVATION_BITS, HIDDEN_UNITS, UNITS, WEIGHT_BITS, Network
from cnsolve._heuristics.window_codes import BOTH_COUNTS, Window, counted
from cnsolve._jit.decorators import inline, subroutine
from cnsolve._jit.records import Int16s, Int32s, new_record, widened
from cnsolve._jit.vectors import Vector, dot, load_row, rectified, store_row
from cnsolve._support.limits import MAX_SIDE

PATTERN_SHIFT = BOTH_COUNTS.bit_length()
PER_LOG_ODDS = 100
FORCED_WIN = 10_000
"""Less one for each forced move that it takes. The network's own values stay below all of these."""
_STRONGEST_OPINION = FORCED_WIN - MAX_CELLS - 1
_BECOMES_PLAYABLE = 3
"""A cell's mark after those of the two players."""


class NetworkGrid(HotGrid):
    vectors: Annotated[Int16s, MOST_ROWS, UNITS]
    sums: Annotated[Int16s, MAX_CELLS + 1, UNITS]
    """The vectors of the windows and columns, added up for each number of discs."""
    hidden_weights: Annotated[Int16s, 2 * HIDDEN_UNITS, UNITS]
    hidden_biases: Annotated[Int32s, 2 * HIDDEN_UNITS]
    output_weights: Annotated[Int32s, 2 * HIDDEN_UNITS]
    output_biases: Annotated[Int32s, 2]
    pattern_rows: Annotated[Int16s, MOST_PATTERNS]
    forced_moves: Annotated[Int16s, MAX_CELLS + 1, MAX_SIDE]


def new_network_grid(geometry: Geometry, network: Network) -> NetworkGrid:
    closer, bottom_row = closer_of(geometry.cells), geometry.cells - geometry.width

    def playable(window: Window, cell: int) -> int:
        return cell_pattern(window, cell, PLAYABLE) << PATTERN_SHIFT

    def disc(window: Window, cell: int, player: int) -> int:
        pattern = cell_pattern(window, cell, CLOSER if player == closer else OPENER)
        return counted(1, player) + (pattern << PATTERN_SHIFT) - playable(window, cell)

    def empty_code(window: Window) -> int:
        on_floor = sum(playable(window, cell) for cell in window.cells if cell >= bottom_row)
        return (blank_pattern(window) << PATTERN_SHIFT) + on_floor

    def marks(window: Window, cell: int) -> tuple[int, ...]:
        return disc(window, cell, 1), disc(window, cell, 2), playable(window, cell)

    pattern_rows = features(geometry.connect).pattern_rows
    grid = new_record(
        NetworkGrid, **grid_fields(geometry, empty_code, marks), pattern_rows=pattern_rows
    )
    install(grid, network)
    return grid


def install(grid: NetworkGrid, network: Network) -> None:
    parts = features(int(grid.connect)).parts
    grid.vectors[: len(parts)] = sum(network.part_vectors[each] for each in parts.T)
    grid.sums[0] = int(grid.width) * grid.vectors[column_row(grid.height)]
    grid.hidden_weights[:] = network.hidden_weights.reshape(-1, UNITS)
    grid.hidden_biases[:] = network.hidden_biases.ravel()
    grid.output_weights[:] = network.output_weights.ravel()
    grid.output_biases[:] = network.output_biases


@subroutine
def _place(grid: NetworkGrid, cell: int, player: int) -> None:
    cells_above = grid.height - 1 - grid.level_of[cell]
    sums = load_row(grid.sums, grid.discs)
    sums += _change(grid, column_row(cells_above + 1), column_row(cells_above))
    add_disc(grid, cell, player)
    carry_near_threats_over(grid, cell)
    for link in range(grid.link_counts[cell]):
        sums += _add_mark(grid, cell, link, player)
        window = grid.links[cell, link, 0]
        note_window(grid, window, grid.codes[window], player)
        note_near_threat(grid, window, grid.codes[window], player)
    if cells_above:
        for link in range(grid.link_counts[cell - grid.width]):
            sums += _add_mark(grid, cell - grid.width, link, widened(_BECOMES_PLAYABLE))
    store_row(grid.sums, grid.discs, sums)


@inline
def _add_mark(grid: NetworkGrid, cell: int, link: int, mark: int) -> Vector:
    """Updates one window's code, and returns the change in its vector."""
    window = grid.links[cell, link, 0]
    old = grid.codes[window]
    new = old + grid.links[cell, link, mark]
    grid.codes[window] = new
    return _change(grid, window_row(grid, widened(old)), window_row(grid, new))


@inline
def window_row(grid: NetworkGrid, code: int) -> int:
    return widened(grid.pattern_rows[np.uint64(code) >> np.uint64(PATTERN_SHIFT)])


@inline
def _change(grid: NetworkGrid, old_row: int, new_row: int) -> Vector:
    return load_row(grid.vectors, new_row) - load_row(grid.vectors, old_row)


@inline
def _undo(grid: NetworkGrid, cell: int) -> None:
    remove_disc(grid, cell)
    if cell >= grid.width:
        remove_marks(grid, cell - grid.width, widened(_BECOMES_PLAYABLE))


@subroutine
def _evaluate(grid: NetworkGrid) -> float:
    """Plays out any forced moves first, so the network need judge only quiet positions."""
    start = grid.discs
    ending = play_forced_moves(grid)
    value = _opinion(grid) if ending == IN_PLAY else ending * (FORCED_WIN - (grid.discs - start))
    if player_to_move(grid.discs) != grid.viewer:
        value = -value
    while grid.discs > start:
        _undo(grid, widened(grid.forced_moves[grid.discs - 1, 0]))
    return float(value)


@inline
def play_forced_moves(grid: NetworkGrid) -> int:
    """Goes on while a move wins, or all others lose at once. Returns the result for the mover."""
    while result(grid) == IN_PLAY and list_moves(grid, 2, grid.forced_moves[grid.discs]) == 1:
        _place(grid, widened(grid.forced_moves[grid.discs, 0]), player_to_move(grid.discs))
    return result(grid)


@inline
def _opinion(grid: NetworkGrid) -> int:
    """The network's value for the mover, in hundredths of the log odds of winning."""
    sums = load_row(grid.sums, grid.discs)
    for index in range(list_features(grid)):
        sums += load_row(grid.vectors, grid.feature_rows[index])
    inputs, role = rectified(sums), (grid.cells - grid.discs) & 1
    output = widened(grid.output_biases[role])
    for unit in range(role * HIDDEN_UNITS, (role + 1) * HIDDEN_UNITS):
        hidden = dot(inputs, load_row(grid.hidden_weights, unit)) + grid.hidden_biases[unit]
        output += max(hidden >> WEIGHT_BITS, 0) * grid.output_weights[unit]
    value = output * PER_LOG_ODDS >> ACTIVATION_BITS + WEIGHT_BITS
    return max(-_STRONGEST_OPINION, min(value, _STRONGEST_OPINION))


BY_NETWORK = Evaluator(_place, _undo, _evaluate, stored_depth=1)
