"""The moves that a node has yet to search: a vector with `priority << 5 | column` in each lane."""

from cnsolve._exact.layout import Layout
from cnsolve._jit.decorators import inline
from cnsolve._jit.lanes import highest, where
from cnsolve._jit.wide_types import Flags, Numbers

NO_MOVE = -(1 << 30)

_COLUMN_BITS = 5
_PUT_OFF = 1 << 28
"""Subtracted from a postponed move. It is far larger than any priority."""


@inline
def queue_of(layout: Layout, priorities: Numbers, waiting: Flags) -> Numbers:
    return where(waiting, priorities << _COLUMN_BITS | layout.lane_numbers, NO_MOVE)


@inline
def best_of(queue: Numbers) -> int:
    return int(highest(queue))


@inline
def column_of(move: int) -> int:
    return move & (1 << _COLUMN_BITS) - 1


@inline
def without(queue: Numbers, move: int) -> Numbers:
    return where(queue == move, NO_MOVE, queue)


@inline
def put_off(queue: Numbers, move: int) -> Numbers:
    """Sends a move to the back."""
    return where(queue == move, move - _PUT_OFF, queue)


@inline
def is_put_off(move: int) -> bool:
    return move < -_PUT_OFF // 2
