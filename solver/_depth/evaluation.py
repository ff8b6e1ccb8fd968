"""The value of a position at the horizon: its windows, already summed, plus its threats."""

import math

from cnsolve._depth.grid import Grid, threats_in
from cnsolve._depth.heuristics import ThreatRule
from cnsolve._game.rules import opponent, player_to_move
from cnsolve._jit.decorators import inline
from cnsolve._limits import MAX_SIDE

_WHOLE = math.lcm(*range(1, MAX_SIDE + 1))
"""Fractions are summed as whole parts of this, so that equal sums tie exactly."""

_ALTERNATE_LEVELS = 0x55555
_ABOUT_TO_WIN = 2000


@inline
def evaluate(grid: Grid) -> float:
    """For the grid's viewer."""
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
def _threats_by_parity(grid: Grid) -> int:
    t = grid.tuning
    closer = player_to_move(grid.cells - 1)
    opener = opponent(closer)
    closer_to_move = player_to_move(grid.discs) == closer
    total = 0  # For the opener.
    openers = closers = shared = evens = 0
    now_a = now_b = 0
    for column in range(grid.width):
        a, b = threats_in(grid, column, opener), threats_in(grid, column, closer)
        if a | b == 0:
            continue
        now_a += a & 1
        now_b += b & 1
        odd = _ALTERNATE_LEVELS << ((grid.height - grid.levels[column]) & 1)
        # A threat just above one of the opponent's never comes into play.
        a, b = a & ~1, b & ~1
        a, b = a & ~(b << 1), b & ~(a << 1)
        both = (a | b) & odd
        lowest = both & -both
        below = lowest - 1
        if b & ~odd & below:
            evens += 1
            total -= t[5]
        elif a & b & lowest:
            shared += 1
        elif a & lowest:
            openers += 1
            total += t[1]
        elif b & lowest:
            closers += 1
            total -= t[6]
        if a & ~odd & below:
            total += t[7]
        stacked = a & a >> 1
        if stacked and not b & ((stacked & -stacked) * 2 - 1):
            total += t[2]
        stacked = b & b >> 1
        if stacked and not a & ((stacked & -stacked) * 2 - 1):
            total -= t[2]
    if openers > closers or (openers == closers and shared & 1):
        total += t[0]
    elif closers > openers + 1 or shared or (evens and closers == openers):
        total -= t[3]
    elif evens:
        total -= t[8]
    if now_b if closer_to_move else now_b > 1 and not now_a:
        total -= _ABOUT_TO_WIN
    elif now_a > 1 if closer_to_move else now_a:
        total += _ABOUT_TO_WIN
    return total if grid.viewer == opener else -total
