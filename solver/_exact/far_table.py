"""The far table: a large transposition table, which all threads share.

It holds bounds for positions that are far from the end of their search. They are few, and so
costly to search again that waiting for main memory is worth it.

An entry identifies its key exactly. It stores the key without its lowest bits. Those bits are
xor-ed into the index, so two keys that differ only there never share an entry:

    | key >> IMPLIED_KEY_BITS | effort: 4 bits | upper bound: 8 bits | lower bound: 8 bits |

That is true at every size, so the table can grow without moving or clearing entries.
"""

from typing import NamedTuple

from cnsolve._exact.key import Key, key_bits, key_of, or_mirror_image
from cnsolve._exact.layout import COUNT_BITS, FACT_BITS, IMPLIED_KEY_BITS, Layout
from cnsolve._exact.node import Node, cells_left_over
from cnsolve._exact.worker import Worker
from cnsolve._game.scores import WIDEST
from cnsolve._jit.decorators import inline, subroutine
from cnsolve._jit.formulas import formula
from cnsolve._jit.lanes import as_number, as_wide_as, bit_length, hash_of, where
from cnsolve._jit.memory import (
    WORD_BYTES,
    fence,
    load_bits,
    load_word,
    prefetch,
    store,
    swap_if_equal,
)
from cnsolve._jit.wide_types import Bits, Flags, Numbers

SMALLEST_TABLE = 1 << IMPLIED_KEY_BITS
"""The fewest buckets whose index has room for the implied key bits."""
_NEAR_PLIES = 20
"""Positions at most this far from the end of their search are left out."""

_FACTS = (1 << FACT_BITS) - 1
_EFFORT_SHIFT = 16
_MOST_EFFORT = 15
_STORES_AN_ENTRY = 4
"""The far table grows only after this many stores per entry, since most are never read again."""


class Place(NamedTuple):
    """Where a position would be stored."""

    address: Bits
    """The address of its bucket."""
    tag: Bits
    """Its entry, with no effort or bounds filled in."""


@inline
def prepare_for(worker: Worker, target: int) -> None:
    worker.near_cells = _NEAR_PLIES + cells_left_over(target)


@formula
def is_far(worker: Worker, node: Node) -> bool:
    return node.empty_cells > worker.near_cells


@subroutine
def locate(layout: Layout, worker: Worker, node: Node) -> Place:
    key = key_of(layout, node)
    if worker.meets_mirror_images:
        key = or_mirror_image(layout, key)
    return place_of(layout, worker, key)


@formula
def look_up(layout: Layout, place: Place) -> tuple[Numbers, Numbers]:
    """The stored lower and upper bound. A missing one is -WIDEST or WIDEST, beyond any score."""
    version, found = _version(layout, place.address), layout.word
    for slot in range(layout.bucket_entries):
        entry = load_bits(place.address + slot * layout.entry_words * WORD_BYTES, layout.entry)
        found = where(_matches(layout, entry, place.tag), as_wide_as(entry, layout.word), found)
    intact = (version & 1 == 0) & (version == _version(layout, place.address))
    facts = as_number(where(intact, found, 0))
    return (facts & 0xFF) - WIDEST, WIDEST - (facts >> 8 & 0xFF)


@inline
def remember(
    layout: Layout, worker: Worker, place: Place, bound: int, is_lower: bool, nodes: int
) -> None:
    """Stores one bound and keeps the position's other one. `nodes` is what it cost to prove."""
    address, tag = as_number(place.address), place.tag
    version_address = address + (layout.bucket_words - 1) * WORD_BYTES
    version = load_word(version_address) & ~1
    if not swap_if_equal(version_address, version, version + 1):
        return  # Another thread is writing here, and one bound is not worth a wait.
    fence()
    effort = min(bit_length(nodes) * 3 >> 2, _MOST_EFFORT)
    _update(layout, _slot_to_replace(layout, address, tag), tag, bound, is_lower, effort)
    fence()
    store(version_address, version + 2)
    _grow_when_crowded(layout, worker)


@formula
def place_of(layout: Layout, worker: Worker, key: Key) -> Place:
    index, tag = _index_and_tag(layout, key)
    mask = load_word(worker.far_mask_address)
    address = (index & mask) * (layout.bucket_words * WORD_BYTES) + worker.far_table
    prefetch(address)
    return Place(address, tag)


def _index_and_tag(layout: Layout, key: Key) -> tuple[Bits, Bits]:
    bits, implied = key_bits(layout, key), layout.entry | SMALLEST_TABLE - 1
    tag = (bits & ~implied) << FACT_BITS - IMPLIED_KEY_BITS
    # The hash must leave out the implied bits, or two keys with one tag could share an entry. It
    # takes the rest from the key, which is ready sooner than the tag.
    implied_cells = layout.nothing | SMALLEST_TABLE - 1 >> COUNT_BITS
    mixed = hash_of(key.mover & ~implied_cells, key.opponent & ~(implied_cells >> layout.cells))
    return mixed ^ as_wide_as(bits & implied, layout.word), tag


def _matches(layout: Layout, entry: Bits, tag: Bits) -> Flags:
    return entry & ~(layout.entry | _FACTS) == tag


def _facts(layout: Layout, entry: Bits, tag: Bits) -> Numbers:
    """An entry's effort and bounds, or 0 if it is another position's."""
    return as_number(where(_matches(layout, entry, tag), entry & _FACTS, 0))


def _version(layout: Layout, bucket: Bits) -> Bits:
    """A count that is odd during a write, so that a reader can detect a half-written entry."""
    fence()
    version = load_bits(bucket + (layout.bucket_words - 1) * WORD_BYTES, layout.word)
    fence()
    return version


@formula
def _slot_to_replace(layout: Layout, bucket: int, tag: Bits) -> int:
    """The address of this position's entry, or else of the one that is cheapest to prove again."""
    chosen, least_effort = bucket, _MOST_EFFORT + 1
    for slot in range(layout.bucket_entries):
        address = bucket + slot * layout.entry_words * WORD_BYTES
        entry = load_bits(address, layout.entry)
        effort = as_number(entry) >> _EFFORT_SHIFT & _MOST_EFFORT
        effort = where(_matches(layout, entry, tag), -1, effort)
        chosen = where(effort < least_effort, address, chosen)
        least_effort = where(effort < least_effort, effort, least_effort)
    return chosen


@formula
def _update(layout: Layout, slot: int, tag: Bits, bound: int, is_lower: bool, effort: int) -> None:
    known = _facts(layout, load_bits(slot, layout.entry), tag)
    lower = where(is_lower, WIDEST + bound, known & 0xFF)
    upper = where(is_lower, known >> 8 & 0xFF, WIDEST - bound)
    effort = where(known >> _EFFORT_SHIFT > effort, known >> _EFFORT_SHIFT, effort)
    store(slot, tag | (effort << _EFFORT_SHIFT | upper << 8 | lower))


@inline
def _grow_when_crowded(layout: Layout, worker: Worker) -> None:
    """The far table starts small, so that easy jobs stay in cache and cause few page faults."""
    worker.far_stores += worker.far_writers  # The other threads store about as often.
    mask = load_word(worker.far_mask_address)
    crowded = worker.far_stores > mask * layout.bucket_entries * _STORES_AN_ENTRY
    if crowded and mask < worker.far_largest_mask:
        store(worker.far_mask_address, (mask << 2 | 3) & worker.far_largest_mask)
        worker.far_stores = 0
