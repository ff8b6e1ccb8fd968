"""Turning games into a row for each of their positions, and judging the move played in each."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cnsolve._game.geometry import Geometry
from cnsolve._game.lines import END, lengths
from cnsolve._game.verdicts import move_verdicts
from cnsolve._jit.records import Int64s
from cnsolve.data._labels.base import Labels
from cnsolve.data._storage.move_strings import lines_of, position_table
from cnsolve.data._storage.schema import GAME, PLAYED, rows_of, to_numpy

_TABLE_BYTES = 16 << 20


def positions_of(geometry: Geometry, games: pa.Table, numbers: Int64s) -> Iterator[pa.Table]:
    """Each game's own columns are repeated, and `moves` and `board` become each position's."""
    lines, _ = lines_of(geometry, games["moves"].combine_chunks())
    lines = np.pad(lines, ((0, 0), (0, 1)), constant_values=END)
    plies, theirs = np.arange(lines.shape[1]), games.drop_columns(["moves", "board"])
    row_bytes = games.get_total_buffer_size() // (len(games) or 1) + 4 * geometry.cells
    step = max(1, _TABLE_BYTES // (row_bytes * len(plies)))
    for start in range(0, len(games) or 1, step):
        game, ply = np.nonzero(plies <= lengths(lines[start : start + step])[:, np.newaxis])
        game += start
        so_far, played = np.where(plies < ply[:, np.newaxis], lines[game], END), lines[game, ply]
        ours = position_table(geometry, so_far).append_column(GAME, pa.array(numbers[game]))
        ours = ours.append_column(PLAYED, pa.array(played, pa.int16(), mask=played == END))
        columns = [*rows_of(theirs, game).columns, *ours.columns]
        yield pa.table(columns, [*theirs.column_names, *ours.column_names])


def verdicts_of(kind: type[Labels], table: pa.Table) -> pa.Array:
    """Null where no move was played."""
    played = to_numpy(pc.fill_null(table[PLAYED], END)).astype(np.int64)
    lower, upper = kind.bounds(kind.answers_in(table))
    is_move = (played >= 0) & (played < lower.shape[1])
    verdicts = move_verdicts(lower, upper, played * is_move, kind.outcomes_only)
    return pa.array(verdicts, pa.string(), mask=~is_move)
