"""What a model says of some positions, and how arrays become that."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._game.keys import Keys
from cnsolve._jit.records import Floats, Int64s
from cnsolve._support.errors import DatasetError
from cnsolve._support.progress import notices

NO_COLUMN = -1
"""Stands for any move that is off the board."""

_ROUNDING = 0.05
"""How far from 1 a row of probabilities may add up to, once they are saved with two decimals."""

Moves = NDArray[np.int8]


class Guesses(NamedTuple):
    """Each part has a row for each position, or is None if the model does not give it."""

    moves: Moves | None = None
    logits: Floats | None = None
    values: Floats | None = None

    @staticmethod
    def merged(sources: Iterable["Guesses"]) -> "Guesses":
        """For the same positions: each part from the last source that has it."""
        parts = (pair for each in sources for pair in each._asdict().items())
        return Guesses(**{name: part for name, part in parts if part is not None})

    @property
    def rows(self) -> int:
        return next((len(part) for part in self if part is not None), 0)

    def take(self, rows: Int64s) -> "Guesses":
        return Guesses._make(None if part is None else part[rows] for part in self)


class Predictions(NamedTuple):
    name: str
    guesses: Guesses
    keys: Keys | None = None
    """The position of each. Without these, they are in the dataset's order."""


def array_predictions(
    geometry: Geometry, array: object, name: str = "the predictions"
) -> Predictions:
    """From 0-based columns, or from `(n, width)` preferences."""
    numbers = as_numbers(array, name)
    if numbers.shape[1:] == (geometry.width,):
        return Predictions(name, Guesses(favourites(numbers), as_logits(numbers)))
    if numbers.ndim == 1 and (numbers == np.floor(numbers)).all():
        return Predictions(name, Guesses(on_board(geometry, numbers)))
    raise DatasetError(
        f"{name} must be n whole numbers or (n, {geometry.width}) numbers, "
        f"not {numbers.shape} of {numbers.dtype}"
    )


def array_values(array: object, name: str = "the values") -> Predictions:
    numbers = as_numbers(array, name)
    if not numbers.ndim or numbers.shape[1:] not in ((), (1,)):
        raise DatasetError(f"{name} must be n numbers, not {numbers.shape}")
    values = numbers.reshape(-1).astype(np.float64)
    for row in np.flatnonzero(~np.isfinite(values))[:1]:
        raise DatasetError(f"{name} must be from -1 to 1, but number {row + 1} is {values[row]}")
    if np.abs(values).max(initial=0) > 2:  # A value head without tanh strays a little past 1.
        notices.warning("%s go far past -1 or 1, but are compared with those outcomes", name)
    return Predictions(name, Guesses(values=values))


def favourites(preferences: NDArray[Any]) -> Moves:
    numbers = np.where(np.isnan(preferences), -np.inf, preferences)
    has_none = np.isneginf(numbers).all(axis=1)
    return np.where(has_none, NO_COLUMN, numbers.argmax(axis=1)).astype(np.int8)


def as_logits(preferences: NDArray[Any]) -> Floats:
    """They are probabilities if none is negative, some rows add up to 1, and hardly any to more."""
    numbers = preferences.astype(np.float64)
    if len(numbers) and not (numbers < 0).any():
        excess = np.nansum(numbers, axis=1) - 1
        if (np.abs(excess) <= _ROUNDING).any() and np.mean(excess > _ROUNDING) < 0.01:
            with np.errstate(divide="ignore"):
                numbers = np.log(numbers)
        else:
            notices.info("the predictions' rows do not add up to 1, so they are read as logits")
    return np.nan_to_num(numbers, nan=-np.inf, neginf=-np.inf, posinf=1e30)


def on_board(geometry: Geometry, columns: NDArray[Any]) -> Moves:
    is_on_board = (columns >= 0) & (columns < geometry.width)
    return np.where(is_on_board, columns.astype(np.float64), NO_COLUMN).astype(np.int8)


def as_numbers(array: Any, name: str) -> NDArray[Any]:
    """A tensor's `tolist` works where numpy's conversion does not: with gradients, or on a GPU."""
    is_tensor = hasattr(array, "tolist") and not isinstance(array, np.ndarray)
    try:
        numbers = np.asarray(array.tolist() if is_tensor else array)
    except ValueError:
        raise DatasetError(f"{name} must be rows of one length") from None
    if numbers.dtype.kind not in "iuf":
        raise DatasetError(f"{name} must be numbers, not {numbers.shape} of {numbers.dtype}")
    return numbers
