"""Guesses who will be forced to play beneath the other's threat once the board fills up.

The *closer* is the player who would place the last disc, and the *opener* is the other. A row is
odd or even by how many rows lie above it. By always replying in the same column, the closer gets
every even row. So the opener needs a threat in an odd row: that takes an odd number of cells out
of play, which changes who runs out of safe moves first.
"""

from typing import NamedTuple

from cnsolve._depth.grid import ALTERNATE_LEVELS, Grid, threats_in
from cnsolve._game.rules import closer_of, opponent
from cnsolve._jit.decorators import inline


class Standing(NamedTuple):
    """How many columns have each kind of threat that would be reached first."""

    stacked: int
    """The opener's, less the closer's."""
    openers_odd: int
    openers_even: int
    closers_odd: int
    closers_even: int
    shared_odd: int
    openers_now: int
    """Those that are playable."""
    closers_now: int


@inline
def threats_by_role(grid: Grid, column: int) -> tuple[int, int]:
    """The opener's, and the closer's."""
    closer = closer_of(grid.cells)
    return threats_in(grid, column, opponent(closer)), threats_in(grid, column, closer)


@inline
def threat_standing(grid: Grid) -> Standing:
    stacked = openers_odd = openers_even = closers_odd = closers_even = shared_odd = 0
    openers_now = closers_now = 0
    for column in range(grid.width):
        openers, closers = threats_by_role(grid, column)
        if openers | closers == 0:
            continue
        # A threat that is playable now will be blocked now. One just above the other player's
        # threat is ignored, since theirs is reached first.
        openers_now, closers_now = openers_now + (openers & 1), closers_now + (closers & 1)
        openers, closers = openers & ~1, closers & ~1
        openers, closers = openers & ~(closers << 1), closers & ~(openers << 1)
        stacked += _has_stack(openers, closers) - _has_stack(closers, openers)

        odd_rows = ALTERNATE_LEVELS << ((grid.height - grid.levels[column]) & 1)
        first_odd = _lowest((openers | closers) & odd_rows)
        even_rows_beneath = ~odd_rows & (first_odd - 1)
        openers_even += openers & even_rows_beneath != 0
        if closers & even_rows_beneath:
            closers_even += 1
        elif openers & closers & first_odd:
            shared_odd += 1
        elif openers & first_odd:
            openers_odd += 1
        elif closers & first_odd:
            closers_odd += 1
    return Standing(
        stacked,
        openers_odd,
        openers_even,
        closers_odd,
        closers_even,
        shared_odd,
        openers_now,
        closers_now,
    )


@inline
def endgame_result(standing: Standing) -> int:
    """1 if the opener wins when no more threats are made, -1 if the closer does, and else 0."""
    odd_lead = standing.openers_odd - standing.closers_odd
    if odd_lead > 0 or (odd_lead == 0 and standing.shared_odd & 1):
        return 1
    if odd_lead < -1 or standing.shared_odd or (odd_lead == 0 and standing.closers_even):
        return -1
    return 0


@inline
def _lowest(threats: int) -> int:
    return threats & -threats


@inline
def _has_stack(own: int, other: int) -> bool:
    """Whether filling the column forces a win: one own threat is directly above another, and the
    other player has none at or below the lower one."""
    stack = _lowest(own & own >> 1)
    return stack != 0 and other & (2 * stack - 1) == 0
