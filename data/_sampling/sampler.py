"""Drawing distinct positions, spread as evenly over the plies as their numbers allow."""

from collections.abc import Iterator

import numpy as np

from cnsolve._game.keys import PositionSet
from cnsolve._game.lines import Lines, blank_lines, lengths
from cnsolve._game.random_numbers import new_dice, numbers, permutation, stream_of
from cnsolve.data._sampling.all_positions import AllPositions
from cnsolve.data._sampling.games import Players
from cnsolve.data._sampling.picking import Counts, pick_rows
from cnsolve.data._sampling.recipe import Recipe
from cnsolve.data._sampling.shares import even_shares

_BATCH_ROWS = 4096
"""Each batch is even over the plies, so that all parts of a run take about as long to label."""

_FEW_MISSES = 16


class Sampler:
    """Draws positions that are not in `seen`: from games or, once those find none, from `lists`."""

    def __init__(
        self,
        recipe: Recipe,
        players: Players | None,
        lists: AllPositions | None,
        seen: PositionSet,
        seed: str,
    ) -> None:
        self._recipe, self._players, self._lists = recipe, players, lists
        self._seen = seen
        self._seed = seed
        self._dice = new_dice(seed, "games")
        self._games = 0
        self._misses = np.zeros(recipe.geometry.cells, np.int64)
        self._dry = np.full(recipe.geometry.cells, players is None)
        self._unused: dict[int, Lines] = {}
        self._longest_recent_game = 0
        self.counts: Counts = np.zeros(recipe.geometry.cells, np.int64)
        """The rows drawn at each ply."""
        self.gave_up: list[int] = []
        """The plies that fell short although more positions may exist."""

    def draw(self, rows: int, most: Counts) -> Iterator[Lines]:
        """Yields the moves of `rows` positions, or of all it finds; at most `most[ply]` per ply."""
        most = most.copy()
        most[: lengths(self._recipe.openings).min()] = 0
        while (drawn := self.counts.sum()) < min(rows, most.sum()):
            need = even_shares(min(rows, drawn + _BATCH_ROWS), most, self.counts) - self.counts
            while need.any():
                ply = int(np.flatnonzero(need)[0])
                lines = self._from_list(ply, need) if self._dry[ply] else self._play(ply, need)
                if lines is None:
                    most[ply], need[ply] = self.counts[ply], 0
                else:
                    self.counts += np.bincount(lengths(lines), minlength=len(need))
                    yield lines

    def _play(self, ply: int, need: Counts) -> Lines:
        """Plays games for `ply`, the lowest that needs rows, and uses their later plies too."""
        recipe, players = self._recipe, self._players
        assert players is not None
        most_games = (1 << 19) // recipe.geometry.cells**2  # Ctrl-C waits for these.
        count = max(players.games_at_once, min(int(need[ply]), most_games))
        chosen = numbers(stream_of(self._seed, "openings"), self._games, count)
        games = recipe.openings[chosen % len(recipe.openings)]
        self._games += count

        first_plies, needed = lengths(games), need[ply]
        last = ply if self._misses[ply] >= _FEW_MISSES else int(np.flatnonzero(need)[-1])
        players.play_on(games, self._dice, ply, last)
        lines = pick_rows(recipe, games, first_plies, need, self._seen, self._dice)

        if self._misses[ply] == 0:
            self._longest_recent_game = 0
        self._longest_recent_game = max(self._longest_recent_game, lengths(games).max())
        self._misses[ply] = self._misses[ply] + count if need[ply] == needed else 0
        if self._misses[ply] >= players.patience:
            out_of_reach = self._longest_recent_game < ply
            self._dry[ply : None if out_of_reach else ply + 1] = True
        return lines

    def _from_list(self, ply: int, need: Counts) -> Lines | None:
        if ply not in self._unused:
            level = self._lists.at(ply) if self._lists else None
            if level is None:
                self.gave_up.append(ply)
                return None
            if self._recipe.rows:
                level = level[permutation(stream_of(self._seed, "census", ply), len(level))]
            self._unused[ply] = level
        offered, self._unused[ply] = np.split(self._unused[ply], [need[ply]])
        if len(offered) == 0:
            return None
        games = blank_lines(len(offered), self._recipe.geometry.cells)
        games[:, :ply] = offered
        return pick_rows(self._recipe, games, lengths(games), need, self._seen, self._dice)
