"""The top of the search: narrowing a position's score with one null-window test after another."""

import numpy as np
from numpy.typing import NDArray

from cnsolve._exact import table, team
from cnsolve._exact.bitboard import (
    column_cells,
    has_line,
    mirrored,
    pack,
    playable_cells,
    threat_cells,
)
from cnsolve._exact.book_probe import bound_from_parents
from cnsolve._exact.layout import Layout
from cnsolve._exact.node import Node, make_node
from cnsolve._exact.search import search
from cnsolve._exact.worker import Worker
from cnsolve._game.boards import Boards
from cnsolve._game.scores import Scores, win_score
from cnsolve._jit.decorators import inline, kernel
from cnsolve._jit.lanes import count
from cnsolve._jit.memory import fetch_add

LOWER, UPPER = 0, 1
"""The last axis of an array of bounds."""

Window = tuple[int, int]
"""A floor and a ceiling. Past either, it is enough to know that the score is there or beyond."""

_QUICK_SCORE = 9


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
        playable = playable_cells(layout, mover | opponent)
        for column in range(bounds.shape[1]):
            if bounds[index, column, LOWER] < bounds[index, column, UPPER]:
                move = playable & column_cells(layout, column)
                to_move, moved = (opponent, mover | move) if by_move else (mover, opponent)
                node = make_node(layout, to_move, moved, layout.cells - count(to_move | moved))
                _narrow(layout, worker, node, bounds[index, column], window)


@inline
def _narrow(layout: Layout, worker: Worker, node: Node, bounds: Scores, window: Window) -> None:
    empty_cells = node.empty_cells
    if has_line(layout, node.mover ^ node.occupied):
        bounds[LOWER] = bounds[UPPER] = -win_score(empty_cells, 0)
        return
    if threat_cells(layout, node.mover, node.occupied) & playable_cells(layout, node.occupied) != 0:
        bounds[LOWER] = bounds[UPPER] = win_score(empty_cells, 1)
        return
    if node.moves == 0:
        bounds[LOWER] = bounds[UPPER] = -win_score(empty_cells, 2)
        return

    # Once two discs face each other in different colours, no later position mirrors another.
    worker.meets_mirror_images = mirrored(layout, node.mover) & node.occupied & ~node.mover == 0
    table.prepare_for(worker, 0)
    lower, upper = table.look_up(layout, table.locate(layout, worker, node))
    lower = max(lower, -win_score(empty_cells, 4), bound_from_parents(layout, worker, node))
    upper = min(upper, win_score(empty_cells, 3))
    while True:
        # Teammates write these too. A lost write costs time, but whatever is read is true.
        lower, upper = max(lower, bounds[LOWER]), min(upper, bounds[UPPER])
        bounds[LOWER], bounds[UPPER] = lower, upper
        floor, ceiling = max(lower, window[0]), min(upper, window[1])
        if floor >= ceiling or not team.resumes(worker, layout.cells + 1):
            return
        target = _next_target(floor, ceiling)
        table.prepare_for(worker, target)
        team.enter(worker, node, True)
        bound = search(layout, worker, node, target)
        finished = not team.is_interrupted(worker)
        if finished and bound >= target:
            bounds[LOWER] = lower = max(bound, bounds[LOWER])
        elif finished:
            bounds[UPPER] = upper = min(bound, bounds[UPPER])
        team.leave(worker, node)


@inline
def _next_target(floor: int, ceiling: int) -> int:
    """Quick wins and losses are tried first, from the outside in, since those tests are shallow.

    After them, each test costs about as much as the next, so start at 0, where scores cluster.
    """
    if ceiling >= max(_QUICK_SCORE, -floor):
        return max(ceiling - 1, floor + 1)
    if floor <= -_QUICK_SCORE:
        return min(floor + 2, ceiling)
    return min(max(1, floor + 1), ceiling)
