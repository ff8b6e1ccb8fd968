"""A grid that keeps its near-threats, and lists the features of its hot cells (features.py)."""

from typing import Annotated

from cnsolve._depth.grid import ALTERNATE_LEVELS, MAX_CELLS, MAX_WINDOWS, Grid, landing
from cnsolve._depth.zugzwang import endgame_result, threat_standing, threats_by_role
from cnsolve._game.rules import EMPTY, closer_of
from cnsolve._heuristics.features import (
    NEAR_TWICE,
    THREAT,
    as_target,
    as_trigger,
    cell_row,
    lower_threats_row,
    standing_row,
)
from cnsolve._heuristics.window_codes import BOTH_COUNTS, counted
from cnsolve._jit.decorators import inline
from cnsolve._jit.records import Int8s, Int16s, Int64s, widened
from cnsolve._support.limits import MAX_SIDE

_CELL_BITS = 16
_A_CELL = (1 << _CELL_BITS) - 1


class HotGrid(Grid):
    near_threat_counts: Annotated[Int64s, MAX_CELLS + 1]
    near_threats: Annotated[Int64s, MAX_CELLS + 1, MAX_WINDOWS]
    """For each number of discs. Each holds its owner's role and its two gaps."""

    # What `list_features` works with.
    heats: Annotated[Int8s, MAX_CELLS + 2 * MAX_SIDE]
    """With a row of cold cells above the board and one below it. All are cold between calls."""
    hot_cells: Annotated[Int16s, MAX_CELLS + 1]
    trigger_rows: Annotated[Int16s, MAX_CELLS, 2]
    target_rows: Annotated[Int16s, MAX_CELLS, 2]
    feature_rows: Annotated[Int16s, 2 * (MAX_CELLS + MAX_WINDOWS) + 1]


@inline
def carry_near_threats_over(grid: HotGrid, cell: int) -> None:
    """Keeps those that the disc just added in this cell has left as they were."""
    count = 0
    for index in range(grid.near_threat_counts[grid.discs - 1]):
        near_threat = grid.near_threats[grid.discs - 1, index]
        _, one, other = _unpacked(near_threat)
        grid.near_threats[grid.discs, count] = near_threat
        count += (one != cell) & (other != cell)
    grid.near_threat_counts[grid.discs] = count


@inline
def note_near_threat(grid: HotGrid, window: int, code: int, player: int) -> None:
    """Records the near-threat, if any, that the player has just made in this window."""
    if code & BOTH_COUNTS == counted(grid.connect - 2, player):
        near_threat, cell = widened(player == closer_of(grid.cells)), grid.spans[window, 0]
        for _ in range(grid.connect):
            if grid.board[cell] == EMPTY:
                near_threat = near_threat << _CELL_BITS | cell
            cell += grid.spans[window, 1]
        grid.near_threats[grid.discs, grid.near_threat_counts[grid.discs]] = near_threat
        grid.near_threat_counts[grid.discs] += 1


@inline
def _unpacked(near_threat: int) -> tuple[int, int, int]:
    """1 if it is the closer's and 0 if the opener's, and its gaps."""
    return near_threat >> 2 * _CELL_BITS, near_threat >> _CELL_BITS & _A_CELL, near_threat & _A_CELL


@inline
def list_features(grid: HotGrid) -> int:
    """Writes to `feature_rows` all but those of windows and columns, and returns their number."""
    grid.feature_rows[0] = _standing_row(grid)
    hot_count, count = _heat_cells(grid), 1
    for index in range(hot_count):
        count = _describe_cell(grid, widened(grid.hot_cells[index]), count)
    for index in range(grid.near_threat_counts[grid.discs]):
        role, one, other = _unpacked(grid.near_threats[grid.discs, index])
        grid.feature_rows[count] = grid.trigger_rows[one, role] + grid.target_rows[other, role]
        grid.feature_rows[count + 1] = grid.trigger_rows[other, role] + grid.target_rows[one, role]
        # It adds nothing if either gap is its owner's threat already.
        at_most = max(_for(role, _heat(grid, one)), _for(role, _heat(grid, other)))
        count += 2 * (at_most != THREAT)
    for index in range(hot_count):
        grid.heats[grid.hot_cells[index] + MAX_SIDE] = 0
    return count


@inline
def _standing_row(grid: HotGrid) -> int:
    standing = threat_standing(grid)
    return standing_row(
        endgame_result(standing),
        standing.openers_odd - standing.closers_odd,
        standing.shared_odd,
        standing.closers_even,
        standing.stacked,
    )


@inline
def _heat_cells(grid: HotGrid) -> int:
    """Fills in `heats` and `hot_cells`, and returns the number of those."""
    count = 0
    for index in range(grid.near_threat_counts[grid.discs]):
        role, one, other = _unpacked(grid.near_threats[grid.discs, index])
        for gap in one, other:
            rise = _for(role, _heat(grid, gap)) < NEAR_TWICE
            count = _warm(grid, gap, _heat(grid, gap) + (rise << 2 * role), count)
    for column in range(grid.width):
        openers, closers = threats_by_role(grid, column)
        cell = landing(grid, column)
        while openers | closers:
            heat = _heat(grid, cell) | (openers & 1) * THREAT | (closers & 1) * THREAT << 2
            count = _warm(grid, cell, heat, count)
            openers, closers, cell = openers >> 1, closers >> 1, cell - grid.width
    return count


@inline
def _warm(grid: HotGrid, cell: int, heat: int, count: int) -> int:
    grid.hot_cells[count] = cell
    count += (_heat(grid, cell) == 0) & (heat != 0)
    grid.heats[cell + MAX_SIDE] = heat
    return count


@inline
def _describe_cell(grid: HotGrid, cell: int, count: int) -> int:
    """Adds the cell's own features, and notes what it is as a trigger and as a target."""
    column, level = widened(grid.column_of[cell]), grid.level_of[cell]
    depth, is_odd = level - grid.levels[column], (grid.height - 1 - level) & 1
    heat = _heat(grid, cell)
    under, above = _heat(grid, cell + grid.width), _heat(grid, cell - grid.width)
    openers, closers = threats_by_role(grid, column)
    lower = _parities(openers, depth, is_odd) | _parities(closers, depth, is_odd) << 2
    for role in range(2):
        other = 1 - role
        grid.trigger_rows[cell, role] = as_trigger(role, depth, is_odd, _for(other, above))
        grid.target_rows[cell, role] = as_target(
            depth, is_odd, _for(role, above), _for(other, heat), under, _for(other, lower)
        )
    grid.feature_rows[count] = cell_row(heat, under, is_odd, depth)
    grid.feature_rows[count + 1] = lower_threats_row(heat, is_odd, lower)
    return count + 1 + (lower != 0)


@inline
def _parities(threats: int, depth: int, is_odd: int) -> int:
    """Of the threats under a cell: 1 if any is in an even row, plus 2 if any is in an odd one."""
    lower, odd_rows = threats & (1 << depth) - 1, ALTERNATE_LEVELS << (depth + is_odd + 1 & 1)
    return (lower & ~odd_rows != 0) + 2 * (lower & odd_rows != 0)


@inline
def _heat(grid: HotGrid, cell: int) -> int:
    return widened(grid.heats[cell + MAX_SIDE])


@inline
def _for(role: int, both: int) -> int:
    """One role's two bits."""
    return both >> 2 * role & 3
