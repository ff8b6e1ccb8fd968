"""The top of the search: narrowing a position's score with one null-window test after another."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnsolve._exact import budget, far_table, team
from cnsolve._exact.bitboard import column_cells, mirrored, pack, playable_cells
from cnsolve._exact.book_probe import bound_from_parents
from cnsolve._exact.layout import Layout
from cnsolve._exact.node import Node, node_of
from cnsolve._exact.search import search
from cnsolve._exact.windows import has_line
from cnsolve._exact.worker import Worker
from cnsolve._game.rules import Board, Boards
from cnsolve._game.scores import LOWER, UPPER, Scores, win_score
from cnsolve._jit.decorators import inline, kernel
from cnsolve._jit.memory import fetch_add
from cnsolve._jit.records import widened

Window = tuple[int, int]
"""A floor and a ceiling. Past either, it is enough to know that the score is there or beyond."""

_QUICK_SCORE = 11


@kernel
def narrow_boards(
    layout: Layout,
    boxed_worker: Any,
    boards: Boards,
    bounds: Scores,
    window: Window,
    by_move: bool,
    cursor: NDArray[np.int64],
) -> int:
    """Tightens `bounds[board, 0]`, or with `by_move` those of its children, and counts the nodes.

    Threads that are given the same cursor each take the next run of boards in turn. Bounds that are
    already equal are skipped; the caller must make those of unplayable columns equal.
    The worker comes as `np.asarray(worker)`, which numba takes ten times as fast as a record.
    """
    worker: Worker = boxed_worker[()]
    worker.nodes = 0
    while not team.is_stopped(worker):
        first = fetch_add(np.int64(cursor.ctypes.data), worker.run)
        if first >= len(boards):
            break
        for index in range(first, min(first + worker.run, len(boards))):
            _narrow_board(layout, worker, boards[index], bounds[index], window, by_move)
            worker.boards += not team.is_stopped(worker)
    return worker.nodes


@inline
def _narrow_board(
    layout: Layout, worker: Worker, board: Board, bounds: Scores, window: Window, by_move: bool
) -> None:
    budget.start_board(worker)
    # Each column first gets an equal part of the budget, so that a hard one cannot use it all.
    for parts in (len(bounds), 1):
        ran_out = False
        for column in range(len(bounds)):
            if bounds[column, LOWER] < bounds[column, UPPER]:
                budget.allow_part(worker, parts)
                node = _node(layout, board, column, by_move)
                _narrow(layout, worker, node, bounds[column], window)
                ran_out |= budget.is_spent(worker)
        if not ran_out:
            break


@inline
def _node(layout: Layout, board: Board, column: int, by_move: bool) -> Node:
    """The board itself, or with `by_move` its child in this column."""
    mover, opponent = pack(layout, board)
    if by_move:
        move = playable_cells(layout, mover | opponent) & column_cells(layout, column)
        mover, opponent = opponent, mover | move
    return node_of(layout, mover, opponent)


@inline
def _narrow(layout: Layout, worker: Worker, node: Node, bounds: Scores, window: Window) -> None:
    """Tests one target after another, until the bounds suffice or the search is interrupted."""
    lower, upper = _first_bounds(layout, worker, node)
    # If a disc's mirror cell holds the other colour, the search cannot meet mirror images.
    worker.meets_mirror_images = mirrored(layout, node.mover) & node.occupied & ~node.mover == 0
    while True:
        # Teammates write these too. A lost write costs time, but whatever is read is true.
        lower, upper = max(lower, widened(bounds[LOWER])), min(upper, widened(bounds[UPPER]))
        bounds[LOWER], bounds[UPPER] = lower, upper
        floor, ceiling = max(lower, window[0]), min(upper, window[1])
        if floor >= ceiling or not team.resumes(worker, node.empty_cells + 1):
            return
        target = _next_target(floor, ceiling)
        far_table.prepare_for(worker, target)
        bound = search(layout, worker, node, target).bound
        if not team.is_interrupted(worker):
            lower, upper = (bound, upper) if bound >= target else (lower, bound)


@inline
def _first_bounds(layout: Layout, worker: Worker, node: Node) -> tuple[int, int]:
    """What the next two plies and the book tell."""
    empty_cells = node.empty_cells
    if has_line(layout, node.mover ^ node.occupied):
        score = -win_score(empty_cells, 0)
    elif node.mover_threats & playable_cells(layout, node.occupied) != 0:
        score = win_score(empty_cells, 1)
    elif node.moves == 0:
        score = -win_score(empty_cells, 2)
    else:
        lower = max(-win_score(empty_cells, 4), bound_from_parents(layout, worker, node))
        return lower, win_score(empty_cells, 3)
    return score, score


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
