"""Which split a position is in. That depends only on the position and the proportions."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pyarrow as pa

from cnsolve._game.keys import Keys, hashes_of
from cnsolve._game.random_numbers import stream_of
from cnsolve._support.errors import OptionError

SPLIT_NAMES = ("train", "validation", "test")

_HASH_BITS = 32


def parse_split(split: str | Sequence[float]) -> list[float]:
    """Turns proportions such as `90/5/5` into shares that add up to 1: `[0.9, 0.05, 0.05]`."""
    parts = split.split("/") if isinstance(split, str) else [str(part) for part in split]
    if len(parts) == 3 and all(re.fullmatch(r"\s*[0-9]*\.?[0-9]+\s*", part[:99]) for part in parts):
        weights = [Fraction(part[:99]) for part in parts]
        if any(weights):
            return [float(weight / sum(weights)) for weight in weights]
    raise OptionError(
        f"a split is three proportions, TRAIN/VALIDATION/TEST, such as 90/5/5, not {split!r}"
    )


def splits_of(keys: Keys, shares: Sequence[float]) -> pa.Array:
    bounds = [round(bound * (1 << _HASH_BITS)) for bound in accumulate(shares[:-1])]
    places = (hashes_of(keys, stream_of("split")) >> (64 - _HASH_BITS)).astype(np.int64)
    return pa.array(SPLIT_NAMES).take(np.searchsorted(bounds, places, side="right"))
