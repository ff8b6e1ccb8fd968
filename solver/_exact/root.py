"""The top of the search: narrowing a position's score with one null-window test after another."""

import numpy as np
from numpy.typing import NDArray

from cnsolve._exact import budget, table, team
from cnsolve._exact.bitboard import mirrored, moved_right, pack, playable_cells
from cnsolve._exact.book_probe import bound_from_parents
from cnsolve._exact.chances import chances_of
from cnsolve._exact.key import key_of
from cnsolve._exact.layout import Layout
from cnsolve._exact.node import Node, node_of
from cnsolve._exact.search import search
from cnsolve._exact.windows import has_line
from cnsolve._exact.worker import Worker
from cnsolve._game.rules import Boards
from cnsolve._game.scores import LOWER, UPPER, Scores, win_score
from cnsolve._jit.decorators import inline, kernel
from cnsolve._jit.memory import fetch_add

Window = tuple[int, int]
"""A floor and a ceiling. Past either, it is enough to know that the score is there or beyond."""

_QUICK_SCORE = 11


@kernel
def narrow_boards(
    layout: Layout,
    worker: Worker,
    boards: Boards,
    bounds: Scores,
    window: Window,
    by_move: bool,
    cursor: NDArray[np.int64],
) -> int:
    """Tightens `bounds[board, 0]`, or with `by_move` those of its children, and counts the nodes.

    Threads that are given the same cursor each take the next board in turn. Bounds that are
    already equal are skipped; the caller must make those of unplayable columns equal.
    """
    worker.nodes = 0
    while not team.is_stopped(worker):
        index = fetch_add(np.int64(cursor.ctypes.data), 1)
        if index >= len(boards):
            break
        mover, opponent = pack(layout, boards[index])
        playable = playable_cells(layout, mover | opponent)
        budget.start_board(worker)
        # Each column first gets an equal part of the budget, so that a hard one cannot use it all.
        for parts in (bounds.shape[1], 1):
            ran_out, cells = False, layout.first_column
            for column in range(bounds.shape[1]):
                if bounds[index, column, LOWER] < bounds[index, column, UPPER]:
                    move = playable & cells
                    to_move, moved = (opponent, mover | move) if by_move else (mover, opponent)
                    node = node_of(layout, to_move, moved)
                    budget.allow_part(worker, parts)
                    _narrow(layout, worker, node, bounds[index, column], window)
                    ran_out |= budget.is_spent(worker)
                cells = moved_right(layout, cells)
            if not ran_out:
                break
    return worker.nodes


@inline
def _narrow(layout: Layout, worker: Worker, node: Node, bounds: Scores, window: Window) -> None:
    empty_cells = node.empty_cells
    if has_line(layout, node.mover ^ node.occupied):
        bounds[LOWER] = bounds[UPPER] = -win_score(empty_cells, 0)
        return
    if node.mover_threats & playable_cells(layout, node.occupied) != 0:
        bounds[LOWER] = bounds[UPPER] = win_score(empty_cells, 1)
        return
    if node.moves == 0:
        bounds[LOWER] = bounds[UPPER] = -win_score(empty_cells, 2)
        return

    # If a disc's mirror cell holds the other colour, the search cannot meet mirror images.
    worker.meets_mirror_images = mirrored(layout, node.mover) & node.occupied & ~node.mover == 0
    movers, opponents = chances_of(layout, node)
    key = key_of(layout, node, movers, opponents)
    table.prepare_for(worker, 0)
    lower, upper = table.look_up(layout, table.locate(layout, worker, key))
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
        place = table.locate(layout, worker, key)
        team.enter(worker, node, place, True)
        bound = search(layout, worker, node, place, target)
        finished = not team.is_interrupted(worker)
        if finished and bound >= target:
            bounds[LOWER] = lower = max(bound, bounds[LOWER])
        elif finished:
            bounds[UPPER] = upper = min(bound, bounds[UPPER])
        team.leave(worker, node, place)


@inline
def _next_target(floor: int, ceiling: int) -> int:
    """The score to test for next.

    Quick wins and losses come first, the quickest first, because those searches are shallow. The
    remaining tests all cost about the same, so they start at 0, near which most scores lie.
    """
    if ceiling >= max(_QUICK_SCORE, -floor):
        return max(ceiling - 1, floor + 1)
    if floor <= -_QUICK_SCORE:
        return min(floor + 2, ceiling)
    return min(max(1, floor + 1), ceiling)
