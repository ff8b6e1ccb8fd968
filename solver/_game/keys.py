"""Exact keys of positions, and a set of them. Equal keys mean equal positions, not likely ones.

A column's code is a 1 followed by a bit for each disc from the bottom. A key holds the codes of
all columns, as many to a 64-bit word as fit, read from whichever side makes the smaller key.
"""

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.boards import Boards
from cnsolve._game.geometry import Geometry
from cnsolve._game.random_numbers import Hashes, hashed
from cnsolve._game.rules import EMPTY, Board, Shape, shape_of
from cnsolve._jit.decorators import inline, kernel, subroutine

Keys = NDArray[np.uint64]
"""An `(n, words)` array. No key starts with a zero word, so that marks a free slot."""

_MOST_LOAD = 0.75
_SLOTS_A_STEP = 1 << 20
"""Moved at a time when the set grows, so that Ctrl-C gets its turn."""


def key_words(geometry: Geometry) -> int:
    return -(-geometry.width // (64 // (geometry.height + 1)))


def keys_of(geometry: Geometry, boards: Boards, *, mirror_invariant: bool = True) -> Keys:
    keys = np.empty((len(boards), key_words(geometry)), np.uint64)
    _write_keys(shape_of(geometry), boards, mirror_invariant, keys)
    return keys


def hashes_of(keys: Keys, stream: np.uint64) -> Hashes:
    found = np.full(len(keys), stream)
    for word in keys.T:
        found = hashed(found, word)
    return found


class PositionSet:
    """A set of positions in which a board and its mirror image are one."""

    def __init__(self, geometry: Geometry, expected: int = 0) -> None:
        self._geometry = geometry
        self.slots = self._free_slots(expected)
        self.size = 0

    @staticmethod
    def bytes_for(geometry: Geometry, positions: int) -> int:
        return int(positions / _MOST_LOAD) * key_words(geometry) * 8

    def add(self, boards: Boards) -> NDArray[np.bool_]:
        """Adds the boards, and says of each whether it was new."""
        self.make_room(len(boards))
        is_new = _insert_all(self.slots, keys_of(self._geometry, boards))
        self.size += int(is_new.sum())
        return is_new

    def make_room(self, more: int) -> None:
        if self.size + more <= len(self.slots) * _MOST_LOAD:
            return
        larger = self._free_slots((self.size + more) * 3 // 2)
        for start in range(0, len(self.slots), _SLOTS_A_STEP):
            slots = self.slots[start : start + _SLOTS_A_STEP]
            _insert_all(larger, slots[slots[:, 0] != 0])
        self.slots = larger

    def _free_slots(self, positions: int) -> Keys:
        return np.zeros((int(positions / _MOST_LOAD) + 2, key_words(self._geometry)), np.uint64)


@subroutine
def write_key(shape: Shape, board: Board, mirror_invariant: bool, key: Keys) -> None:
    from_right = mirror_invariant and _is_smaller_from_right(shape, board)
    bits = shape.height + 1
    columns_a_word = 64 // bits
    for word in range(len(key)):
        key[word] = 0
    for place in range(shape.width):
        code = _column_code(shape, board, shape.width - 1 - place if from_right else place)
        key[place // columns_a_word] |= np.uint64(code) << np.uint64(place % columns_a_word * bits)


@subroutine
def insert(slots: Keys, key: Keys) -> bool:
    """Puts a key into a table that has room, and says whether it was new."""
    spread = np.uint64(0)
    for word in key:
        spread = hashed(spread, word)
    slot = int(np.int64(spread % np.uint64(len(slots))))
    while slots[slot, 0] != 0:
        if _holds(slots, slot, key):
            return False
        slot = slot + 1 if slot + 1 < len(slots) else 0
    for index in range(len(key)):
        slots[slot, index] = key[index]
    return True


@inline
def _holds(slots: Keys, slot: int, key: Keys) -> bool:
    same = True
    for index in range(len(key)):
        same &= slots[slot, index] == key[index]
    return same


@subroutine
def _column_code(shape: Shape, board: Board, column: int) -> int:
    code = 1
    cell = len(board) - shape.width + column
    while cell >= 0 and board[cell] != EMPTY:
        code = 2 * code + board[cell] - 1
        cell -= shape.width
    return code


@inline
def _is_smaller_from_right(shape: Shape, board: Board) -> bool:
    for column in range(shape.width // 2):
        left = _column_code(shape, board, column)
        right = _column_code(shape, board, shape.width - 1 - column)
        if left != right:
            return right < left
    return False


@kernel
def _write_keys(shape: Shape, boards: Boards, mirror_invariant: bool, keys: Keys) -> None:
    for index in range(len(boards)):
        write_key(shape, boards[index], mirror_invariant, keys[index])


def _insert_all(slots: Keys, keys: Keys) -> NDArray[np.bool_]:
    is_new = np.empty(len(keys), np.bool_)
    _insert_each(slots, keys, is_new)
    return is_new


@kernel
def _insert_each(slots: Keys, keys: Keys, is_new: NDArray[np.bool_]) -> None:
    for index in range(len(keys)):
        is_new[index] = insert(slots, keys[index])
