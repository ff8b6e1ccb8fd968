"""The weights of a network, as integers, and their file.

    sums    = the sum of the vectors of the position's features      UNITS numbers
    hidden  = max(0, hidden_weights @ max(0, sums) + hidden_biases)  HIDDEN_UNITS numbers
    value   = output_weights @ hidden + output_bias                  log odds for the mover

The last two layers have one set of weights for each role that the mover may have.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry

UNITS = 64
HIDDEN_UNITS = 32
ACTIVATION_BITS, WEIGHT_BITS = 8, 9
"""The bits after the binary point: in vectors and layers' results, and in layers' weights."""


class Network(NamedTuple):
    part_vectors: NDArray[np.int16]
    """`(parts, UNITS)`; see features.py."""
    hidden_weights: NDArray[np.int16]
    """`(2, HIDDEN_UNITS, UNITS)`: for when the opener is to move, and the closer."""
    hidden_biases: NDArray[np.int32]
    output_weights: NDArray[np.int32]
    output_biases: NDArray[np.int32]

    @staticmethod
    def read(path: Path) -> "Network":
        with np.load(path) as arrays:
            return Network(**arrays)

    def write(self, path: Path) -> None:
        np.savez_compressed(path, **self._asdict())

    def numbers(self, _: Geometry) -> NDArray[np.int64]:
        return np.concatenate([each.ravel() for each in self], dtype=np.int64)
