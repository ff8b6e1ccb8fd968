"""What one thread's search remembers: its table, its move ordering and its results."""

from typing import Annotated

import numpy as np

from cnsolve._jit.decorators import inline
from cnsolve._jit.memory import load_word
from cnsolve._jit.records import Floats, Int16s, Int64s, new_record, widened
from cnsolve._support.limits import MAX_DEPTH, MAX_GAME_MOVES, MAX_NODES

NO_MOVE = -1
TABLE_WORDS = 1 << 22

# An entry of the table is these words, followed by the whole key, so a hit is never a collision.
_VALUE, _DETAILS, _KEY = range(3)
# The details are packed as: stamp, the two bounds (2 bits), move (16 bits).
_MOVE_MASK = 0xFFFF
_AT_LEAST, _AT_MOST = 1 << 16, 1 << 17
_STAMP_SHIFT = 18
_STAMPS_PER_ITERATION = MAX_DEPTH + 1
_SCRAMBLE = 0x2545F4914F6CDD1D


class Search:
    nodes: int
    """Those of earlier searches too."""
    horizon: int
    """The depth of the present iteration."""
    iteration: int
    """It keeps rising from one search to the next, so old entries expire without being cleared."""
    stop_flag: int
    """The address of a word that another thread sets."""
    most_nodes: int
    stopped: bool
    estimated: bool
    """Whether the present iteration has had to evaluate a position."""
    finished: bool
    """Whether searching on, up to the depth asked for, would change nothing."""

    # The result of the last whole iteration.
    depth: int
    values: Annotated[Floats, MAX_GAME_MOVES]
    line: Annotated[Int16s, MAX_DEPTH]
    line_length: int

    new_values: Annotated[Floats, MAX_GAME_MOVES]
    cutoffs: Annotated[Int64s, 2, MAX_GAME_MOVES]
    """How often each side's moves have caused a cutoff, weighted by depth."""
    line_ends: Annotated[Int64s, MAX_DEPTH + 1]
    lines: Annotated[Int16s, MAX_DEPTH + 1, MAX_DEPTH]
    """The best line from the node at each ply is `lines[ply, ply : line_ends[ply]]`."""
    moves: Annotated[Int16s, MAX_DEPTH, MAX_GAME_MOVES]

    key_words: int
    usable_slots: int
    slots: int
    table: Annotated[Int64s, TABLE_WORDS]


def new_search(key_words: int, memory: int) -> Search:
    """The system provides the table's pages on first use, so only `memory` bytes are ever taken."""
    usable_slots = min(TABLE_WORDS, memory // 8) // (_KEY + key_words)
    return new_record(
        Search, most_nodes=MAX_NODES, key_words=key_words, usable_slots=max(1, usable_slots)
    )


@inline
def begin(search: Search, stop_flag: Int64s, depth: int) -> None:
    """Resets the move ordering. A shallow search uses few slots, so that they stay in cache."""
    search.stopped = search.finished = False
    search.depth, search.stop_flag = 0, stop_flag.ctypes.data
    search.slots = min(search.usable_slots, 16 << min(depth + depth // 2, 24))
    for move in range(MAX_GAME_MOVES):
        search.cutoffs[0, move] = search.cutoffs[1, move] = 0


@inline
def must_stop(search: Search) -> bool:
    return bool(load_word(search.stop_flag) != 0 or search.nodes >= search.most_nodes)


@inline
def begin_iteration(search: Search) -> None:
    search.horizon = search.depth + 1
    search.iteration += 1
    search.estimated = False


@inline
def end_iteration(search: Search, count: int, best_move: int) -> None:
    """Keeps the iteration's result, and puts its best move first for the next."""
    search.depth = search.horizon
    for index in range(count):
        move = search.moves[0, index]
        search.values[move] = search.new_values[move]
    search.line_length = search.line_ends[0]
    for ply in range(search.line_length):
        search.line[ply] = search.lines[0, ply]
    pick_move(search, 0, 0, count, best_move)


@inline
def entry_for(search: Search, key: Int64s) -> int:
    """Where in the table this key belongs."""
    mixed = 0
    for word in range(search.key_words):
        mixed = (mixed ^ (mixed >> 29) ^ key[word]) * _SCRAMBLE
    fraction = ((mixed ^ (mixed >> 29)) * _SCRAMBLE >> 32) & 0xFFFFFFFF
    return (fraction * search.slots >> 32) * (_KEY + search.key_words)


@inline
def recall(
    search: Search, entry: int, key: Int64s, depth: int, alpha: float, beta: float
) -> tuple[int, bool, float]:
    """The best move known, whether the stored value lies outside the window, and that value.

    Only a value from this iteration and this depth counts. A deeper one would be better, but
    results would then depend on what the table happened to hold.
    """
    for word in range(search.key_words):
        if search.table[entry + _KEY + word] != key[word]:
            return NO_MOVE, False, 0.0
    details = search.table[entry + _DETAILS]
    value = float(np.int64(search.table[entry + _VALUE]).view(np.float64))
    settles = details >> _STAMP_SHIFT == _stamp(search, depth) and (
        (value >= beta and details & _AT_LEAST != 0) or (value <= alpha and details & _AT_MOST != 0)
    )
    return details & _MOVE_MASK, settles, value


@inline
def remember(
    search: Search,
    entry: int,
    key: Int64s,
    depth: int,
    move: int,
    value: float,
    alpha: float,
    beta: float,
) -> None:
    """Stores what a search of this window found, unless that evicts a deeper, current entry."""
    stamp = _stamp(search, depth)
    if search.table[entry + _DETAILS] >> _STAMP_SHIFT > stamp:
        return
    bounds = (_AT_LEAST if value > alpha else 0) | (_AT_MOST if value < beta else 0)
    search.table[entry + _DETAILS] = stamp << _STAMP_SHIFT | bounds | move
    search.table[entry + _VALUE] = np.float64(value).view(np.int64)
    for word in range(search.key_words):
        search.table[entry + _KEY + word] = key[word]


@inline
def _stamp(search: Search, depth: int) -> int:
    return search.iteration * _STAMPS_PER_ITERATION + depth


@inline
def pick_move(search: Search, ply: int, tried: int, count: int, favourite: int) -> int:
    """The next move to try: the table's favourite, or else the one that caused most cutoffs."""
    moves, cutoffs = search.moves[ply], search.cutoffs[ply & 1]
    pick = tried
    for index in range(tried, count):
        if moves[index] == favourite:
            pick = index
            break
        if cutoffs[moves[index]] > cutoffs[moves[pick]]:
            pick = index
    move = moves[pick]
    for index in range(pick, tried, -1):
        moves[index] = moves[index - 1]
    moves[tried] = move
    return widened(move)


@inline
def extend_line(search: Search, ply: int, move: int) -> None:
    """Makes the best line at this ply the move, followed by the line just found after it."""
    search.lines[ply, ply] = move
    search.line_ends[ply] = search.line_ends[ply + 1]
    for later in range(ply + 1, search.line_ends[ply]):
        search.lines[ply, later] = search.lines[ply + 1, later]


def best_line(search: Search) -> tuple[int, ...]:
    return tuple(search.line[: search.line_length].tolist())
