"""The moves that a node has yet to search, with their children. Each move has a numbered slot."""

from typing import NamedTuple

from cnsolve._exact.children import Children
from cnsolve._exact.layout import BATCH_MOVES, Layout
from cnsolve._exact.node import Node, child_of
from cnsolve._exact.table import Place
from cnsolve._jit.formulas import formula
from cnsolve._jit.lanes import highest, repeated, where
from cnsolve._jit.memory import WORD_BYTES, load_lane, stack_words, store_lanes
from cnsolve._jit.wide_types import Bits, Flags, Numbers

_SLOT_BITS = 5
_NO_MOVE = -(1 << 30)
_PUT_OFF = 1 << 28
"""Subtracted from a postponed move. It is far larger than any priority."""


class Queue(NamedTuple):
    ranks: Numbers
    """`priority << _SLOT_BITS | slot` for each slot, or _NO_MOVE."""
    slots_used: int
    children: int
    """The address of the children: a row for each of their words, with a word for each slot."""
    near: bool


@formula
def empty(layout: Layout) -> Queue:
    rows = sum(field.type.words for field in _blank_fields(layout))
    return Queue(layout.slot_numbers & 0 | _NO_MOVE, 0, stack_words(rows * layout.slots), True)


@formula
def extended(
    layout: Layout, queue: Queue, batch: Children, priorities: Numbers, wanted: Flags
) -> Queue:
    nodes, places, slots = batch.nodes, batch.places, layout.slot_numbers
    fields = nodes.occupied, nodes.opponent_threats, nodes.moves, places.address, places.tag
    for field, address in zip(fields, _addresses(layout, queue, queue.slots_used), strict=True):
        store_lanes(address, layout.slots, field)
    added = repeated(where(wanted, priorities << _SLOT_BITS, _NO_MOVE), slots) | slots
    ranks = where(slots & -BATCH_MOVES == queue.slots_used, added, queue.ranks)
    return Queue(ranks, queue.slots_used + BATCH_MOVES, queue.children, places.near)


@formula
def is_empty(queue: Queue) -> Flags:
    return highest(queue.ranks) < _NO_MOVE + (1 << _SLOT_BITS)


@formula
def front(layout: Layout, queue: Queue, parent: Node) -> tuple[Node, Place]:
    """The child with the highest priority, and its place in the tables."""
    addresses = _addresses(layout, queue, highest(queue.ranks) & (1 << _SLOT_BITS) - 1)
    occupied, threats, moves, address, tag = (
        load_lane(address, layout.slots, field)
        for address, field in zip(addresses, _blank_fields(layout), strict=True)
    )
    return child_of(parent, occupied, threats, moves), Place(queue.near, address, tag)


@formula
def without_front(queue: Queue) -> Queue:
    return queue._replace(ranks=where(queue.ranks == highest(queue.ranks), _NO_MOVE, queue.ranks))


@formula
def with_front_put_off(queue: Queue) -> Queue:
    """Sends the front move to the back."""
    ranks = queue.ranks
    return queue._replace(ranks=where(ranks == highest(ranks), ranks - _PUT_OFF, ranks))


@formula
def is_put_off(queue: Queue) -> Flags:
    """Whether the front move has been sent to the back before."""
    return highest(queue.ranks) < -_PUT_OFF // 2


def _blank_fields(layout: Layout) -> tuple[Bits, ...]:
    return layout.nothing, layout.nothing, layout.nothing, layout.word, layout.entry


def _addresses(layout: Layout, queue: Queue, slot: int) -> list[int]:
    """Where each field of a slot's child begins."""
    addresses = [queue.children + slot * WORD_BYTES]
    for field in _blank_fields(layout)[:-1]:
        addresses.append(addresses[-1] + field.type.words * layout.slots * WORD_BYTES)
    return addresses
