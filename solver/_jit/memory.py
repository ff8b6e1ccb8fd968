"""Raw memory that threads share, for use inside kernels.

Addresses are plain integers, or Bits with one in each lane. Unlike arrays they cost nothing to
pass down a recursion. Each word is read and written atomically, in LLVM's `monotonic` order. That
is the weakest that a fence holds in place: LLVM does move an `unordered` read past one.
"""

import mmap
from contextlib import suppress
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import alloca_once
from numpy.typing import NDArray

from cnsolve._jit import operators  # noqa: F401
from cnsolve._jit.formulas import emitted
from cnsolve._jit.primitives import primitive
from cnsolve._jit.wide_types import NUMBER, WORD, BitsType, in_lanes, joined, lanes_of, parts_as

WORD_BYTES = 8
_HUGE_PAGE_BYTES = 2 << 20


def aligned_words(count: int) -> NDArray[np.int64]:
    """Zeroed words, in huge pages if there are any. A page takes up memory only once it is used."""
    size = count * WORD_BYTES + 2 * _HUGE_PAGE_BYTES
    memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)  # A forked process gets its own.
    with suppress(AttributeError, OSError):  # Only Linux has huge pages, and not every Linux.
        memory.madvise(mmap.MADV_HUGEPAGE)
    words = np.frombuffer(memory, np.int64)
    start = -words.ctypes.data % _HUGE_PAGE_BYTES // WORD_BYTES
    return words[start : start + count]


def _pointer(builder: ir.IRBuilder, address: ir.Value, word: int = 0) -> ir.Value:
    return builder.gep(builder.inttoptr(address, WORD.as_pointer()), [WORD(word)])


def _addresses(builder: ir.IRBuilder, value: ir.Value, source: Any) -> list[ir.Value]:
    [address] = parts_as(builder, value, source, BitsType(1, lanes_of(source)))
    lanes = range(lanes_of(source))
    return [builder.extract_element(address, NUMBER(index)) for index in lanes] or [address]


@primitive
def load_word(address: Any) -> Any:
    return types.int64, lambda builder, value: builder.load_atomic(
        _pointer(builder, value), "monotonic", WORD_BYTES
    )


@primitive
def load_byte(address: Any) -> Any:
    """Reads an unsigned byte. It is not atomic, so use it only on memory that nothing writes."""
    return types.int64, lambda builder, value: builder.zext(
        builder.load(builder.inttoptr(value, ir.IntType(8).as_pointer())), WORD
    )


@primitive
def load_bits(address: Any, model: Any) -> Any:
    """As many words as `model` has, from the address in each lane."""
    result = BitsType(model.words, lanes_of(address))

    def emit(builder: ir.IRBuilder, value: ir.Value, _: ir.Value) -> Any:
        addresses = _addresses(builder, value, address)
        words = []
        for index in range(model.words):
            word = in_lanes(WORD, result.lanes)(ir.Undefined)
            for lane, each in enumerate(addresses):
                loaded = builder.load_atomic(
                    _pointer(builder, each, index), "monotonic", WORD_BYTES
                )
                word = (
                    builder.insert_element(word, loaded, NUMBER(lane)) if result.lanes else loaded
                )
            words.append(word)
        return joined(builder, words, result)

    return result, emit


@primitive
def store(address: Any, content: Any) -> Any:
    """Writes a number as one word, or all the words of Bits."""
    stored = BitsType(getattr(content, "words", 1))

    def emit(builder: ir.IRBuilder, target: ir.Value, value: ir.Value) -> None:
        for index, word in enumerate(parts_as(builder, value, content, stored)):
            builder.store_atomic(word, _pointer(builder, target, index), "monotonic", WORD_BYTES)

    return types.none, emit


def stack_words(count: int) -> Any:
    """The address of room for so many words, which lasts until the kernel's function returns."""
    return emitted(
        types.int64, lambda builder: builder.ptrtoint(alloca_once(builder, WORD, count), WORD)
    )


@primitive
def store_lanes(address: Any, row_words: Any, bits: Any) -> Any:
    """Writes the first word of each lane in a row, the next word in the next row, and so on."""

    def emit(builder: ir.IRBuilder, start: ir.Value, row: ir.Value, value: ir.Value) -> None:
        for index, words in enumerate(parts_as(builder, value, bits, bits)):
            target = builder.gep(_pointer(builder, start), [builder.mul(row, WORD(index))])
            builder.store(words, builder.bitcast(target, words.type.as_pointer()), WORD_BYTES)

    return types.none, emit


@primitive
def load_lanes(address: Any, row_words: Any, model: Any) -> Any:
    """Reads back as many lanes of `store_lanes` as `model` has, given the address of the first."""

    def emit(builder: ir.IRBuilder, start: ir.Value, row: ir.Value, _: ir.Value) -> Any:
        words, pointer_type = [], in_lanes(WORD, model.lanes).as_pointer()
        for index in range(model.words):
            source = builder.gep(_pointer(builder, start), [builder.mul(row, WORD(index))])
            words.append(builder.load(builder.bitcast(source, pointer_type), align=WORD_BYTES))
        return joined(builder, words, model)

    return model, emit


@primitive
def prefetch(address: Any) -> Any:
    """Starts to bring the address in each lane into the processor's cache."""

    def emit(builder: ir.IRBuilder, value: ir.Value) -> None:
        signature = ir.FunctionType(ir.VoidType(), [WORD.as_pointer(), NUMBER, NUMBER, NUMBER])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=signature)
        to_read, into_all_levels, as_data = NUMBER(0), NUMBER(3), NUMBER(1)
        for each in _addresses(builder, value, address):
            builder.call(function, [_pointer(builder, each), to_read, into_all_levels, as_data])

    return types.none, emit


@primitive
def fetch_add(address: Any, amount: Any) -> Any:
    """Atomically adds to a word, and returns what it held before."""
    return types.int64, lambda builder, target, value: builder.atomic_rmw(
        "add", _pointer(builder, target), value, "acq_rel"
    )


@primitive
def swap_if_equal(address: Any, expected: Any, replacement: Any) -> Any:
    """Compare-and-swap: atomically replaces a word if it is as expected, and says if it was."""
    return types.boolean, lambda builder, target, old, new: builder.extract_value(
        builder.cmpxchg(_pointer(builder, target), old, new, "acq_rel", "monotonic"), 1
    )


@primitive
def fence() -> Any:
    """An acquire-release fence: earlier reads stay before later reads, and likewise writes."""

    def emit(builder: ir.IRBuilder) -> None:
        builder.fence("acq_rel")

    return types.none, emit


@primitive
def record_at(address: Any, model: Any) -> Any:
    """The record at an address, of the same type as `model`."""
    return model, lambda builder, value, record: builder.inttoptr(value, record.type)
