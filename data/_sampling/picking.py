"""Picking unseen positions out of games, at the plies that still need rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.keys import Keys, PositionSet, insert, new_codes, write_key
from cnsolve._game.lines import END, Lines, lengths, place, wins_at
from cnsolve._game.random_numbers import Hashes, roll
from cnsolve._game.rules import (
    NO_CELL,
    Board,
    Boards,
    Shape,
    landing_cell,
    player_to_move,
    shape_of,
)
from cnsolve._jit.decorators import inline, kernel
from cnsolve.data._sampling.recipe import Recipe

Counts = NDArray[np.int64]


class _Scratch(NamedTuple):
    history: Boards
    """The board at each ply of the game in hand."""
    plies: Counts
    codes: Counts
    key: Keys


def pick_rows(
    recipe: Recipe, games: Lines, first_plies: Counts, need: Counts, seen: PositionSet, dice: Hashes
) -> Lines:
    """Returns the moves that lead to each position picked. Lowers `need[ply]`, and adds to `seen`.

    Game i gives no position before the ply `first_plies[i]`.
    """
    geometry, most = recipe.geometry, int(need.clip(max=len(games)).sum())
    seen.make_room(most)
    picks, spans = np.empty((most, 2), np.int64), np.column_stack([first_plies, lengths(games)])
    history = np.zeros((geometry.cells, geometry.cells), np.int8)
    scratch = _Scratch(history, np.empty_like(need), new_codes(geometry), seen.slots[0].copy())
    rules = recipe.rows_per_game or geometry.cells, recipe.no_win_in_one
    count = _pick(shape_of(geometry), games, spans, need, seen.slots, rules, dice, picks, scratch)
    seen.size += count
    rows = games[picks[:count, 0]]
    rows[np.arange(games.shape[1]) >= picks[:count, 1:]] = END
    return rows


@kernel
def _pick(
    shape: Shape,
    games: Lines,
    spans: Counts,
    need: Counts,
    slots: Keys,
    rules: tuple[int, bool],
    dice: Hashes,
    picks: Counts,
    scratch: _Scratch,
) -> int:
    count, (rows_per_game, no_win_in_one), (history, plies, codes, key) = 0, rules, scratch
    for game in range(len(games)):
        on_offer = 0
        for ply in range(spans[game, 0], spans[game, 1] + 1):
            if need[ply] > 0:
                plies[on_offer] = ply
                on_offer += 1
        _record_history(shape, games[game], plies[on_offer - 1] if on_offer else 0, history)

        first_of_game = count
        for turn in range(on_offer):
            if count - first_of_game == rows_per_game:
                break
            # Try the lowest ply first. If `rows_per_game` skipped it, it would seem exhausted.
            if turn > 0 and on_offer > rows_per_game:
                other = turn + roll(dice, on_offer - turn)
                plies[turn], plies[other] = plies[other], plies[turn]
            ply = plies[turn]
            if no_win_in_one and _can_win(shape, history[ply], player_to_move(ply)):
                continue
            write_key(shape, history[ply], True, codes, key)
            if insert(slots, key):
                picks[count, 0], picks[count, 1] = game, ply
                need[ply] -= 1
                count += 1
    return count


@inline
def _record_history(shape: Shape, line: Lines, last: int, history: Lines) -> None:
    """Fills `history[ply]` with the board at each ply up to `last`."""
    for ply in range(last):
        for cell in range(history.shape[1]):
            history[ply + 1, cell] = history[ply, cell]
        place(shape, history[ply + 1], line, ply)


@inline
def _can_win(shape: Shape, board: Board, player: int) -> bool:
    for column in range(shape.width):
        cell = landing_cell(shape, board, column)
        if cell != NO_CELL and wins_at(shape, board, cell, player):
            return True
    return False
