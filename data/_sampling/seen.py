"""The positions that may not be drawn again; and, to keep splits apart, those of each split."""

import numpy as np

from cnsolve._game.keys import PositionSet, keys_of
from cnsolve._game.rules import Boards
from cnsolve._jit.records import Int64s
from cnsolve.data._sampling.recipe import Recipe
from cnsolve.data._storage.splits import game_splits

_SPARE = 1.1
"""A split's size is approximate, and a set that outgrows its room has to be copied."""


class Seen:
    def __init__(self, recipe: Recipe, expected: int) -> None:
        self._geometry = recipe.geometry
        self._shares = recipe.split if recipe.split and recipe.splits_by_game else []
        self.all = PositionSet(recipe.geometry, expected)
        self.by_split = [
            PositionSet(recipe.geometry, int(expected * each * _SPARE)) for each in self._shares
        ]
        """Empty unless the rows are split by game."""
        self.games = 0
        """One more than the highest number of a game that `add` was given."""

    @staticmethod
    def bytes_for(recipe: Recipe, positions: int) -> int:
        return PositionSet.bytes_for(recipe.geometry, positions) * (
            3 if recipe.splits_by_game else 1
        )

    def add(self, boards: Boards, games: Int64s | None = None) -> None:
        """Boards without games, such as excluded ones, are in no split."""
        keys = keys_of(self._geometry, boards)
        self.all.add_keys(keys)
        if games is not None and self.by_split:
            self.games = max(self.games, int(games.max(initial=-1)) + 1)
            splits = self.splits_of(games)
            for split, positions in enumerate(self.by_split):
                positions.add_keys(keys[splits == split])

    def splits_of(self, games: Int64s) -> Int64s:
        return game_splits(games, self._shares) if self._shares else np.zeros_like(games)
