"""The column `moves`: lines of play to and from move strings, many at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cnsolve._game.geometry import Geometry
from cnsolve._game.lines import END, PLACED, Lines, blank_lines, boards_after, lengths, replay
from cnsolve._game.notation import EMPTY_BOARD, format_moves
from cnsolve._game.rules import Boards
from cnsolve.data._storage.schema import to_arrow


def position_table(geometry: Geometry, lines: Lines) -> pa.Table:
    """The columns `moves` and `board` of the position at the end of each line."""
    boards = to_arrow(boards_after(geometry, lines))
    return pa.table({"moves": move_strings(geometry, lines), "board": boards})


def move_strings(geometry: Geometry, lines: Lines) -> pa.Array:
    """What `format_moves` writes for each line; null for one that starts from a bare board."""
    plies = lengths(lines)
    offsets, columns = np.append(0, plies.cumsum()).astype(np.int32), lines[lines != END]
    columns &= PLACED - 1
    if _is_bracketed(geometry):
        names = pa.array([str(column + 1) for column in range(geometry.width)])
        moves = pc.binary_join(pa.ListArray.from_arrays(offsets, names.take(columns)), ",")
        strings = pc.binary_join_element_wise("[", moves, "]", "")
    else:
        digits = pa.py_buffer(columns + ord("1"))
        strings = pa.StringArray.from_buffers(len(lines), pa.py_buffer(offsets), digits)
    strings = pc.if_else(plies == 0, EMPTY_BOARD, strings)
    return pc.if_else((lines[:, :1] >= PLACED).any(axis=1), None, strings)


def read_move_strings(geometry: Geometry, strings: pa.Array) -> tuple[Boards, NDArray[np.bool_]]:
    """The boards of the strings that are legal and written as `move_strings` writes them.

    The second array says which those are. All other notation is for `Position.parse`.
    """
    lines, well_formed = lines_of(geometry, strings)
    boards, played = replay(geometry, lines)
    return boards, well_formed & (played == lengths(lines))


def lines_of(geometry: Geometry, strings: pa.Array) -> tuple[Lines, NDArray[np.bool_]]:
    """The reverse of `move_strings`, and which strings have that form. They may not be legal."""
    bracketed = _is_bracketed(geometry)
    pattern = r"^\[[1-9][0-9]?(,[1-9][0-9]?)*\]$" if bracketed else "^[1-9]+$"
    strings = pc.fill_null(strings.cast(pa.string()), "")
    well_formed = pc.match_substring_regex(strings, pattern).to_numpy(zero_copy_only=False)
    well_formed &= pc.binary_length(strings).to_numpy() <= 3 * geometry.cells + 1
    kept = strings.filter(well_formed)
    if bracketed:
        moves = pc.split_pattern(pc.utf8_trim(kept, "[]"), ",")
        counts = pc.list_value_length(moves).to_numpy()
        columns = moves.flatten().cast(pa.int8()).to_numpy() - 1
    else:
        counts = pc.binary_length(kept).to_numpy()
        [joined] = pc.binary_join(pa.ListArray.from_arrays([0, len(kept)], kept), "")
        columns = np.frombuffer(joined.as_py().encode(), np.int8) - ord("1")

    plies = np.zeros(len(strings), np.int64)
    plies[well_formed] = counts
    lines = blank_lines(len(strings), plies.max(initial=0))
    lines[np.arange(lines.shape[1]) < plies[:, np.newaxis]] = columns.clip(max=geometry.width)
    return lines, well_formed | pc.equal(strings, EMPTY_BOARD).to_numpy(zero_copy_only=False)


def _is_bracketed(geometry: Geometry) -> bool:
    return format_moves(geometry, [0]).startswith("[")
