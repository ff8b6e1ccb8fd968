import random
from dataclasses import dataclass

import numba
import numpy as np
import pytest

from cnsolve._jit.constants import BitsValue, Constants
from cnsolve._jit.lanes import as_number, count, highest, lane, where
from cnsolve._jit.memory import load_bits, store


@dataclass(frozen=True)
class Sizes(Constants):
    words: int

    @property
    def one_value(self):
        return BitsValue(self.words, 0)

    @property
    def ten_lanes(self):
        return BitsValue(self.words, (0,) * 10)


@numba.njit
def compute(sizes, operands, distance, results):
    """Mixes lanes with a plain value, as the search does."""
    a = load_bits(np.int64(operands[0].ctypes.data), sizes.one_value) | sizes.ten_lanes
    b = load_bits(np.int64(operands[1].ctypes.data), sizes.one_value)
    all_results = (a + b, b - a, a << distance, a >> distance, ~a ^ b, where(a < b, a, b))
    for index, result in enumerate(all_results):
        store(np.int64(results[index].ctypes.data), lane(result, index * 9 % 10))
    return highest(count(a)), as_number(b >> distance & 0xFF)


@pytest.mark.parametrize("words", [1, 3])
def test_wide_arithmetic_is_pythons(words):
    rng, bits = random.Random(words), 64 * words
    edges = [0, 1, 2**63, 2**64 - 1]
    for _ in range(2000):
        operands = [[rng.choice([*edges, rng.getrandbits(64)]) for _ in range(words)] for _ in "ab"]
        operands, results = np.array(operands, np.uint64), np.zeros((6, words), np.uint64)
        distance = rng.randrange(bits + 70)
        numbers = compute(Sizes(words), operands, distance, results)

        a, b, *found = (int.from_bytes(row.tobytes(), "little") for row in [*operands, *results])
        expected = a + b, b - a, a << distance, a >> distance, ~a ^ b, min(a, b)
        assert found == [each % 2**bits for each in expected]
        assert numbers == (a.bit_count(), b >> distance & 0xFF)
