"""A model's predictions, from arrays or a file: moves, or a number for each column, and values."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._game.keys import Keys, keys_of
from cnsolve._game.reading.spelling import Reading
from cnsolve._grading.marks import NO_COLUMN, UNREADABLE, Guesses, Moves
from cnsolve._jit.records import Floats
from cnsolve._play.agents.models import as_numbers
from cnsolve._support.errors import DatasetError, ZeroMoveError
from cnsolve._support.progress import notices
from cnsolve.data._dataset import PathLike
from cnsolve.data._reading.arrays import mapped_array
from cnsolve.data._reading.columns import NAMES, ColumnFinder, PositionColumns
from cnsolve.data._reading.files import source_at
from cnsolve.data._reading.positions import PositionReader
from cnsolve.data._reading.table import Hints, Table, as_text, listed, plain

PREDICTION_NAMES = (
    *("prediction", "predicted_move", "predicted", "move", "column", "action"),
    *("logits", "probabilities", "policy"),
)

_SEPARATORS = (re.compile(r"\s*;\s*|,?\s+"), re.compile(r"\s*[,;]\s*|\s+"))
"""The first leaves decimal commas alone."""
_ROUNDING = 0.05
"""How far from 1 a row of probabilities may add up to, once they are saved with two decimals."""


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
        return Predictions(name, Guesses(_favourites(numbers), _as_logits(numbers)))
    if numbers.ndim == 1:
        return Predictions(name, Guesses(_on_board(geometry, numbers)))
    raise DatasetError(
        f"{name} must be n columns or (n, {geometry.width}) numbers, "
        f"not {numbers.shape} of {numbers.dtype}"
    )


def array_values(array: object, name: str = "the values") -> Predictions:
    numbers = as_numbers(array, name)
    if not numbers.ndim or numbers.shape[1:] not in ((), (1,)):
        raise DatasetError(f"{name} must be n numbers, not {numbers.shape}")
    values = np.where(np.isfinite(numbers), numbers, np.nan).reshape(-1).astype(np.float64)
    if missing := int(np.isnan(values).sum()):
        if missing == len(values):
            raise DatasetError(f"none of {name} could be read; each is a number from -1 to 1")
        notices.warning("%d of %s cannot be read, and count as the worst guess", missing, name)
    if (np.abs(values) > 2).sum() > len(values) / 100:  # A head without tanh strays a little.
        raise DatasetError(f"{name} go far past -1 or 1; scale them to expected outcomes")
    return Predictions(name, Guesses(values=values))


def _favourites(preferences: NDArray[Any]) -> Moves:
    numbers = np.where(np.isnan(preferences), -np.inf, preferences)
    has_none = np.isneginf(numbers).all(axis=1)
    return np.where(has_none, UNREADABLE, numbers.argmax(axis=1)).astype(np.int8)


def _as_logits(preferences: NDArray[Any]) -> Floats:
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


def _on_board(geometry: Geometry, columns: NDArray[Any]) -> Moves:
    """From any numbers, with NaN for an answer that is none."""
    others = np.where(np.isnan(columns), UNREADABLE, NO_COLUMN)
    return np.where(np.isin(columns, range(geometry.width)), columns, others).astype(np.int8)


def read_predictions(
    path: PathLike,
    reading: Reading,
    column: str | None,
    prediction_column: str | None,
    value_column: str | None,
) -> Predictions:
    geometry, first = reading.geometry, reading.notation.first
    wanted = column, prediction_column, value_column
    given = [plain(name) for name in wanted if name and not name.isdigit()]
    names = {*PREDICTION_NAMES, *NAMES, *given}
    # A dataset's own move strings are 1-based, even beside 0-based predictions.
    from_one = reading.counting_from(1)
    with source_at(path) as source:
        if source.kind == ".npy" and not value_column:
            array = np.array(mapped_array(source.files[0], source.name))
            return array_predictions(geometry, array, source.name)
        table = source.table(Hints(geometry, names, lambda cell: _is_answer(geometry, cell)))
        finder = ColumnFinder(table, from_one)
        is_pair = not table.has_header and len(table.names) == 2
        positions = finder.given(column or "1") if column or is_pair else finder.named_or_cells()
        valued = [table.column(value_column)] if value_column else []
        predicted = _prediction_columns(geometry, table, prediction_column, positions, valued)
        guesses = _choices(geometry, table, predicted, first) if predicted else Guesses()
        if valued:
            values = np.fromiter(map(_number, _answers(table, valued)), np.float64)
            guesses = guesses._replace(values=array_values(values).guesses.values)
        if positions is None:
            if len(table.names) > len(predicted + valued):
                notices.info("%s names no positions; taking its rows in order", table.name)
            return Predictions(table.name, guesses)
        try:
            keys = _keys(table, positions, from_one)
        except ZeroMoveError:
            if first:
                raise
            keys = _keys(table, positions, reading)
        return Predictions(table.name, guesses, keys)


def _prediction_columns(
    geometry: Geometry,
    table: Table,
    wanted: str | None,
    positions: PositionColumns | None,
    valued: list[str],
) -> list[str]:
    """One column, or as many as the board has; or none, if there is a column of values."""
    names = table.names
    taken = [*table.find(NAMES), *(positions.names if positions else ())]
    others = [name for name in names if name not in taken + valued]
    groups = _numbered_groups(others, geometry.width)
    if wanted:
        first = table.column(wanted)
        starts_group = [group for group in groups if group[0] == first]
        has_fractions = any(_number(text) % 1 > 0 for text in table.sample[first])
        return starts_group[0] if starts_group and has_fractions else [first]
    # A dataset's own policy is a label, and grading that would give full marks.
    named = [n for n in table.find(PREDICTION_NAMES) if n != "policy" or "legal" not in names]
    choices = [[name] for name in named] or groups or [[name] for name in others]
    if len(choices) == 1:
        return choices[0]
    if valued and not named and not groups:
        if others:
            notices.info("%s: grading only the values; `prediction_column` adds moves", table.name)
        return []
    raise DatasetError(
        f"{table.name}: name the predictions' column with `prediction_column`; "
        f"it has {listed([each[0] for each in choices] or names)}"
    )


def _numbered_groups(names: list[str], width: int) -> list[list[str]]:
    """Each set of columns such as p1 to p7 that has one for each column of the board."""
    by_stem = defaultdict(list)
    for name in names:
        if found := re.fullmatch(r"(.*?)([0-9]{1,9})([^0-9]*)", plain(name)):
            by_stem[found[1], found[3]].append((int(found[2]), name))
    return [[name for _, name in sorted(each)] for each in by_stem.values() if len(each) == width]


def _choices(geometry: Geometry, table: Table, names: list[str], first: int) -> Guesses:
    answers = (_parsed(geometry, text) for text in _answers(table, names))
    parsed: NDArray[Any] = np.fromiter(answers, np.dtype((np.float64, 1 + geometry.width)))
    for row in np.flatnonzero(np.isnan(parsed).all(axis=1))[:1]:
        text = next(islice(_answers(table, names), row, None))
        notices.warning("the first answer that cannot be read is %.60r, in row %d", text, row + 1)
    numbers, vectors = parsed[:, 0], parsed[:, 1:]
    _check_first_column(geometry, table.name, numbers[~np.isnan(numbers)], first)
    columns = _on_board(geometry, numbers - first)
    moves = np.where(np.isnan(numbers), _favourites(vectors), columns)
    has_vectors = np.isnan(numbers).all() and not np.isnan(vectors).all()
    return Guesses(moves, _as_logits(vectors) if has_vectors else None)


def _check_first_column(geometry: Geometry, name: str, numbers: Floats, first: int) -> None:
    """A stray 0 is an illegal move. It is a fault if counting from it would mend most of those."""
    as_given, otherwise = ((_on_board(geometry, numbers - n) < 0).sum() for n in (first, 1 - first))
    remedy = "use `zero_based=True`" if first else "leave out `zero_based`"
    doubt = f"{name} has more legal moves if it counts from {1 - first}; if it does, {remedy}"
    if as_given > 2 * otherwise:
        raise DatasetError(doubt)
    if as_given > otherwise:
        notices.warning("%s", doubt)


def _answers(table: Table, names: list[str]) -> Iterator[str]:
    """What each row has in these columns, as one text. A broken row has nothing."""
    for chunk in table.chunks():
        for row, cells in enumerate(zip(*map(chunk.values, names), strict=True)):
            yield "" if row in chunk.faults else " ".join(map(as_text, cells))


def _parsed(geometry: Geometry, text: str) -> list[float]:
    """A column's number, and then a number for each column. What the text does not give is NaN."""
    for separator in _SEPARATORS:
        with suppress(ValueError):
            if len(entries := separator.split(text.strip("[]() "))) == geometry.width > 1:
                return [math.nan, *map(_float, entries)]
    return [_number(text), *[math.nan] * geometry.width]


def _is_answer(geometry: Geometry, text: str) -> bool:
    number, *vector = _parsed(geometry, text)
    return number % 1 == 0 or not np.isnan(vector).all()


def _number(text: str) -> float:
    """NaN if it is none. It may be a list of one number."""
    with suppress(ValueError):
        return _float(text.strip("[]() "))
    return math.nan


def _float(text: str) -> float:
    """With a decimal comma or a typeset minus, if need be."""
    return float(text.strip('"').replace(",", ".").replace("\u2212", "-").replace("null", "nan"))


def _keys(table: Table, positions: PositionColumns, reading: Reading) -> Keys:
    batches = PositionReader(table, positions, reading).strictly()
    return np.concatenate([keys_of(r.geometry, r.boards, mirror_invariant=False) for r in batches])
