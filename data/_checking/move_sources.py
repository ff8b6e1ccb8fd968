"""Where the moves to grade come from: an agent, or predictions matched to the dataset's rows."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._game.keys import Keys, keys_of
from cnsolve._game.position import Position, trusted_position
from cnsolve._game.rules import Boards
from cnsolve._play.agents.protocol import BaseAgent
from cnsolve._support.errors import AgentError, DatasetError, IllegalMoveError
from cnsolve._support.progress import notices
from cnsolve.data._reading.predictions import NO_COLUMN, Moves, Predictions
from cnsolve.data._storage.move_strings import read_move_strings


class Rows(NamedTuple):
    boards: Boards
    move_strings: pa.Array
    """Null where the dataset has none."""
    in_play: NDArray[np.bool_]
    tick: Callable[[int], None]
    """Reports how many of these rows are done."""


class MoveSource(Protocol):
    def moves(self, rows: Rows) -> Moves:
        """A column for each row, of which only those `in_play` count."""

    def finish(self, saw_all_rows: bool) -> None:
        """Raises an error if the predictions were not for these rows."""


class AgentMoves:
    def __init__(self, agent: BaseAgent, geometry: Geometry) -> None:
        self._agent = agent
        self._geometry = geometry

    def moves(self, rows: Rows) -> Moves:
        geometry, moves = self._geometry, np.full(len(rows.boards), NO_COLUMN, np.int8)
        reached, is_read = read_move_strings(geometry, rows.move_strings)
        has_history = is_read & (reached == rows.boards).all(axis=1)
        for row in np.flatnonzero(rows.in_play).tolist():
            if has_history[row]:
                position = Position.parse(str(rows.move_strings[row]), geometry)
            else:
                position = trusted_position(geometry, rows.boards[row], None, 0)
            try:
                moves[row] = self._agent.choose(position)
            except IllegalMoveError:
                pass
            except AgentError as error:
                raise DatasetError(str(error)) from error
            rows.tick(row + 1)
        return moves

    def finish(self, saw_all_rows: bool) -> None:
        pass


class PredictionsInOrder:
    def __init__(self, predictions: Predictions) -> None:
        self._predictions = predictions
        self._rows = 0

    def moves(self, rows: Rows) -> Moves:
        given = self._predictions.moves[self._rows :][: len(rows.boards)]
        self._rows += len(rows.boards)
        return np.pad(given, (0, len(rows.boards) - len(given)))  # `finish` refuses too few.

    def finish(self, saw_all_rows: bool) -> None:
        given = len(self._predictions.moves)
        if given < self._rows or (saw_all_rows and given > self._rows):
            raise DatasetError(
                f"{self._predictions.name}: {given:,} predictions for {self._rows:,} rows; "
                "without their positions there must be one a row, in order"
            )


class PredictionsByPosition:
    def __init__(self, predictions: Predictions, keys: Keys, geometry: Geometry) -> None:
        self._name = predictions.name
        self._geometry = geometry
        self._keys, first, group = np.unique(
            _sortable(keys), return_index=True, return_inverse=True
        )
        self._moves = predictions.moves[first]
        self._used = np.zeros(len(first), np.bool_)
        if len(first) == 0:
            raise DatasetError(f"{self._name} has no rows")
        for row in np.flatnonzero(self._moves[group] != predictions.moves)[:1]:
            raise DatasetError(
                f"{self._name}: predictions {first[group[row]] + 1} and {row + 1} "
                "are different moves for one position"
            )

    def moves(self, rows: Rows) -> Moves:
        keys = _sortable(keys_of(self._geometry, rows.boards, mirror_invariant=False))
        nearest = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        is_there = self._keys[nearest] == keys
        for row in np.flatnonzero(rows.in_play & ~is_there)[:1]:
            moves = rows.move_strings[row].as_py()
            position = moves or Position.from_board(rows.boards[row], self._geometry)
            raise DatasetError(
                f"{self._name} has no prediction for the position {position}; "
                "to grade one split only, use `split`"
            )
        self._used[nearest[is_there]] = True
        return np.asarray(self._moves[nearest])

    def finish(self, saw_all_rows: bool) -> None:
        if saw_all_rows and (spare := int((~self._used).sum())):
            notices.info("%s: positions that are not among the rows graded: %d", self._name, spare)


def _sortable(keys: Keys) -> NDArray[np.void]:
    return keys.view(f"V{keys.shape[1] * keys.itemsize}").reshape(-1)
