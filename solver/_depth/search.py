"""Alpha-beta negamax with iterative deepening, for any game in which two players alternate.

Its values are exactly those of plain minimax to the same depth: nothing is extended or reduced.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from cnsolve._depth.state import (
    NO_MOVE,
    Search,
    begin,
    begin_iteration,
    end_iteration,
    entry_for,
    extend_line,
    must_stop,
    pick_move,
    recall,
    remember,
)
from cnsolve._depth.values import WIN, is_decided
from cnsolve._jit.decorators import inline, subroutine
from cnsolve._jit.records import Int16s, Int64s, widened

LOST, DRAWN, WON, IN_PLAY = -1, 0, 1, 2

_HAIR = 2.0**-10
"""The width of a null window, which only asks if a value is beaten. Any width would be correct."""
_UNSTOPPABLE_DEPTH = 2
"""However short the time, a search takes a win and blocks a threat."""


class Rules(NamedTuple):
    """A game, as compiled functions that each take its state first."""

    list_moves: Callable[[Any, int, Int16s], int]
    """Writes the moves worth searching to this depth, likeliest first, and returns their number."""
    play: Callable[[Any, int], None]
    undo: Callable[[Any, int], None]
    result: Callable[[Any], int]
    """LOST, DRAWN, WON or IN_PLAY, for the player to move."""
    evaluate: Callable[[Any], float]
    """For the player at the root, since not every heuristic is the same from both sides."""
    key: Callable[[Any], Int64s]
    """Words that identify the position."""
    stored_depth: int = 2
    """The least depth that is worth a visit to the table. That depends on what a leaf costs."""


def searcher(rules: Rules) -> Callable[[Search, Any, Int64s, int, int, bool], None]:
    """The search with a game's functions compiled into it."""
    list_moves, play, undo, result, evaluate, key, stored_depth = rules

    @subroutine
    def negamax(search: Search, game: Any, ply: int, alpha: float, beta: float) -> float:
        """The value for the player to move if it lies strictly between alpha and beta.

        Otherwise it is a bound on that value, on the same side of the window.
        """
        search.nodes += 1
        search.line_ends[ply] = ply
        ending = result(game)
        if ending != IN_PLAY:
            return ending * (WIN - ply)
        depth = search.horizon - ply
        if depth == 0:
            search.estimated = True
            return -evaluate(game) if ply & 1 else evaluate(game)
        if must_stop(search) and search.horizon > _UNSTOPPABLE_DEPTH:
            search.stopped = True
            return 0.0

        entry, favourite = 0, NO_MOVE
        if depth >= stored_depth:
            entry = entry_for(search, key(game))
            favourite, settled, value = recall(search, entry, key(game), depth, alpha, beta)
            if settled:
                return value

        best, best_move = -math.inf, NO_MOVE
        count = list_moves(game, depth, search.moves[ply])
        for tried in range(count):
            move = pick_move(search, ply, tried, count, favourite)
            to_beat = max(alpha, best)
            # Later moves are seldom better, and a narrow window shows that cheaply.
            ceiling = beta if tried == 0 or depth == 1 else min(beta, to_beat + _HAIR)
            play(game, move)
            value = -negamax(search, game, ply + 1, -ceiling, -to_beat)
            if ceiling <= value < beta:
                value = -negamax(search, game, ply + 1, -beta, -to_beat)
            undo(game, move)
            if search.stopped:
                return 0.0
            if value > best:
                best, best_move = value, move
                if best >= beta:
                    search.cutoffs[ply & 1, move] += depth * depth
                    break
                if best > alpha:
                    extend_line(search, ply, move)

        if depth >= stored_depth:
            remember(search, entry, key(game), depth, best_move, best, alpha, beta)
        return best

    @inline
    def deepen(
        search: Search, game: Any, stop_flag: Int64s, count: int, depth: int, best_only: bool
    ) -> None:
        """Values the first `count` of `search.moves[0]`, one ply deeper at a time.

        With `best_only`, moves that fall short of the best get only an upper bound.
        """
        begin(search, stop_flag, depth)
        while not search.finished:
            begin_iteration(search)
            best, best_move, undecided = -math.inf, NO_MOVE, 0
            for tried in range(count):
                move = widened(search.moves[0, tried])
                value = search.values[move]
                if search.depth == 0 or not is_decided(value):
                    to_match = best - _HAIR if best_only else -math.inf
                    play(game, move)
                    value = -negamax(search, game, widened(1), -math.inf, -to_match)
                    undo(game, move)
                    if search.stopped:
                        return
                    if value > best:
                        extend_line(search, 0, move)
                if value > best:
                    best, best_move = value, move
                search.new_values[move] = value
                undecided += not is_decided(value)

            end_iteration(search, count, best_move)
            choice_is_made = best_only and (is_decided(best) or undecided == 1)
            nothing_to_learn = undecided == 0 or not search.estimated
            search.finished = search.depth == depth or nothing_to_learn or choice_is_made

    return deepen
