"""Listing every unfinished position, ply by ply, with one line that reaches each."""

import numpy as np

from cnsolve._game.geometry import Geometry
from cnsolve._game.keys import PositionSet
from cnsolve._game.lines import IN_PLAY, Lines, lengths, replayed

_CELLS_A_STEP = 1 << 22
"""Replayed at a time, so that Ctrl-C gets its turn."""

_SETTLED = 100_000
_STEEPEST_SLOWING = 0.3
"""Past _SETTLED positions, the growth from ply to ply falls by 0.1 to 0.2 each ply."""


class Census:
    """The positions that follow from the openings, as long as they number at most `limit`."""

    def __init__(self, geometry: Geometry, openings: Lines, limit: int) -> None:
        self._geometry = geometry
        self._openings = openings
        self._limit = limit
        self._levels: list[Lines] = []

    def level(self, ply: int) -> Lines | None:
        """The `(n, ply)` lines of a ply, or None if the list would be too long."""
        while len(self._levels) <= ply:
            if self._least_total(ply) > self._limit:
                return None
            self._levels.append(self._next_level())
        return self._levels[ply]

    def _least_total(self, ply: int) -> float:
        """A low forecast of the positions up to this ply, so that hopeless lists stop early."""
        sizes = [len(level) for level in self._levels]
        total = float(sum(sizes))
        if len(sizes) > 1 and sizes[-2] >= _SETTLED:
            size, growth = float(sizes[-1]), min(sizes[-1] / sizes[-2], self._geometry.width / 2)
            for _ in range(len(sizes), ply + 1):
                growth = max(0, growth - _STEEPEST_SLOWING)
                size *= growth
                total += size
        return total

    def _next_level(self) -> Lines:
        ply, width = len(self._levels), self._geometry.width
        parents = self._levels[-1] if ply else self._openings[:0]
        seen = PositionSet(self._geometry, 2 * len(parents))

        def new_and_unfinished(lines: Lines) -> Lines:
            boards, states = replayed(self._geometry, lines)
            in_play = states == IN_PLAY
            kept: Lines = lines[in_play][seen.add(boards[in_play])]
            return kept

        found = [new_and_unfinished(self._openings[lengths(self._openings) == ply, :ply])]
        step = _CELLS_A_STEP // (width * self._geometry.cells)
        for start in range(0, len(parents), step):
            some = parents[start : start + step]
            columns = np.tile(np.arange(width, dtype=np.int8), len(some))
            found.append(new_and_unfinished(np.column_stack([some.repeat(width, 0), columns])))
        return np.concatenate(found)
