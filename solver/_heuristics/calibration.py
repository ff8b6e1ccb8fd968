"""Turns a search's value into the expected outcome for the mover, from -1 to 1.

A curve is the mean of two smooth steps, one from a loss to a draw and one from a draw to a win.
What a value means depends on how much of the game is left, on the mover's role, and on who moved
last in the search, so each such *situation* has a curve. training/train.py fits them.
"""

import functools
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cnsolve._game.geometry import STANDARD, Geometry

TRAINED_FOLDER = Path(__file__).with_name("trained")
CURVES_FILE = "calibration.npz"

_STAGES = (14, 22, 30)
"""The numbers of empty cells that divide a game into stages."""
SITUATIONS = 2 * 2 * (len(_STAGES) + 1)

_DECIMALS = 3
_ALMOST_CERTAIN = 1 - 10**-_DECIMALS
"""Only a proof gives an expected outcome of exactly -1 or 1."""


def family_of(geometry: Geometry) -> str:
    """The boards that share their curves. A lead counts for less on a wide board of connect 4."""
    connect = min(max(geometry.connect, 3), 6)
    return f"{connect}-wide" if connect == 4 and geometry.width > STANDARD.width else str(connect)


def situation(empty_cells: ArrayLike, depth: int) -> NDArray[np.int64]:
    stage = np.searchsorted(_STAGES, empty_cells, side="right")
    return np.asarray((stage * 2 + np.remainder(empty_cells, 2)) * 2 + depth % 2)


def curve(values: Any, slopes: Any, offsets: Any) -> Any:
    """It takes a square root, since processors round that alike, as they do not `exp`."""
    steps = values[..., None] * slopes + offsets
    heights = steps / (1 + steps * steps) ** 0.5
    return (heights[..., 0] + heights[..., 1]) / 2


def expected_outcomes(
    heuristic: str,
    geometry: Geometry,
    values: NDArray[np.float64],
    empty_cells: ArrayLike,
    depth: int,
) -> NDArray[np.float64]:
    slopes, offsets = curves_of(heuristic, geometry)[:, situation(empty_cells, depth)]
    expected = curve(values, slopes, offsets).clip(-_ALMOST_CERTAIN, _ALMOST_CERTAIN)
    return np.asarray(expected.round(_DECIMALS) + 0.0)  # Adding zero clears -0.0.


@functools.cache
def curves_of(heuristic: str, geometry: Geometry) -> NDArray[np.float64]:
    """`(2, SITUATIONS, 2)`: the slopes of the two steps, and their offsets."""
    with np.load(TRAINED_FOLDER / CURVES_FILE) as curves:
        return np.asarray(curves[f"{heuristic}-{family_of(geometry)}"], np.float64)
