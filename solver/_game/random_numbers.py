"""A counter-based random generator: our own, so that no library upgrade can change a dataset."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnsolve._jit.decorators import inline

Hashes = NDArray[np.uint64]

CERTAIN = 1 << 30
"""Probabilities are integers, out of this many."""

# The constants of SplitMix64 (Steele, Lea and Flood).
_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_FACTOR = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_FACTOR = np.uint64(0x94D049BB133111EB)


def stream_of(*names: object) -> np.uint64:
    """Seeds a stream from names, such as `(seed, "games")`. Other names give unrelated streams."""
    digest = hashlib.sha256("/".join(map(str, names)).encode()).digest()
    return np.uint64(int.from_bytes(digest[:8], "little"))


@inline
def hashed(stream: Any, counter: Any) -> Any:
    """The `counter`-th number of a stream. Both are uint64: scalars in kernels, arrays outside."""
    bits = stream + counter * _STEP
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_FACTOR
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_FACTOR
    return bits ^ (bits >> np.uint64(31))


@inline
def roll(dice: Hashes, sides: int) -> int:
    """A random number from 0 to `sides - 1`. `dice` is a stream and its counter, which advances."""
    dice[1] += np.uint64(1)
    top_bits = hashed(dice[0], dice[1]) >> np.uint64(33)
    return int(np.int64(top_bits) * sides) >> 31


def new_dice(*names: object) -> Hashes:
    return np.array([stream_of(*names), 0], np.uint64)


def numbers(stream: np.uint64, start: int, count: int) -> Hashes:
    """`count` consecutive numbers of a stream, from the `start`-th on."""
    found: Hashes = hashed(stream, np.arange(start, start + count, dtype=np.uint64))
    return found


def permutation(stream: np.uint64, count: int) -> NDArray[np.intp]:
    return np.argsort(numbers(stream, 0, count))  # A stream never repeats, so there are no ties.
