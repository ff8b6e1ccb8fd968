"""The positions that sampled games start from."""

import os
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from cnsolve._game.geometry import Geometry
from cnsolve._game.lines import PLACED, Lines, blank_lines
from cnsolve._game.position import Position
from cnsolve._support.errors import DatasetError
from cnsolve.data._dataset import PathLike
from cnsolve.data._reading.files import source_at
from cnsolve.data._reading.positions import PositionReader

Openings = PathLike | Iterable[Position | str]
"""A file as `label` reads it, or the positions themselves."""


def opening_lines(geometry: Geometry, openings: Openings, zero_based: bool) -> Lines:
    if isinstance(openings, str | os.PathLike):
        positions = list(_read(geometry, openings, zero_based))
    else:
        positions = [
            Position.parse(each, geometry, zero_based=zero_based) if isinstance(each, str) else each
            for each in openings
        ]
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


def _read(geometry: Geometry, path: PathLike, zero_based: bool) -> Iterator[Position]:
    with source_at(path) as source:
        for found in PositionReader.open(source, geometry, zero_based).strictly():
            for board, moves in zip(found.boards, found.moves, strict=True):
                yield (
                    Position.parse(moves, geometry)
                    if moves
                    else Position.from_board(board, geometry)
                )
