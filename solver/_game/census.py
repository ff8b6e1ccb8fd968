"""Every position that play can reach, ply by ply, as sorted keys.

A key is that of an opening book: the columns from the left, each from the bottom, with `10` for a
disc of the first player, `11` for one of the second and `0` to end the column. Its last bit, which
a book leaves 0, here marks a game that has been won. Of a position and its mirror image, only the
one with the smaller key is kept.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.boards import Boards
from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import (
    EMPTY,
    NO_CELL,
    Board,
    Shape,
    completes_line,
    landing_cell,
    player_to_move,
    shape_of,
)
from cnsolve._jit.decorators import inline, kernel
from cnsolve._support.errors import OptionError
from cnsolve._support.limits import MAX_CENSUS_BITS
from cnsolve._support.resources import format_size
from cnsolve._support.threads import Stop, run_workers

Keys = NDArray[np.int64]

WON = 1
_KEY_BYTES = 8
_CHUNK = 1 << 16


def keys_by_ply(geometry: Geometry, last_ply: int, memory: int) -> Iterator[Keys]:
    """The keys at each ply from 0 to `last_ply`. It refuses at once what may not fit."""
    _check_size(geometry, last_ply, memory)
    return _keys_by_ply(geometry, last_ply)


def boards_of(geometry: Geometry, ply: int, keys: Keys) -> Boards:
    boards = np.empty((len(keys), geometry.cells), np.int8)
    _decode_all(shape_of(geometry), ply, keys, boards)
    return boards


def images(geometry: Geometry, ply: int, keys: Keys) -> NDArray[np.int8]:
    """How many positions each key stands for: 1 if it is its own mirror image, otherwise 2."""
    counts = np.empty(len(keys), np.int8)
    _count_images(shape_of(geometry), ply, keys, counts)
    return counts


def _keys_by_ply(geometry: Geometry, last_ply: int) -> Iterator[Keys]:
    keys = np.zeros(1, np.int64)
    yield keys
    for ply in range(last_ply):
        keys = _next_ply(geometry, ply, keys)
        yield keys


def _next_ply(geometry: Geometry, ply: int, keys: Keys) -> Keys:
    children, size = np.empty(len(keys) * geometry.width, np.int64), 0
    for start in range(0, len(keys), _CHUNK):
        size += _expand(shape_of(geometry), ply, keys[start : start + _CHUNK], children[size:])
    children = children[:size]
    run_workers(lambda _: children.sort(), 1, Stop())  # Ctrl-C cannot reach a long sort either.
    is_new = np.ones(size, np.bool_)
    np.not_equal(children[1:], children[:-1], out=is_new[1:])
    return children[is_new]


def _check_size(geometry: Geometry, last_ply: int, memory: int) -> None:
    most_plies = (MAX_CENSUS_BITS - geometry.width) // 2
    needs = [0]
    for ply in range(min(last_ply, most_plies)):
        parents, children = _most_keys(geometry, ply), _most_keys(geometry, ply + 1)
        candidates = parents * geometry.width
        needs.append(max(needs[-1], (parents + candidates + children) * _KEY_BYTES + candidates))
    fitting = sum(need <= memory for need in needs) - 1
    if fitting < len(needs) - 1:
        raise OptionError(
            f"the positions of {geometry} up to ply {last_ply} may not fit in "
            f"{format_size(memory)} of memory; --plies {fitting} does"
        )
    if last_ply > most_plies:
        raise OptionError(f"positions of {geometry} can be listed up to --plies {most_plies}")


def _most_keys(geometry: Geometry, ply: int) -> int:
    """About half the ways to stack and colour the discs, wins aside, or of the games if fewer."""
    stackings = sum(
        (-1) ** overfull
        * math.comb(geometry.width, overfull)
        * math.comb(ply - overfull * (geometry.height + 1) + geometry.width - 1, geometry.width - 1)
        for overfull in range(ply // (geometry.height + 1) + 1)
    )
    return int(min(stackings * math.comb(ply, ply // 2), geometry.width**ply)) // 2 + 1


@kernel
def _expand(shape: Shape, ply: int, keys: Keys, children: Keys) -> int:
    """Writes the keys of all children, with repeats, and returns how many."""
    board, player = np.empty(shape.width * shape.height, np.int8), player_to_move(ply)
    size = 0
    for key in keys:
        if key & WON:
            continue
        image = _decode(shape, ply, key, board)
        bits_to_left, length = 0, _key_length(shape, ply)
        for column in range(shape.width):
            cell = landing_cell(shape, board, column)
            column_bits = 2 * (shape.height - 1 - cell // shape.width) + 1
            if cell != NO_CELL:
                child = _with_disc(key, length - bits_to_left - column_bits + 1, player)
                child_image = _with_disc(image, bits_to_left + 2, player)
                children[size] = min(child, child_image) | completes_line(
                    shape, board, cell, player
                )
                size += 1
            bits_to_left += column_bits
    return size


@kernel
def _decode_all(shape: Shape, ply: int, keys: Keys, boards: Boards) -> None:
    for index in range(len(keys)):
        _decode(shape, ply, keys[index], boards[index])


@kernel
def _count_images(shape: Shape, ply: int, keys: Keys, counts: NDArray[np.int8]) -> None:
    board = np.empty(shape.width * shape.height, np.int8)
    for index in range(len(keys)):
        counts[index] = 1 + (_decode(shape, ply, keys[index], board) != keys[index] & ~WON)


@inline
def _key_length(shape: Shape, ply: int) -> int:
    return 2 * ply + shape.width + 1


@inline
def _with_disc(key: int, bits_below: int, player: int) -> int:
    return ((key >> bits_below << 2 | player + 1) << bits_below) | key & (1 << bits_below) - 1


@inline
def _decode(shape: Shape, ply: int, key: int, board: Board) -> int:
    """Fills the board from a key, and returns the key of its mirror image."""
    for cell in range(len(board)):
        board[cell] = EMPTY
    unread, image, image_length = _key_length(shape, ply), 0, 1
    for column in range(shape.width):
        column_start, cell = unread, (shape.height - 1) * shape.width + column
        while key >> unread - 1 & 1:
            board[cell] = 1 + (key >> unread - 2 & 1)
            unread, cell = unread - 2, cell - shape.width
        unread -= 1
        image |= (key >> unread & (1 << column_start - unread) - 1) << image_length
        image_length += column_start - unread
    return image
