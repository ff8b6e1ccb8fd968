"""The positions that sampled games start from."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from cnsolve._game.geometry import Geometry
from cnsolve._game.lines import PLACED, Lines, blank_lines
from cnsolve._game.position import Position, position_of
from cnsolve._game.reading.rows import Rows
from cnsolve._game.reading.spelling import Reading
from cnsolve._game.reading.texts import read_all
from cnsolve._support.errors import DatasetError
from cnsolve.data._dataset import PathLike
from cnsolve.data._reading.files import source_at
from cnsolve.data._reading.positions import PositionReader

Openings = PathLike | Iterable[Position | str]
"""A file as `label` reads it, or the positions themselves."""


def opening_lines(openings: Openings, reading: Reading, column: str | None) -> Lines:
    geometry = reading.geometry
    if isinstance(openings, str | os.PathLike):
        with source_at(openings) as source:
            batches = PositionReader.open(source, reading, column).strictly()
            positions = [position for rows in batches for position in _positions(rows)]
    else:
        given = list(openings)
        read = _positions(read_all(reading, [each for each in given if isinstance(each, str)]))
        positions = [next(read) if isinstance(each, str) else each for each in given]
    if not positions:
        raise DatasetError("there are no openings")
    for position in positions:
        if position.geometry != geometry:
            raise DatasetError(f"the opening {position} is for {position.geometry}, not {geometry}")
        if position.is_over:
            raise DatasetError(f"the opening {position} is a finished game")
    return lines_of(geometry, positions)


def lines_of(geometry: Geometry, positions: Sequence[Position]) -> Lines:
    lines = blank_lines(len(positions), geometry.cells)
    for line, position in zip(lines, positions, strict=True):
        if position.moves is None:
            cells = np.flatnonzero(position.board)[::-1]
            line[: position.ply] = cells % geometry.width + PLACED * position.board[cells]
        else:
            line[: position.ply] = position.moves
    return lines


def _positions(rows: Rows) -> Iterator[Position]:
    return map(partial(position_of, rows.geometry), rows.boards, rows.moves)
