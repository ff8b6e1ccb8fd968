"""Where a position belongs in a book. docs/books.md defines the key, the shape and the rank.

A *place* is `shape << ply | rank`. A position shares the lower of two places with its mirror image.
"""

import math

import numpy as np

from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import Boards
from cnsolve._jit.decorators import inline, kernel
from cnsolve._jit.records import Int64s
from cnsolve._support.limits import MAX_BOOK_KEY_BITS

_DISCS = range(MAX_BOOK_KEY_BITS // 2 + 1)
_CHOICES = np.array([[math.comb(discs, chosen) for chosen in _DISCS] for discs in _DISCS])


def book_keys(geometry: Geometry, boards: Boards) -> Int64s:
    columns = boards.reshape(-1, geometry.height, geometry.width)[:, ::-1].transpose(2, 1, 0)
    keys = np.zeros(len(boards), np.int64)
    for column in columns:
        for discs in column:
            keys = np.where(discs, keys << 2 | discs + 1, keys)
        keys <<= 1
    return keys << 1


def both_places(geometry: Geometry, ply: int, keys: Int64s) -> Int64s:
    """The place of each position as it stands, and in a second row that of its mirror image."""
    places = np.empty((2, len(keys)), np.int64)
    _fill_places(np.ascontiguousarray(keys, np.int64), geometry.width + 2 * ply, ply, places)
    return places


@kernel
def _fill_places(keys: Int64s, first_bit: int, ply: int, places: Int64s) -> None:
    for index, key in enumerate(keys):
        places[0, index], places[1, index] = places_of(key, first_bit, ply)


@inline
def places_of(key: int, first_bit: int, ply: int) -> tuple[int, int]:
    return _place(key, first_bit, ply), _place(_mirror_image(key, first_bit), first_bit, ply)


@inline
def _place(key: int, bit: int, ply: int) -> int:
    shape = rank = discs = seconds = 0
    while bit > 0:
        is_disc = key >> bit & 1
        is_second = key >> bit - 1 & is_disc
        seconds += is_second
        rank += is_second * _CHOICES[discs, seconds]
        shape, discs, bit = shape << 1 | is_disc, discs + is_disc, bit - 1 - is_disc
    return shape << ply | rank


@inline
def _mirror_image(key: int, bit: int) -> int:
    image, start, filled = 0, bit, 1
    while bit > 0:
        while key >> bit & 1:
            bit -= 2
        column_bits = start - bit + 1
        image |= (key >> bit & (1 << column_bits) - 1) << filled
        start, bit, filled = bit - 1, bit - 1, filled + column_bits
    return image
