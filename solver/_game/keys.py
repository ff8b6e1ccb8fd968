"""Keys of positions, and a set of them. A key is not a hash: no two positions share one.

A column that holds X, O, O from the bottom has the code `1011`: a 1, and then a bit for each disc.
A key packs the codes of all the columns into 64-bit words. To give a position and its mirror image
one key, the columns are read from the side whose codes are smaller.
"""

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._game.random_numbers import Hashes, hashed
from cnsolve._game.rules import Board, Boards, Shape, shape_of
from cnsolve._jit.decorators import inline, kernel
from cnsolve._jit.memory import prefetch
from cnsolve._jit.records import Int64s

Keys = NDArray[np.uint64]
"""An `(n, words)` array. No key starts with a zero word, so that marks a free slot."""

_MOST_LOAD = 0.75
_LOOKAHEAD = 16
"""How many keys ahead a slot is fetched, so that waiting for memory overlaps with other work."""
_SLOTS_A_STEP = 1 << 20
"""Moved at a time when the set grows, so that Ctrl-C gets its turn."""


def key_words(geometry: Geometry) -> int:
    return -(-geometry.width // (64 // (geometry.height + 1)))


def keys_of(geometry: Geometry, boards: Boards, *, mirror_invariant: bool = True) -> Keys:
    keys = np.empty((len(boards), key_words(geometry)), np.uint64)
    _write_keys(shape_of(geometry), boards, mirror_invariant, _new_codes(geometry), keys)
    return keys


def child_keys(geometry: Geometry, boards: Boards, player: int) -> Keys:
    """The key after each move of `player` that has room, board by board and from the left."""
    keys = np.empty((len(boards) * geometry.width, key_words(geometry)), np.uint64)
    return keys[: _write_child_keys(shape_of(geometry), boards, player, _new_codes(geometry), keys)]


def _new_codes(geometry: Geometry) -> Int64s:
    return np.empty(geometry.width, np.int64)


def hashes_of(keys: Keys, stream: np.uint64) -> Hashes:
    found = np.full(len(keys), stream)
    for word in keys.T:
        found = hashed(found, word)
    return found


class PositionSet:
    """A set of positions in which a board and its mirror image are one."""

    def __init__(self, geometry: Geometry, expected: int = 0) -> None:
        self._geometry = geometry
        self.slots = np.zeros((int(expected / _MOST_LOAD) + 2, key_words(geometry)), np.uint64)
        self.size = 0

    @staticmethod
    def bytes_for(geometry: Geometry, positions: int) -> int:
        return int(positions / _MOST_LOAD) * key_words(geometry) * 8

    def add(self, boards: Boards) -> NDArray[np.bool_]:
        """Adds the boards, and says of each whether it was new."""
        return self.add_keys(keys_of(self._geometry, boards))

    def add_keys(self, keys: Keys) -> NDArray[np.bool_]:
        self.make_room(len(keys))
        is_new = np.empty(len(keys), np.bool_)
        _insert_each(self.slots, keys, is_new)
        self.size += int(is_new.sum())
        return is_new

    def make_room(self, more: int) -> None:
        if self.size + more <= len(self.slots) * _MOST_LOAD:
            return
        larger = PositionSet(self._geometry, (self.size + more) * 3 // 2)
        for start in range(0, len(self.slots), _SLOTS_A_STEP):
            slots = self.slots[start : start + _SLOTS_A_STEP]
            larger.add_keys(slots[slots[:, 0] != 0])
        self.slots = larger.slots


@inline
def read_codes(shape: Shape, board: Board, codes: Int64s) -> None:
    for column in range(shape.width):
        code = 1
        for row in range(shape.height - 1, -1, -1):
            disc = board[row * shape.width + column]
            code = 2 * code + disc - 1 if disc else code
        codes[column] = code


@inline
def pack_key(shape: Shape, codes: Int64s, mirror_invariant: bool, key: Keys) -> None:
    difference = 0  # Between the outermost two columns that differ.
    for column in range(shape.width // 2):
        difference = difference or codes[column] - codes[shape.width - 1 - column]
    from_right = mirror_invariant and difference > 0
    word = shift = packed = 0
    for place in range(shape.width):
        if shift + shape.height + 1 > 64:
            word, shift, packed = word + 1, 0, 0
        packed |= codes[shape.width - 1 - place if from_right else place] << shift
        key[word], shift = packed, shift + shape.height + 1


@inline
def insert(slots: Keys, key: Keys) -> bool:
    """Puts a key into a table that has room, and says whether it was new."""
    slot, is_new = find(slots, key)
    for index in range(len(key)):
        slots[slot, index] = key[index]
    return is_new


@inline
def find(slots: Keys, key: Keys) -> tuple[int, bool]:
    """The slot that holds the key or would, and whether it is free."""
    slot, is_new = _first_slot(slots, key), True
    while is_new and slots[slot, 0] != 0:
        is_new = False
        for index in range(len(key)):
            is_new |= slots[slot, index] != key[index]
        if is_new:
            slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot, is_new


@inline
def prefetch_slot(slots: Keys, key: Keys) -> None:
    prefetch(np.int64(slots.ctypes.data) + _first_slot(slots, key) * slots.strides[0])


@inline
def _first_slot(slots: Keys, key: Keys) -> int:
    spread = np.uint64(0)
    for index in range(len(key)):
        spread = hashed(spread, key[index])
    return int(np.int64(spread % np.uint64(len(slots))))


@kernel
def _write_keys(
    shape: Shape, boards: Boards, mirror_invariant: bool, codes: Int64s, keys: Keys
) -> None:
    for index in range(len(boards)):
        read_codes(shape, boards[index], codes)
        pack_key(shape, codes, mirror_invariant, keys[index])


@kernel
def _write_child_keys(shape: Shape, boards: Boards, player: int, codes: Int64s, keys: Keys) -> int:
    count = 0
    for index in range(len(boards)):
        read_codes(shape, boards[index], codes)
        for column in range(shape.width):
            if codes[column] >> shape.height == 0:
                codes[column] = 2 * codes[column] + player - 1
                pack_key(shape, codes, True, keys[count])
                codes[column] >>= 1
                count += 1
    return count


@kernel
def _insert_each(slots: Keys, keys: Keys, is_new: NDArray[np.bool_]) -> None:
    for index in range(len(keys)):
        prefetch_slot(slots, keys[min(index + _LOOKAHEAD, len(keys) - 1)])
        is_new[index] = insert(slots, keys[index])
