"""Null-window, fail-soft alpha-beta negamax. A node works on all its children at once, in lanes."""

from cnsolve._exact import table, team
from cnsolve._exact.bitboard import (
    mirrored,
    non_losing_moves,
    playable_cells,
    position_key,
    threat_cells,
)
from cnsolve._exact.book_probe import NOT_IN_BOOK, book_score
from cnsolve._exact.follow_up import NO_BOUND, follow_up_bound
from cnsolve._exact.ordering import priorities
from cnsolve._game.scores import win_score
from cnsolve._jit.decorators import subroutine
from cnsolve._jit.lanes import any_lane, highest, lane, where
from cnsolve._jit.memory import prefetch

DONE = -(1 << 30)
PUT_OFF = 1 << 28


@subroutine
def search(layout, worker, mover, occupied, opponent_threats, moves, key, empty_cells, target):
    nodes_before = worker.nodes
    worker.nodes += 1
    if empty_cells == worker.book_empty_cells:
        score = book_score(layout, worker, mover, occupied)
        if score != NOT_IN_BOOK:
            return score
    opponent = mover ^ occupied
    move = moves & layout.columns
    is_move = move != 0

    discs, filled = mover | move, occupied | move
    threats = threat_cells(layout, discs, filled)
    playable = playable_cells(layout, filled)
    replies = non_losing_moves(playable, threats)
    if any_lane(is_move & (replies == 0)):
        return win_score(empty_cells, 3)
    if win_score(empty_cells, 5) < target:
        return win_score(empty_cells, 5)

    near = table.is_near(worker, empty_cells - 1)
    base = position_key(opponent, occupied)
    keys = base + move
    if not near:
        images = mirrored(layout, base) + (mirrored(layout, moves) & layout.mirrored_columns)
        keys = where(images < keys, images, keys)
    addresses = table.locate(layout, worker, keys, near)
    prefetch(addresses)

    sure = highest(
        where(
            is_move,
            follow_up_bound(layout, discs, filled, playable, threats, empty_cells - 1),
            NO_BOUND,
        )
    )
    if sure >= target:
        return sure

    priority = priorities(
        layout,
        worker,
        mover,
        occupied,
        move,
        threats,
        opponent_threats,
        playable,
        replies,
        empty_cells,
        target,
    )
    facts = table.look_up(layout, addresses, keys, near)
    at_least, at_most = 0 - table.upper_bound(facts), 0 - table.lower_bound(facts)
    best = highest(where(is_move, at_least, NO_BOUND))
    if best < target:
        best = highest(where(is_move & (at_most < target), at_most, NO_BOUND))
        waiting = where(is_move & (at_most >= target), priority << 5 | layout.lane_numbers, DONE)
        shared = team.is_shared(worker, empty_cells - 1)
        while best < target:
            first = highest(waiting)
            if first == DONE:
                break
            column = first & 31
            child_key = lane(keys, column)
            if shared:
                if (
                    best != NO_BOUND
                    and first > -PUT_OFF // 2
                    and team.is_taken(worker, empty_cells - 1, child_key)
                ):
                    waiting = where(waiting == first, first - PUT_OFF, waiting)
                    continue
                team.enter(worker, empty_cells - 1, child_key)
            waiting = where(waiting == first, DONE, waiting)
            score = -search(
                layout,
                worker,
                opponent,
                lane(filled, column),
                lane(threats, column),
                lane(replies, column),
                child_key,
                empty_cells - 1,
                1 - target,
            )
            if shared:
                team.leave(worker, empty_cells - 1, child_key)
            if team.is_interrupted(worker):
                if not team.resumes(worker, empty_cells):
                    return 0
                return search(
                    layout,
                    worker,
                    mover,
                    occupied,
                    opponent_threats,
                    moves,
                    key,
                    empty_cells,
                    target,
                )
            best = max(best, score)
    table.remember(
        layout,
        worker,
        key,
        table.is_near(worker, empty_cells),
        best,
        best >= target,
        worker.nodes - nodes_before,
    )
    return best
