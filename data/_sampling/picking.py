"""Picking unseen positions out of games, at the plies that still need rows."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cnsolve._game.keys import (
    Keys,
    PositionSet,
    insert,
    key_words,
    keys_of,
    pack_key,
    prefetch_slot,
)
from cnsolve._game.lines import END, Lines, blank_lines, column_at, player_at
from cnsolve._game.neighbours import is_within_a_move
from cnsolve._game.random_numbers import Hashes, roll
from cnsolve._game.rules import Shape, player_to_move, shape_of
from cnsolve._jit.decorators import inline, kernel
from cnsolve._support.errors import OptionError
from cnsolve._support.resources import format_size, usable_memory
from cnsolve.data._sampling.playout import (
    Playout,
    new_playout,
    play,
    restart,
    stack,
    winning_column,
)
from cnsolve.data._sampling.recipe import Recipe
from cnsolve.data._storage.schema import GAME, to_numpy
from cnsolve.data._storage.splits import game_splits

Counts = NDArray[np.int64]

_SPARE = 1.1
"""A split's size is approximate, and a set that outgrows its room has to be copied."""


class _Offer(NamedTuple):
    """The positions of the game in hand that are at a ply which needs rows."""

    plies: Counts
    keys: Keys
    """By ply."""
    is_allowed: NDArray[np.bool_]
    """By ply."""


class _Splits(NamedTuple):
    """What it takes to keep the splits more than a move apart."""

    of_games: Counts
    slots: tuple[Keys, ...]
    key: Keys


class Picked(NamedTuple):
    lines: Lines
    """The moves that lead to each position."""
    games: Counts


class Picker:
    """It holds the positions seen, from the excluded ones on, with room for `rows` more."""

    def __init__(self, recipe: Recipe, rows: int) -> None:
        geometry, cells = recipe.geometry, recipe.geometry.cells
        self._geometry, self._shape = geometry, shape_of(geometry)
        self._game = new_playout(geometry)
        self._rules = recipe.rows_per_game or cells, recipe.no_win_in_one
        keys = np.empty((cells, key_words(geometry)), np.uint64)
        self._offer = _Offer(np.empty(cells, np.int64), keys, np.empty(cells, np.bool_))

        self._shares = recipe.split if recipe.split and recipe.splits_by_game else []
        room = min(rows, _most_positions(recipe)) + sum(each.rows for each in recipe.excluded)
        needed = PositionSet.bytes_for(geometry, room) * (3 if self._shares else 1)
        if needed > usable_memory():
            raise OptionError(
                f"keeping {room:,} positions distinct takes {format_size(needed)}, "
                f"more than the {format_size(usable_memory())} that this process may use"
            )
        self._seen = PositionSet(geometry, room)
        self._by_split = [PositionSet(geometry, int(room * each * _SPARE)) for each in self._shares]
        self.games = 0
        """One more than the highest number of a game that `add` was given."""
        for dataset in recipe.excluded:
            for boards in dataset.boards():
                self._seen.add(boards)

    def add(self, rows: pa.Table) -> None:
        """Takes in rows that were picked before."""
        keys = keys_of(self._geometry, to_numpy(rows["board"]))
        self._seen.add_keys(keys)
        if GAME in rows.column_names:
            games = to_numpy(rows[GAME])
            self.games = max(self.games, int(games.max(initial=-1)) + 1)
            for split, positions in enumerate(self._by_split):
                positions.add_keys(keys[game_splits(games, self._shares) == split])

    def pick(
        self, games: Lines, first_game: int, first_plies: Counts, need: Counts, dice: Hashes
    ) -> Picked:
        """Lowers `need[ply]`. Game i gives no position before the ply `first_plies[i]`."""
        most = int(np.minimum(need, len(games)).sum())
        room = Picked(blank_lines(most, games.shape[1]), np.empty(most, np.int64))
        for each in self._seen, *self._by_split:
            each.make_room(most)
        splits = None
        if self._by_split:
            of_games = game_splits(first_game + np.arange(len(games)), self._shares)
            slots = tuple(each.slots for each in self._by_split)
            splits = _Splits(of_games, slots, self._offer.keys[0].copy())
        settings = self._shape, self._game, self._rules, self._offer, splits
        count = _pick(*settings, games, first_plies, need, self._seen.slots, dice, room)

        self._seen.size += count
        for split, each in enumerate(self._by_split):
            each.size += int(np.count_nonzero(of_games[room.games[:count]] == split))
        return Picked(room.lines[:count], first_game + room.games[:count])


def _most_positions(recipe: Recipe) -> int:
    """No more can exist."""
    width, height = recipe.geometry.width, recipe.geometry.height
    by_moves = len(recipe.openings) * sum(width**ply for ply in range(recipe.plies[1] + 1))
    return int(min((2 ** (height + 1) - 1) ** width, by_moves))


@kernel
def _pick(
    shape: Shape,
    game: Playout,
    rules: tuple[int, bool],
    offer: _Offer,
    splits: _Splits | None,
    games: Lines,
    first_plies: Counts,
    need: Counts,
    slots: Keys,
    dice: Hashes,
    picked: Picked,
) -> int:
    count, (rows_per_game, no_win_in_one), (plies, keys, is_allowed) = 0, rules, offer
    for index in range(len(games)):
        line, on_offer = games[index], 0
        restart(game)
        for ply in range(game.cells):
            if ply >= first_plies[index] and need[ply] > 0:
                plies[on_offer] = ply
                on_offer += 1
                pack_key(shape, game.codes, True, keys[ply])
                prefetch_slot(slots, keys[ply])
                player = player_to_move(ply)
                is_allowed[ply] = not no_win_in_one or winning_column(game, player) == END
                if splits is not None:
                    is_allowed[ply] &= not _leaks(shape, game, player, splits, index)
            if line[ply] == END:
                break
            if no_win_in_one:
                play(game, column_at(line, ply), player_at(line, ply))
            else:
                stack(game, column_at(line, ply), player_at(line, ply))

        first_of_game = count
        for turn in range(on_offer):
            if count - first_of_game == rows_per_game:
                break
            # Try the lowest ply first. If `rows_per_game` skipped it, it would seem exhausted.
            if turn > 0 and on_offer > rows_per_game:
                other = turn + roll(dice, on_offer - turn)
                plies[turn], plies[other] = plies[other], plies[turn]
            ply = plies[turn]
            if is_allowed[ply] and insert(slots, keys[ply]):
                for earlier in range(ply):
                    picked.lines[count, earlier] = line[earlier]
                picked.games[count] = index
                if splits is not None:
                    insert(splits.slots[splits.of_games[index]], keys[ply])
                need[ply] -= 1
                count += 1
    return count


@inline
def _leaks(shape: Shape, game: Playout, player: int, splits: _Splits, index: int) -> bool:
    """Whether another split than this game's has a row within a move of its position."""
    leaks = False
    for split in range(len(splits.slots)):
        if split != splits.of_games[index]:
            leaks |= is_within_a_move(shape, splits.slots[split], game.codes, player, splits.key)
    return leaks
