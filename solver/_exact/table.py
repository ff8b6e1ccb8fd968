"""The two transposition tables, which hold bounds on scores that are already proven.

Most nodes are near the end of the game and cheap to search again, so waiting for main memory would
cost more than it saves. They go in the *near* table, which is a thread's own and small enough to
stay in the processor's cache. The rest go in the *far* table, which is large and shared.

An entry identifies its position exactly. It stores the key without its lowest bits. Those bits are
xor-ed into the index, so two keys that differ only there never share an entry:

    | key >> IMPLIED_KEY_BITS | effort: 4 bits | upper bound: 8 bits | lower bound: 8 bits |

That is true at every table size, so the far table can grow without moving or clearing entries.
"""

from typing import NamedTuple

from cnsolve._exact.layout import FACT_BITS, IMPLIED_KEY_BITS, Layout
from cnsolve._exact.node import Node, cells_left_over, key_of
from cnsolve._exact.worker import Worker
from cnsolve._game.scores import WIDEST
from cnsolve._jit.decorators import inline
from cnsolve._jit.lanes import as_number, as_wide_as, bit_length, folded, where
from cnsolve._jit.memory import (
    WORD_BYTES,
    fence,
    load_bits,
    load_word,
    prefetch,
    store,
    swap_if_equal,
)
from cnsolve._jit.wide_types import Bits, Numbers

SMALLEST_TABLE = 1 << IMPLIED_KEY_BITS
"""The fewest buckets (near table: entries) whose index has room for the implied key bits."""
NEAR_PLIES = 20
"""Positions at most this far from the end of their search go in the near table."""

_GOLDEN_RATIO = 0x9E3779B97F4A7C15 - (1 << 64)
_EFFORT_SHIFT = 16
_MOST_EFFORT = 15
_STORES_AN_ENTRY = 4
"""The far table grows only after this many stores per entry, since most are never read again."""


class Place(NamedTuple):
    """Where a position would be stored."""

    near: bool
    address: Bits
    """The address of its entry in the near table, or of its bucket in the far table."""
    tag: Bits
    """The part of its key that an entry holds."""


@inline
def prepare_for(worker: Worker, target: int) -> None:
    worker.near_cells = NEAR_PLIES + cells_left_over(target)


@inline
def locate(layout: Layout, worker: Worker, node: Node) -> Place:
    """Finds a position's place, and starts to fetch it from memory."""
    near = node.empty_cells <= worker.near_cells
    key = key_of(layout, node, worker.meets_mirror_images and not near)
    mixed = folded(key >> IMPLIED_KEY_BITS)
    if layout.entry_words > 1:
        mixed ^= mixed >> 32
    index = (mixed * _GOLDEN_RATIO >> 32) ^ (as_wide_as(key, layout.word) & SMALLEST_TABLE - 1)
    if near:
        address = (index & worker.near_mask) * (layout.entry_words * WORD_BYTES) + worker.near_table
    else:
        mask = load_word(worker.far_mask_address)
        address = (index & mask) * (layout.bucket_words * WORD_BYTES) + worker.far_table
    prefetch(address)
    return Place(near, address, as_wide_as(key >> IMPLIED_KEY_BITS, layout.entry))


@inline
def look_up(layout: Layout, place: Place) -> tuple[Numbers, Numbers]:
    """The stored lower and upper bound. A missing one is -WIDEST or WIDEST, beyond any score."""
    near, address, tag = place
    if near:
        entry = load_bits(address, layout.entry)
        facts = as_number(where(entry >> FACT_BITS == tag, entry, 0))
    else:
        version, found = _version(layout, address), tag & 0
        for slot in range(layout.bucket_entries):
            entry = load_bits(address + slot * layout.entry_words * WORD_BYTES, layout.entry)
            found = where(entry >> FACT_BITS == tag, entry, found)
        intact = (version & 1 == 0) & (version == _version(layout, address))
        facts = as_number(where(intact, found, 0))
    return (facts & 0xFF) - WIDEST, WIDEST - (facts >> 8 & 0xFF)


@inline
def remember(
    layout: Layout, worker: Worker, node: Node, bound: int, is_lower: bool, nodes: int
) -> None:
    """Stores one bound and keeps the position's other one. `nodes` is what it cost to prove."""
    near, address_bits, tag = locate(layout, worker, node)
    address = as_number(address_bits)
    if near:
        store(address, _updated(load_bits(address, layout.entry), tag, bound, is_lower, 0))
        return

    version_address = address + (layout.bucket_words - 1) * WORD_BYTES
    version = load_word(version_address) & ~1
    if layout.entry_words > 1:
        if not swap_if_equal(version_address, version, version + 1):
            return  # Another thread is writing here, and one bound is not worth a wait.
        fence()
    slot, entry = _slot_to_replace(layout, address, tag)
    effort = min(bit_length(nodes) * 3 >> 2, _MOST_EFFORT)
    store(slot, _updated(entry, tag, bound, is_lower, effort))
    if layout.entry_words > 1:
        fence()
        store(version_address, version + 2)
    _grow_when_crowded(layout, worker)


@inline
def _version(layout: Layout, bucket: Bits) -> Bits:
    """A count that is odd during a write, so that a reader can detect a half-written entry.

    An entry of one word is written in one step, so its bucket needs no count.
    """
    if layout.entry_words == 1:
        return bucket & 0
    fence()
    version = load_bits(bucket + (layout.bucket_words - 1) * WORD_BYTES, layout.word)
    fence()
    return version


@inline
def _slot_to_replace(layout: Layout, bucket: int, tag: Bits) -> tuple[int, Bits]:
    """The address and content of this position's entry, or else of the cheapest to prove again."""
    chosen, chosen_entry, least_effort = bucket, layout.entry, _MOST_EFFORT + 1
    for slot in range(layout.bucket_entries):
        address = bucket + slot * layout.entry_words * WORD_BYTES
        entry = load_bits(address, layout.entry)
        effort = as_number(entry) >> _EFFORT_SHIFT & _MOST_EFFORT
        effort = where(entry >> FACT_BITS == tag, -1, effort)
        chosen = where(effort < least_effort, address, chosen)
        chosen_entry = where(effort < least_effort, entry, chosen_entry)
        least_effort = min(effort, least_effort)
    return chosen, chosen_entry


@inline
def _updated(entry: Bits, tag: Bits, bound: int, is_lower: bool, effort: int) -> Bits:
    known = as_number(where(entry >> FACT_BITS == tag, entry, 0))
    lower = where(is_lower, WIDEST + bound, known & 0xFF)
    upper = where(is_lower, known >> 8 & 0xFF, WIDEST - bound)
    effort = max(effort, known >> _EFFORT_SHIFT & _MOST_EFFORT)
    return tag << FACT_BITS | (effort << _EFFORT_SHIFT | upper << 8 | lower)


@inline
def _grow_when_crowded(layout: Layout, worker: Worker) -> None:
    """The far table starts small, so that easy jobs stay in cache and cause few page faults."""
    worker.far_stores += worker.far_writers  # The other threads store about as often.
    mask = load_word(worker.far_mask_address)
    crowded = worker.far_stores > mask * layout.bucket_entries * _STORES_AN_ENTRY
    if crowded and mask < worker.far_largest_mask:
        store(worker.far_mask_address, (mask << 2 | 3) & worker.far_largest_mask)
        worker.far_stores = 0
