"""The rows outside the training split that a training row gives away, by being a move from them."""

import pyarrow as pa
import pyarrow.compute as pc

from cnsolve._game.geometry import Geometry
from cnsolve._game.keys import PositionSet
from cnsolve._game.neighbours import within_a_move
from cnsolve._game.rules import Boards
from cnsolve._game.scores import Mask
from cnsolve.data._storage.schema import to_numpy
from cnsolve.data._storage.splits import TRAIN
from cnsolve.data._stored import StoredDataset, row_splits


def training_positions(dataset: StoredDataset) -> PositionSet:
    training = PositionSet(dataset.geometry, dataset.rows)
    for boards in dataset.boards(TRAIN):
        training.add(boards)
    return training


def leaking_rows(geometry: Geometry, training: PositionSet, boards: Boards, rows: pa.Table) -> Mask:
    leaks = to_numpy(pc.not_equal(row_splits(rows), TRAIN).fill_null(False))
    leaks[leaks] = within_a_move(geometry, training, boards[leaks])
    return leaks
