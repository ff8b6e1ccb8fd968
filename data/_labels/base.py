"""What every kind of labels provides, and the columns that they all have."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cnsolve._game.boards import legal_moves, plies
from cnsolve._game.geometry import Geometry
from cnsolve._game.rules import Boards
from cnsolve._game.scores import Mask, Scores
from cnsolve._solver import Solver
from cnsolve.data._storage.schema import (
    UNPROVEN,
    Column,
    Columns,
    LabelKind,
    PathLike,
    best_moves,
    differ,
    playable,
    to_arrow,
    to_numpy,
)

BookChoice = bool | PathLike
Faults = Iterator[tuple[str, Mask]]
"""Each kind of fault, with the rows that have it."""


class Answers(NamedTuple):
    columns: Columns
    solved: Mask
    """The rows of `columns` that count: all of them, unless the search was cancelled."""


def label_columns(**own: Column) -> dict[str, Column]:
    """A kind's own columns among the shared ones, in the file's order."""
    return {
        "ply": Column(np.int16, "The discs on the board"),
        "player": Column(np.int8, "Who moves: 1 or 2"),
        **own,
        "legal": Column(np.bool_, "The playable columns", per_move=True),
        "policy": Column(
            np.float32, "A probability for each column, equal among the best moves", per_move=True
        ),
    }


@dataclass(frozen=True)
class Labels(ABC):
    """The fields are the options. A board's labels depend on them and on nothing else.

    What needs no options is a class method, since a file's columns may be all that is known of it.
    """

    geometry: Geometry

    name: ClassVar[LabelKind]
    description: ClassVar[str]
    columns: ClassVar[dict[str, Column]]
    answer_columns: ClassVar[tuple[str, ...]]
    """Those that the engines compute. The first is per move, and no other kind has it."""
    option: ClassVar[str]
    """The argument that asks for this kind."""
    advice: ClassVar[str]
    """For when solving is slow."""
    proves_every_move: ClassVar[bool] = False
    outcomes_only: ClassVar[bool] = False
    """Whether its bounds are on each move's outcome, and not on its score."""
    uses_book: ClassVar[bool] = True
    starts_afresh: ClassVar[bool] = False
    """Whether each row starts from an empty table, so that a repeated one costs as much again."""

    @property
    def options(self) -> dict[str, Any]:
        """As a dataset records them."""
        return {"depth": None, "heuristic": None}

    @abstractmethod
    def solve(self, solver: Solver, boards: Boards, **watch: Any) -> Answers:
        """`watch` holds the solver's arguments `progress` and `cancel`, if they are wanted."""

    def added(self, table: pa.Table, answers: pa.Table) -> pa.Table:
        """The table with the label columns, as a file holds them."""
        found = self._all_columns(self.geometry, to_numpy(table["board"]), self.answers_in(answers))
        for name, column in self.columns.items():
            values: NDArray[Any] = found[name].astype(column.dtype)
            gaps = found[name] == UNPROVEN if column.has_gaps else None
            table = table.append_column(name, to_arrow(values, gaps))
        return table

    @classmethod
    def answers_in(cls, table: pa.Table) -> Columns:
        return {name: to_numpy(table[name]) for name in cls.answer_columns}

    @classmethod
    def best_moves(cls, answers: Columns) -> Mask:
        return best_moves(answers[cls.answer_columns[0]])

    @classmethod
    def bounds(cls, answers: Columns) -> tuple[Scores, Scores]:
        """The lowest and the highest that each move's score, or else its outcome, may be."""
        per_move = answers[cls.answer_columns[0]]
        return per_move, per_move

    @classmethod
    def faults(cls, geometry: Geometry, stored: Columns) -> Faults:
        """What shows without any search: the labels must fit the board, and each other."""
        legal = legal_moves(stored["board"], geometry)
        for name in cls.answer_columns:
            if cls.columns[name].per_move:
                is_wrong = differ(playable(stored[name]), legal)
                yield f"{name} is not for the playable columns", is_wrong
        yield from cls._answer_faults(stored, legal)
        answers = {name: stored[name] for name in cls.answer_columns}
        for name, expected in cls._all_columns(geometry, stored["board"], answers).items():
            if name in stored:
                yield f"{name} does not follow from the rest", differ(stored[name], expected)

    @classmethod
    def _all_columns(cls, geometry: Geometry, boards: Boards, answers: Columns) -> Columns:
        # numpy reduces short rows several times faster if each column is contiguous.
        answers = {name: np.asfortranarray(column) for name, column in answers.items()}
        ply, is_best = plies(boards), cls.best_moves(answers)
        policy = (is_best / is_best.sum(axis=1, keepdims=True).clip(min=1)).astype(np.float32)
        legal = playable(answers[cls.answer_columns[0]])
        shared: Columns = {"ply": ply, "player": 1 + ply % 2, "legal": legal, "policy": policy}
        return shared | answers | cls._derived(geometry, boards, answers)

    @classmethod
    def _derived(cls, geometry: Geometry, boards: Boards, answers: Columns) -> Columns:
        """The kind's own columns that are not answers."""
        return {}

    @classmethod
    @abstractmethod
    def _answer_faults(cls, stored: Columns, legal: Mask) -> Faults: ...
