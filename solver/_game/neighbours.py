"""Whether a set holds a position, or one a move before or after it. Mirror images count too."""

import numpy as np

from cnsolve._game.boards import plies
from cnsolve._game.geometry import Geometry
from cnsolve._game.keys import Keys, PositionSet, find, key_words, pack_key, read_codes
from cnsolve._game.rules import Boards, Shape, player_to_move, shape_of
from cnsolve._game.scores import Mask, Scores
from cnsolve._jit.decorators import inline, kernel, subroutine
from cnsolve._jit.records import Int64s


def within_a_move(geometry: Geometry, positions: PositionSet, boards: Boards) -> Mask:
    found, codes = np.empty(len(boards), np.bool_), np.empty(geometry.width, np.int64)
    key = np.empty(key_words(geometry), np.uint64)
    _test_each(shape_of(geometry), positions.slots, boards, plies(boards), codes, key, found)
    return found


@subroutine
def is_within_a_move(shape: Shape, slots: Keys, codes: Int64s, player: int, key: Keys) -> bool:
    """`codes` are those of keys.py, with `player` to move. `key` is only room to work in."""
    found, movers_bit = _holds(shape, slots, codes, key), player - 1
    for column in range(shape.width):
        code = codes[column]
        if code >> shape.height == 0:
            codes[column] = 2 * code + movers_bit
            found |= _holds(shape, slots, codes, key)
        if code > 1 and code & 1 != movers_bit:
            codes[column] = code >> 1
            found |= _holds(shape, slots, codes, key)
        codes[column] = code
    return found


@inline
def _holds(shape: Shape, slots: Keys, codes: Int64s, key: Keys) -> bool:
    pack_key(shape, codes, True, key)
    return not find(slots, key)[1]


@kernel
def _test_each(
    shape: Shape, slots: Keys, boards: Boards, discs: Scores, codes: Int64s, key: Keys, found: Mask
) -> None:
    for index in range(len(boards)):
        read_codes(shape, boards[index], codes)
        found[index] = is_within_a_move(shape, slots, codes, player_to_move(discs[index]), key)
