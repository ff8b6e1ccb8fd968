"""Functions of Bits, Numbers and Flags (see wide_types.py), for use inside kernels."""

import functools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from cnsolve._jit import operators  # noqa: F401
from cnsolve._jit.primitives import lane_by_lane, primitive
from cnsolve._jit.wide_types import (
    FLAG,
    GROUP_LANES,
    NUMBER,
    WORD,
    BitsType,
    call_llvm,
    common_type,
    constant,
    groups_of,
    joined,
    lanes_of,
    numbers_type,
    parts_as,
    resized,
)


@primitive
@lane_by_lane
def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    """Like `np.where`: chooses in each lane, without a branch."""
    result = common_type(condition, if_true, if_false)

    def emit(builder: ir.IRBuilder, flags: ir.Value, first: ir.Value, second: ir.Value) -> Any:
        chosen = map(
            functools.partial(builder.select, flags),
            parts_as(builder, first, if_true, result),
            parts_as(builder, second, if_false, result),
        )
        return joined(builder, list(chosen), result)

    return result, emit


@primitive
@lane_by_lane
def count(bits: Any) -> Any:
    """The number of bits set."""
    result = numbers_type(bits.lanes)

    def emit(builder: ir.IRBuilder, value: ir.Value) -> Any:
        words = parts_as(builder, value, bits, bits)
        counts = [call_llvm(builder, "ctpop", word.type, word) for word in words]
        return resized(
            builder, functools.reduce(builder.add, counts), NUMBER if bits.lanes else WORD
        )

    return result, emit


@primitive
@lane_by_lane
def as_number(bits: Any) -> Any:
    """The lowest bits as a signed number: 32 bits of each lane, or 64 of a single value."""
    result = numbers_type(bits.lanes)
    return result, lambda builder, value: parts_as(builder, value, bits, result)[0]


@primitive
@lane_by_lane
def as_wide_as(value: Any, model: Any) -> Any:
    """Bits or a number, cut or padded to as many words as `model` has."""
    result = BitsType(model.words, lanes_of(value))
    return result, lambda builder, source, _: joined(
        builder, parts_as(builder, source, value, result), result
    )


@primitive
@lane_by_lane
def folded(bits: Any) -> Any:
    """Hashes Bits of any width down to one word."""
    result = BitsType(1, bits.lanes)

    def emit(builder: ir.IRBuilder, value: ir.Value) -> Any:
        word, *higher = parts_as(builder, value, bits, bits)
        for each in higher:
            word = builder.add(builder.mul(word, constant(word.type, 0x2545F4914F6CDD1D)), each)
        return joined(builder, [word], result)

    return result, emit


@primitive
def lane(bits: Any, index: Any) -> Any:
    """The Bits in one lane."""
    result = BitsType(bits.words)

    def emit(builder: ir.IRBuilder, value: ir.Value, position: ir.Value) -> Any:
        words = []
        for word in range(bits.words):
            memory = cgutils.alloca_once(builder, WORD, bits.lanes)
            for number, group in enumerate(groups_of(builder, value, bits)):
                vector = builder.extract_value(group, word)
                start = builder.gep(memory, [WORD(number * GROUP_LANES)])
                builder.store(vector, builder.bitcast(start, vector.type.as_pointer()), align=8)
            words.append(builder.load(builder.gep(memory, [position])))
        return joined(builder, words, result)

    return result, emit


@primitive
def highest(numbers: Any) -> Any:
    """The highest number in any lane. A plain number is returned as it is."""

    def emit(builder: ir.IRBuilder, value: ir.Value) -> Any:
        if not lanes_of(numbers):
            return value
        groups = groups_of(builder, value, numbers)
        best, *others = (call_llvm(builder, "vector.reduce.smax", NUMBER, each) for each in groups)
        for other in others:
            best = call_llvm(builder, "smax", NUMBER, best, other)
        return builder.sext(best, WORD)

    return types.int64, emit


@primitive
def any_lane(flags: Any) -> Any:
    def emit(builder: ir.IRBuilder, value: ir.Value) -> Any:
        if not lanes_of(flags):
            return value
        groups = groups_of(builder, value, flags)
        found = (call_llvm(builder, "vector.reduce.or", FLAG, each) for each in groups)
        return functools.reduce(builder.or_, found)

    return types.boolean, emit


@primitive
def bit_length(number: Any) -> Any:
    """As Python's `int.bit_length`, for a number that is not negative."""
    return types.int64, lambda builder, value: builder.sub(WORD(64), builder.ctlz(value, FLAG(0)))
