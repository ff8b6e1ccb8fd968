"""The top of the search: narrowing a position's score with one null-window test after another."""

import numpy as np
from numpy.typing import NDArray

from cnsolve._exact import table, team
from cnsolve._exact.bitboard import (
    column_cells,
    has_line,
    mirrored,
    non_losing_moves,
    pack,
    playable_cells,
    position_key,
    threat_cells,
)
from cnsolve._exact.layout import Layout
from cnsolve._exact.search import search
from cnsolve._exact.worker import Worker
from cnsolve._game.boards import Boards
from cnsolve._game.scores import Scores, win_score
from cnsolve._jit.decorators import inline, kernel
from cnsolve._jit.lanes import count
from cnsolve._jit.memory import fetch_add
from cnsolve._jit.wide_types import Bits

LOWER, UPPER = 0, 1
"""The last axis of an array of bounds."""

Window = tuple[int, int]
"""A floor and a ceiling. Past either, it is enough to know that the score is there or beyond."""


@kernel
def narrow_boards(
    layout: Layout,
    worker: Worker,
    boards: Boards,
    bounds: Scores,
    window: Window,
    by_move: bool,
    cursor: NDArray[np.int64],
) -> None:
    """Tightens `bounds[board, 0]`, or with `by_move` the bounds of each board's children.

    Threads that share a cursor share out the boards. It returns early if the worker is stopped.
    Bounds that are already equal are skipped, as those of unplayable columns must be.
    """
    while not team.is_stopped(worker):
        index = fetch_add(np.int64(cursor.ctypes.data), 1)
        if index >= len(boards):
            return
        mover, opponent = pack(layout, boards[index])
        occupied = mover | opponent
        playable = playable_cells(layout, occupied)
        for column in range(bounds.shape[1]):
            if bounds[index, column, LOWER] < bounds[index, column, UPPER]:
                move = playable & column_cells(layout, column)
                to_move, filled = (opponent, occupied | move) if by_move else (mover, occupied)
                _narrow(layout, worker, to_move, filled, bounds[index, column], window)


@inline
def _narrow(
    layout: Layout, worker: Worker, mover: Bits, occupied: Bits, bounds: Scores, window: Window
) -> None:
    empty_cells = layout.cells - count(occupied)
    playable = playable_cells(layout, occupied)
    opponent_threats = threat_cells(layout, mover ^ occupied, occupied)
    moves = non_losing_moves(playable, opponent_threats)

    if has_line(layout, mover ^ occupied):
        bounds[LOWER] = bounds[UPPER] = -win_score(empty_cells, 0)
        return
    if threat_cells(layout, mover, occupied) & playable != 0:
        bounds[LOWER] = bounds[UPPER] = win_score(empty_cells, 1)
        return
    if moves == 0:
        bounds[LOWER] = bounds[UPPER] = -win_score(empty_cells, 2)
        return

    near = table.is_near(worker, empty_cells)
    key = position_key(mover, occupied)
    if not near and mirrored(layout, key) < key:
        key = mirrored(layout, key)
    facts = table.look_up(layout, table.locate(layout, worker, key, near), key, near)
    lower = max(-win_score(empty_cells, 4), table.lower_bound(facts))
    upper = min(win_score(empty_cells, 3), table.upper_bound(facts))

    while True:
        # Teammates write these too. A lost write costs time, but whatever is read is true.
        lower, upper = max(lower, bounds[LOWER]), min(upper, bounds[UPPER])
        bounds[LOWER], bounds[UPPER] = lower, upper
        floor, ceiling = max(lower, window[0]), min(upper, window[1])
        if floor >= ceiling or not team.resumes(worker, layout.cells + 1):
            return
        target = _next_target(worker, floor, ceiling, empty_cells)
        team.enter(worker, empty_cells, key)
        bound = search(
            layout, worker, mover, occupied, opponent_threats, moves, key, empty_cells, target
        )
        finished = not team.is_interrupted(worker)
        if finished and bound >= target:
            bounds[LOWER] = lower = max(bound, bounds[LOWER])
        elif finished:
            bounds[UPPER] = upper = min(bound, bounds[UPPER])
        team.leave(worker, empty_cells, key)


@inline
def _next_target(worker, floor: int, ceiling: int, empty_cells: int) -> int:
    middle = floor + (ceiling - floor) // 2
    if middle <= 0 and -(-floor // 2) < middle:
        middle = -(-floor // 2)
    elif middle >= 0 and ceiling // 2 > middle:
        middle = ceiling // 2
    return middle + 1
