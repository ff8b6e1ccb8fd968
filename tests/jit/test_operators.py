import random
from dataclasses import dataclass

import numba
import numpy as np
import pytest

from cnsolve._jit.constants import BitsValue, Constants
from cnsolve._jit.formulas import formula
from cnsolve._jit.lanes import count, highest, side_by_side, where
from cnsolve._jit.memory import load_bits, store_lanes

DISTANCES = (0, 1, 63, 64, 65, 130, 200)


@dataclass(frozen=True)
class Sizes(Constants):
    words: int

    @property
    def one_value(self):
        return BitsValue(self.words, 0)


def arithmetic(a, b, choose):
    shifted = [each for distance in DISTANCES for each in (a << distance, a >> distance)]
    return (a + b, b - a, 5 - a, ~a ^ b, choose(a < b, a, b), *shifted)


@formula
def compiled_arithmetic(a, b):
    return arithmetic(a, b, where)


@numba.njit
def compute(sizes, operands, results):
    """Mixes lanes with a plain value, as the search does. Kernels have the operators too."""
    one = load_bits(np.int64(operands[0].ctypes.data), sizes.one_value)
    a = side_by_side(one, one, one, one)
    b = load_bits(np.int64(operands[1].ctypes.data), sizes.one_value)
    for index, result in enumerate(compiled_arithmetic(a, b)):
        store_lanes(np.int64(results[index].ctypes.data), 4, result)
    return highest(count(a - b << 3))


@pytest.mark.parametrize("words", [1, 3])
def test_wide_arithmetic_is_pythons(words):
    rng, size = random.Random(words), 2 ** (64 * words)
    edges = [0, 1, 2**63, 2**64 - 1]
    for _ in range(2000):
        operands = [[rng.choice([*edges, rng.getrandbits(64)]) for _ in range(words)] for _ in "ab"]
        operands, results = np.array(operands, np.uint64), np.zeros((19, words, 4), np.uint64)
        bits_set = compute(Sizes(words), operands, results)

        rows = [*operands, *results[..., rng.randrange(4)]]
        a, b, *found = (int.from_bytes(row.tobytes(), "little") for row in rows)
        expected = arithmetic(a, b, lambda condition, yes, no: yes if condition else no)
        assert found == [each % size for each in expected]
        assert bits_set == ((a - b << 3) % size).bit_count()


@formula
def with_a_branch(number):
    return 1 if number > 0 else 2


def test_a_formula_that_branches_on_a_value_is_refused():
    with pytest.raises(Exception, match="cannot branch"):
        numba.njit(lambda number: with_a_branch(number))(3)
