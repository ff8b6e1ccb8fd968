"""A file of a model's predictions: moves, or a number for each column, and perhaps values."""

import json
import math
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from cnsolve._game.geometry import Geometry
from cnsolve._game.keys import Keys, keys_of
from cnsolve._game.reading.spelling import Reading
from cnsolve._jit.records import Floats
from cnsolve._support.errors import DatasetError, ZeroMoveError
from cnsolve._support.progress import notices
from cnsolve.data._dataset import PathLike
from cnsolve.data._reading.arrays import mapped_array
from cnsolve.data._reading.columns import BOARD_NAMES, MOVES_NAMES, ColumnFinder, PositionColumns
from cnsolve.data._reading.files import source_at
from cnsolve.data._reading.guesses import (
    Guesses,
    Predictions,
    array_predictions,
    array_values,
    as_logits,
    favourites,
    on_board,
)
from cnsolve.data._reading.positions import PositionReader
from cnsolve.data._reading.table import Chunk, Hints, Table, as_text, listed, plain, python_values

PREDICTION_NAMES = (
    *("prediction", "predicted_move", "predicted", "move", "column", "action"),
    *("logits", "probabilities", "policy"),
)

_SEPARATORS = (re.compile(r"\s*;\s*|,?\s+"), re.compile(r"\s*[,;]\s*|\s+"))
"""The first leaves decimal commas alone."""


def read_predictions(
    path: PathLike,
    reading: Reading,
    column: str | None,
    prediction_column: str | None,
    value_column: str | None,
) -> Predictions:
    geometry = reading.geometry
    wanted = column, prediction_column, value_column
    given = [plain(name) for name in wanted if name and not name.isdigit()]
    names = {*PREDICTION_NAMES, *MOVES_NAMES, *BOARD_NAMES, *given}
    # A dataset's own move strings are 1-based, even beside 0-based predictions.
    from_one = replace(reading, zero_based=False)
    with source_at(path) as source:
        if source.is_npy:
            if value_column:
                raise DatasetError(f"{source.name} has no columns, so it takes no `value_column`")
            array = np.array(mapped_array(source.files[0], source.name))
            return array_predictions(geometry, array, source.name)
        table = source.table(Hints(names, lambda cell: _parsed(geometry, cell) is not None))
        finder = ColumnFinder(table, from_one)
        is_pair = not table.has_header and len(table.schema) == 2
        positions = finder.given(column or "1") if column or is_pair else finder.named_or_cells()
        valued = [table.column(value_column)] if value_column else []
        predicted = _prediction_columns(geometry, table, prediction_column, positions, valued)
        guesses = (
            _choices(geometry, table, predicted, reading.zero_based) if predicted else Guesses()
        )
        if valued:
            guesses = Guesses.merged([guesses, array_values(_values(table, *valued)).guesses])
        if positions is None:
            if len(table.schema) > len(predicted + valued):
                notices.info("%s names no positions; taking its rows in order", table.name)
            return Predictions(table.name, guesses)
        try:
            keys = _keys(PositionReader(table, positions, from_one))
        except ZeroMoveError:
            if not reading.zero_based:
                raise
            keys = _keys(PositionReader(table, positions, reading))
        return Predictions(table.name, guesses, keys)


def _prediction_columns(
    geometry: Geometry,
    table: Table,
    wanted: str | None,
    positions: PositionColumns | None,
    valued: list[str],
) -> list[str]:
    """One column, or as many as the board has; or none, if there is a column of values."""
    names: list[str] = table.schema.names
    taken = [*table.find(MOVES_NAMES + BOARD_NAMES), *(positions.names if positions else ())]
    others = [name for name in names if name not in taken + valued]
    groups = _numbered_groups(others, geometry.width)
    if wanted:
        first = table.column(wanted)
        starts_group = [group for group in groups if group[0] == first]
        is_whole = all(_parsed(geometry, text) is not None for text in table.sample()[first])
        return [first] if is_whole or not starts_group else starts_group[0]
    # A dataset's own policy is a label, and grading that would give full marks.
    named = [
        name for name in table.find(PREDICTION_NAMES) if name != "policy" or "legal" not in names
    ]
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


