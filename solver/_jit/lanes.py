"""Functions of Bits, Numbers and Flags, for use inside kernels."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cnsolve._jit import operators  # noqa: F401
from cnsolve._jit.wide_types import (
    FLAG,
    NUMBER,
    WORD,
    BitsType,
    call_llvm,
    common_type,
    constant,
    joined,
    lanes_of,
    numbers_type,
    parts_as,
    resized,
)

Primitive = Callable[..., Any]


def primitive(define: Callable[..., tuple[Any, Callable[..., Any]]]) -> Primitive:
    """Defines a function in LLVM's terms.

    `define` takes the arguments' types. It returns the result's type, and a function that emits
    the result from a builder and the arguments' values.
    """

    def typed(_context: Any, *argument_types: Any) -> Any:
        result_type, emit = define(*argument_types)

        def lower(context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> Any:
            result = emit(builder, *values)
            return context.get_dummy_value() if result is None else result

        return result_type(*argument_types), lower

    # numba reads the parameters off the signature, which must begin with the typing context.
    parameters = inspect.signature(define).parameters.values()
    context = inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    functools.update_wrapper(typed, define)
    typed.__signature__ = inspect.Signature([context, *parameters])  # type: ignore[attr-defined]
    return cast(Primitive, intrinsic(typed))


@primitive
def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    """A choice without a branch, lane by lane."""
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
def as_number(bits: Any) -> Any:
    """The lowest bits as a number: 32 of them in lanes, otherwise 64."""
    result = numbers_type(bits.lanes)
    return result, lambda builder, value: parts_as(builder, value, bits, result)[0]


@primitive
def as_wide_as(value: Any, model: Any) -> Any:
    """Bits or a number, cut or padded to as many words as `model` has."""
    result = BitsType(model.words, lanes_of(value))
    return result, lambda builder, source, _: joined(
        builder, parts_as(builder, source, value, result), result
    )


@primitive
def folded(bits: Any) -> Any:
    """One word that depends on every bit."""
    result = BitsType(1, bits.lanes)

    def emit(builder: ir.IRBuilder, value: ir.Value) -> Any:
        word, *higher = parts_as(builder, value, bits, bits)
        for each in higher:
            word = builder.add(builder.mul(word, constant(word.type, 0x2545F4914F6CDD1D)), each)
        return joined(builder, [word], result)

    return result, emit


@primitive
def lane(lanes: Any, index: Any) -> Any:
    """The value in one lane of Bits or Numbers."""
    result = BitsType(lanes.words) if isinstance(lanes, BitsType) else types.int64

    def emit(builder: ir.IRBuilder, value: ir.Value, position: ir.Value) -> Any:
        parts = parts_as(builder, value, lanes, lanes)
        elements = [builder.extract_element(part, position) for part in parts]
        return joined(builder, [resized(builder, each, WORD) for each in elements], result)

    return result, emit


@primitive
def highest(numbers: Any) -> Any:
    """The highest number in any lane. A plain number is its own highest."""
    if not lanes_of(numbers):
        return numbers, lambda _, value: value
    return types.int64, lambda builder, value: builder.sext(
        call_llvm(builder, "vector.reduce.smax", NUMBER, value), WORD
    )


@primitive
def any_lane(flags: Any) -> Any:
    if not lanes_of(flags):
        return flags, lambda _, value: value
    return types.boolean, lambda builder, value: call_llvm(builder, "vector.reduce.or", FLAG, value)


@primitive
def bit_length(number: Any) -> Any:
    """As Python's `int.bit_length`, for a number that is not negative."""
    return types.int64, lambda builder, value: builder.sub(WORD(64), builder.ctlz(value, FLAG(0)))
