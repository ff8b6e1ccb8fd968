"""The grid of a heuristic that adds up weights: a running total for windows, plus the threats."""

import math
from typing import Annotated

from cnsolve._depth.grid import (
    MAX_CELLS,
    Evaluator,
    Grid,
    add_disc,
    distances_from_centre,
    grid_fields,
    note_window,
    remove_disc,
    threats_in,
)
from cnsolve._depth.zugzwang import endgame_result, threat_standing
from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import closer_of, opponent, player_to_move
from cnsolve._heuristics.heuristic import Threat, ThreatRule, Weights
from cnsolve._heuristics.window_codes import CODES
from cnsolve._jit.decorators import inline, subroutine
from cnsolve._jit.records import Int16s, Int32s, Int64s, new_record
from cnsolve._support.limits import MAX_SIDE

_WHOLE = math.lcm(*range(1, MAX_SIDE + 1))
"""A common denominator for the fractions 1/k. Summing integers lets equal sums tie exactly."""

_ABOUT_TO_WIN = 10_000


class WeightedGrid(Grid):
    threat_rule: int
    threat_worth: Annotated[Int32s, len(Threat)]
    column_worth: Annotated[Int32s, MAX_SIDE]
    window_worth: Annotated[Int16s, 2, CODES]
    totals: Annotated[Int64s, MAX_CELLS + 1]
    """The worth of all windows and discs, for each number of discs."""


def new_weighted_grid(geometry: Geometry, weights: Weights) -> WeightedGrid:
    return new_record(
        WeightedGrid,
        **grid_fields(
            geometry,
            lambda window: window.empty_code,
            lambda window, cell: (window.mark(cell, 1), window.mark(cell, 2)),
        ),
        threat_rule=weights.threat_rule,
        threat_worth=weights.threats,
        column_worth=weights.centre_disc * (distances_from_centre(geometry.width) < 1),
        window_worth=weights.window_table(geometry),
    )


@subroutine
def _place(grid: WeightedGrid, cell: int, player: int) -> None:
    worth, for_disc = grid.window_worth[grid.viewer - 1], grid.column_worth[grid.column_of[cell]]
    total = grid.totals[grid.discs] + (for_disc if player == grid.viewer else -for_disc)
    add_disc(grid, cell, player)
    for link in range(grid.link_counts[cell]):
        window = grid.links[cell, link, 0]
        old = grid.codes[window]
        new = old + grid.links[cell, link, player]
        grid.codes[window] = new
        total += worth[new] - worth[old]
        note_window(grid, window, new, player)
    grid.totals[grid.discs] = total


@inline
def _evaluate(grid: WeightedGrid) -> float:
    total = float(grid.totals[grid.discs])
    if grid.threat_rule == ThreatRule.BY_DROPS.value:
        return total + _threats_by_drops(grid) / _WHOLE
    if grid.threat_rule == ThreatRule.BY_PARITY.value:
        return total + _threats_by_parity(grid)
    return total


@inline
def _threats_by_drops(grid: Grid) -> int:
    total = 0
    for column in range(grid.width):
        own = threats_in(grid, column, grid.viewer)
        other = threats_in(grid, column, opponent(grid.viewer))
        drops = 1
        while own | other and not own & other & 1:
            total += ((own & 1) - (other & 1)) * (_WHOLE // drops)
            own, other, drops = own >> 1, other >> 1, drops + 1
    return total


@inline
def _threats_by_parity(grid: WeightedGrid) -> int:
    standing, worth = threat_standing(grid), grid.threat_worth
    ending = endgame_result(standing)
    total: int = (
        standing.stacked * worth[Threat.STACKED.value]
        + standing.openers_odd * worth[Threat.OPENERS_ODD.value]
        + standing.openers_even * worth[Threat.OPENERS_EVEN.value]
        - standing.closers_odd * worth[Threat.CLOSERS_ODD.value]
        - standing.closers_even * worth[Threat.CLOSERS_EVEN.value]
        + (ending > 0) * worth[Threat.OPENERS_ENDGAME.value]
        - (ending < 0) * worth[Threat.CLOSERS_ENDGAME.value]
    )
    opener = opponent(closer_of(grid.cells))
    if player_to_move(grid.discs) == opener:
        total += _about_to_win(standing.openers_now, standing.closers_now)
    else:
        total -= _about_to_win(standing.closers_now, standing.openers_now)
    return total if grid.viewer == opener else -total


@inline
def _about_to_win(movers: int, others: int) -> int:
    """The mover wins with one playable threat, and otherwise loses to two of the opponent's."""
    return _ABOUT_TO_WIN if movers else -_ABOUT_TO_WIN if others > 1 else 0


BY_WEIGHTS = Evaluator(_place, remove_disc, _evaluate, stored_depth=2)