def _choices(geometry: Geometry, table: Table, names: list[str], zero_based: bool) -> Guesses:
    found, named = [np.zeros(0, np.int8)], set()
    preferences = [np.zeros((0, geometry.width))]
    for chunk in table.chunks():
        parsed = _parsed_chunk(geometry, table, chunk, names)
        is_vector = np.array([isinstance(each, list) for each in parsed], np.bool_)
        numbers = np.array([each for each in parsed if not isinstance(each, list)], np.float64)
        vectors = np.array([each for each in parsed if isinstance(each, list)], np.float64)
        if not zero_based and (numbers == 0).any():
            raise ZeroMoveError(
                f"{table.place(chunk.places[parsed.index(0)])}: the move is 0, but columns count "
                "from 1; if these count from 0, use `zero_based=True`"
            )
        named |= {0, geometry.width} & set(numbers.tolist())
        moves = np.empty(len(parsed), np.int8)
        preferences.append(vectors.reshape(-1, geometry.width))
        moves[is_vector] = favourites(preferences[-1])
        moves[~is_vector] = on_board(geometry, numbers - (not zero_based))
        found.append(moves)
    if zero_based and named == {geometry.width}:
        raise DatasetError(
            f"{table.name} has a move {geometry.width} and no move 0, so it seems to count "
            "from 1; leave out `zero_based`"
        )
    moves, vectors = np.concatenate(found), np.concatenate(preferences)
    return Guesses(moves, as_logits(vectors) if len(vectors) == len(moves) else None)


def _parsed_chunk(geometry: Geometry, table: Table, chunk: Chunk, names: list[str]) -> list[Any]:
    columns = [python_values(chunk.rows[name]) for name in names]
    rows = zip(*columns, strict=True)
    values = [" ".join(map(as_text, row)) for row in rows] if len(names) > 1 else columns[0]
    parsed = [_parsed(geometry, value) for value in values]
    for index, each in enumerate(parsed):
        if each is None or index in chunk.faults:
            fault = chunk.faults.get(index) or (
                f"a prediction is a column's number or a list of {geometry.width} numbers, "
                f"not {as_text(values[index])[:60]!r}"
            )
            raise DatasetError(f"{table.place(chunk.places[index])}: {fault[:200]}")
    return parsed


def _parsed(geometry: Geometry, value: object) -> int | list[float] | None:
    text = json.dumps(value, default=str) if isinstance(value, list) else as_text(value)
    if whole := re.fullmatch(r"([-+]?[0-9]{1,9})([.,]0+)?", text):
        return int(whole[1])
    text = text.strip("[]() ").replace("null", "nan")
    for separator in _SEPARATORS:
        with suppress(ValueError):
            if len(entries := separator.split(text)) == geometry.width:
                return [float(each.strip('"').replace(",", ".")) for each in entries]
    return None


def _values(table: Table, name: str) -> Floats:
    values = []
    for chunk in table.chunks():
        for place, cell in zip(chunk.places, python_values(chunk.rows[name]), strict=True):
            values.append(_value(cell))
            if not math.isfinite(values[-1]):
                fault = f"a value is a number from -1 to 1, not {as_text(cell)[:60]!r}"
                raise DatasetError(f"{table.place(place)}: {fault}")
    return np.array(values, np.float64)


def _value(cell: object) -> float:
    """NaN if it is none. It may have a decimal comma, or be a list of one number."""
    try:
        return float(as_text(cell).strip("[] ").replace(",", "."))
    except ValueError:
        return math.nan


def _keys(reader: PositionReader) -> Keys:
    geometry = reader.reading.geometry
    boards = chain([np.zeros((0, geometry.cells), np.int8)], (r.boards for r in reader.strictly()))
    return np.concatenate([keys_of(geometry, each, mirror_invariant=False) for each in boards])
