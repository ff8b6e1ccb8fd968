"""Python's operators for Bits, Numbers and Flags. Importing this module registers them."""

import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from cnsolve._jit.formulas import Value, offer_to_kernels
from cnsolve._jit.primitives import applied
from cnsolve._jit.wide_types import (
    WORD_BITS,
    BitsType,
    FlagsType,
    NumbersType,
    common_type,
    constant,
    flags_type,
    joined,
    lanes_of,
    parts_as,
)

Parts = list[ir.Value]
Emitter = Callable[..., Parts]
"""Takes a builder, the operands' common type and each operand's parts; gives the result's parts."""

_OURS = (BitsType, NumbersType, FlagsType)
_PLAIN = (types.Integer, types.Boolean)


def _operation(emit: Emitter, *, compares: bool = False) -> Callable[..., Any]:
    def define(*operands: Any) -> Any:
        common = common_type(*operands)
        result = flags_type(lanes_of(common)) if compares else common

        def emit_whole(builder: ir.IRBuilder, *values: ir.Value) -> ir.Value:
            parts = [
                parts_as(builder, *pair, common) for pair in zip(values, operands, strict=True)
            ]
            return joined(builder, emit(builder, common, *parts), result)

        return result, emit_whole

    return lambda *operands: applied(define, *operands)


def _register(name: str, operation: Callable[..., Any], arity: int = 2) -> None:
    """Gives an operator to formulas, and to kernels where an operand is of one of our types."""
    setattr(Value, f"__{name}__", operation)
    patterns = itertools.product(_OURS + _PLAIN, repeat=arity)
    ours = [kinds for kinds in patterns if not set(kinds) <= set(_PLAIN)]
    functions = [getattr(operator, f"__{name}__")]
    if in_place := getattr(operator, f"__i{name}__", None):
        setattr(Value, f"__r{name}__", lambda right, left: operation(left, right))
        functions.append(in_place)
    for function in functions:
        offer_to_kernels(
            function, operation, ours, lambda kinds: any(isinstance(k, _OURS) for k in kinds)
        )


def _word_by_word(instruction: str) -> Emitter:
    return lambda builder, _, *operands: list(map(getattr(builder, instruction), *operands))


def _with_carry(instruction: str) -> Emitter:
    """Addition or subtraction."""

    def emit(builder: ir.IRBuilder, _: Any, left: Parts, right: Parts) -> Parts:
        apply = getattr(builder, instruction)
        wrapped = "<" if instruction == "add" else ">"
        if len(left) == 1:
            return [apply(left[0], right[0])]
        result, carry = [], constant(left[0].type, 0)
        for left_word, right_word in zip(left, right, strict=True):
            partial = apply(left_word, right_word)
            result.append(apply(partial, carry))
            overflowed = builder.or_(
                builder.icmp_unsigned(wrapped, partial, left_word),
                builder.icmp_unsigned(wrapped, result[-1], partial),
            )
            carry = builder.zext(overflowed, partial.type)
        return result

    return emit


def _multiply(builder: ir.IRBuilder, _: Any, left: Parts, right: Parts) -> Parts:
    [left_word], [right_word] = left, right  # Nothing needs a product of several words.
    return [builder.mul(left_word, right_word)]


def _shift(value: Value, distance: int, *, upwards: bool) -> Any:
    """A shift by a constant distance."""
    whole_words, bits = divmod(operator.index(distance), WORD_BITS)

    def emit(builder: ir.IRBuilder, common: Any, words: Parts) -> Parts:
        number = functools.partial(constant, words[0].type)
        if not isinstance(common, BitsType):
            return [(builder.shl if upwards else builder.ashr)(words[0], number(distance))]
        along, back = (builder.shl, builder.lshr) if upwards else (builder.lshr, builder.shl)
        trailing_first = words if upwards else words[::-1]
        shifted = [along(word, number(bits)) for word in trailing_first]
        for index, previous in enumerate(trailing_first[:-1] if bits else [], 1):
            shifted[index] = builder.or_(shifted[index], back(previous, number(WORD_BITS - bits)))
        result = ([number(0)] * whole_words + shifted)[: len(words)]
        return result if upwards else result[::-1]

    return _operation(emit)(value)


def _compare(relation: str) -> Emitter:
    def emit(builder: ir.IRBuilder, common: Any, left: Parts, right: Parts) -> Parts:
        if not isinstance(common, BitsType):
            return [builder.icmp_signed(relation, left[0], right[0])]
        if relation in ("==", "!="):
            difference = functools.reduce(builder.or_, map(builder.xor, left, right))
            return [builder.icmp_unsigned(relation, difference, constant(difference.type, 0))]
        holds = builder.icmp_unsigned(relation, left[0], right[0])
        for left_word, right_word in zip(left[1:], right[1:], strict=True):
            tied = builder.icmp_unsigned("==", left_word, right_word)
            holds = builder.select(
                tied, holds, builder.icmp_unsigned(relation, left_word, right_word)
            )
        return [holds]

    return emit


for _name, _emitter in {
    "and": _word_by_word("and_"),
    "or": _word_by_word("or_"),
    "xor": _word_by_word("xor"),
    "add": _with_carry("add"),
    "sub": _with_carry("sub"),
    "mul": _multiply,
}.items():
    _register(_name, _operation(_emitter))

for _name, _relation in {
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
}.items():
    _register(_name, _operation(_compare(_relation), compares=True))

_register("lshift", lambda value, distance: _shift(value, distance, upwards=True))
_register("rshift", lambda value, distance: _shift(value, distance, upwards=False))
_register("invert", _operation(_word_by_word("not_")), arity=1)
