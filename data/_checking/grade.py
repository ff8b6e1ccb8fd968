"""Scoring an agent, or a model's predictions, against a dataset."""

import os
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from cnsolve._game.boards import plies
from cnsolve._game.reading.spelling import Reading, Symbols
from cnsolve._play.agents.names import parse_agent
from cnsolve._play.agents.protocol import Agent, BaseAgent
from cnsolve._play.agents.users import CheckedAgent
from cnsolve._support.errors import DatasetError, OptionError
from cnsolve._support.progress import StageProgress, unreported
from cnsolve.data._checking.move_sources import (
    AgentMoves,
    MoveSource,
    PredictionsByPosition,
    PredictionsInOrder,
    Rows,
)
from cnsolve.data._dataset import Dataset, PathLike, as_dataset
from cnsolve.data._labelling.labeller import Resources
from cnsolve.data._reading.predictions import NO_COLUMN, Moves, array_predictions, read_predictions
from cnsolve.data._sampling.recipe import row_count
from cnsolve.data._storage.schema import (
    ANSWER_COLUMNS,
    any_in_row,
    best_moves,
    outcome_keeping_moves,
    playable,
    to_numpy,
)


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """Shares of `rows`, from 0 to 1. Weak labels cannot tell the best moves, so those are None."""

    rows: int
    best_move: float | None
    """The move is one of those with the best score."""
    keeps_outcome: float
    """The move keeps a win or a draw. In a lost position, every legal move keeps the outcome."""
    illegal: float
    random_best_move: float | None
    random_keeps_outcome: float


@dataclass(frozen=True, kw_only=True)
class Grade:
    overall: Accuracy
    by_ply: dict[int, Accuracy]

    def to_dict(self) -> dict[str, Any]:
        by_ply = [{"ply": ply, **asdict(each)} for ply, each in self.by_ply.items()]
        return {**asdict(self.overall), "by_ply": by_ply}


def grade(
    dataset: Dataset | PathLike,
    *,
    agent: Agent | str | None = None,
    predictions: ArrayLike | PathLike | None = None,
    split: str | None = None,
    rows: int | None = None,
    column: str | None = None,
    prediction_column: str | None = None,
    zero_based: bool = False,
    cells: str | None = None,
    symbols: Symbols | None = None,
    relative: bool = False,
    seed: int = 0,
    threads: int | None = None,
    memory: int | str | None = None,
    book: bool | PathLike = True,
    progress: StageProgress | None = None,
) -> Grade:
    """Grades an agent or predictions on the first `rows` rows, by default on all.

    `predictions` is a file, or an array in the dataset's order: of 0-based columns, or with a
    number for each column. Finished games have no move, and are left out.
    """
    if (agent is None) == (predictions is None):
        raise OptionError("give either `agent` or `predictions`")
    dataset, limit = as_dataset(dataset), row_count("`rows`", rows)
    geometry = dataset.geometry
    reading = Reading.of(geometry, zero_based, cells, symbols, relative)
    if dataset.labels == "depth":
        raise DatasetError(f"{dataset.path} holds estimates; grading needs exact or weak labels")

    source: MoveSource
    if isinstance(agent, str):
        solver = Resources(threads, memory, book).solver(geometry)
        source = AgentMoves(parse_agent(agent).build(seed, solver), geometry)
    elif agent is not None:
        source = AgentMoves(
            agent if isinstance(agent, BaseAgent) else CheckedAgent(agent), geometry
        )
    else:
        if isinstance(predictions, str | os.PathLike):
            given = read_predictions(predictions, reading, column, prediction_column)
        else:
            given = array_predictions(geometry, np.asarray(predictions), "the predictions")
        if given.keys is None:
            source = PredictionsInOrder(given)
        else:
            source = PredictionsByPosition(given, given.keys, geometry)

    sums = _sums_by_ply(dataset, source, split, limit, progress or unreported)
    if not sums.any():
        raise DatasetError(f"{dataset.path} has no unfinished position to grade")
    is_exact = dataset.labels == "exact"
    by_ply = {ply: _accuracy(each, is_exact) for ply, each in enumerate(sums) if each[0]}
    return Grade(overall=_accuracy(sums.sum(axis=0), is_exact), by_ply=by_ply)


def _sums_by_ply(
    dataset: Dataset,
    source: MoveSource,
    split: str | None,
    limit: int | None,
    progress: StageProgress,
) -> NDArray[np.float64]:
    per_move_name = ANSWER_COLUMNS[dataset.labels][0]
    sums, done = np.zeros((dataset.geometry.cells, len(Accuracy.__annotations__))), 0
    total = min(dataset.rows, limit or dataset.rows)
    for table in dataset._tables(
        ["board", per_move_name, *{"moves"} & set(dataset.columns)], split
    ):
        table = table.slice(0, total - done)
        boards, per_move = dataset._valid_boards(table), to_numpy(table[per_move_name])
        in_play = any_in_row(playable(per_move))

        def tick(row: int, before: int = done) -> None:
            progress("grading", before + row, total)

        has_moves = "moves" in table.column_names
        strings = table["moves"].combine_chunks() if has_moves else pa.nulls(len(table))
        moves = source.moves(Rows(boards, strings, in_play, tick))
        np.add.at(sums, plies(boards[in_play]), _marks(per_move[in_play], moves[in_play]))
        tick(len(table))
        done += len(table)
        if done == limit:
            break
    source.finish(saw_all_rows=done != limit)
    return sums


def _marks(per_move: NDArray[np.int16], moves: Moves) -> NDArray[np.float64]:
    """What each row adds to each field of Accuracy."""
    legal, best, keeping = playable(per_move), best_moves(per_move), outcome_keeping_moves(per_move)

    def chosen(among: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.asarray((moves != NO_COLUMN) & among[np.arange(len(moves)), moves])

    choices = legal.sum(axis=1)
    by_chance = [best.sum(axis=1) / choices, keeping.sum(axis=1) / choices]
    return np.column_stack(
        [np.ones(len(moves)), chosen(best), chosen(keeping), ~chosen(legal), *by_chance]
    )


def _accuracy(sums: NDArray[np.float64], is_exact: bool) -> Accuracy:
    best, keeps, illegal, random_best, random_keeps = (sums[1:] / sums[0]).tolist()
    if not is_exact:
        best = random_best = None
    return Accuracy(
        rows=int(sums[0]),
        best_move=best,
        keeps_outcome=keeps,
        illegal=illegal,
        random_best_move=random_best,
        random_keeps_outcome=random_keeps,
    )
