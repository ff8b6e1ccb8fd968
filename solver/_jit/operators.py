"""Python's operators for Bits, Numbers and Flags. Importing this module registers them."""

import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from cnsolve._jit.primitives import lane_by_lane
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


def _define(function: Any, emit: Emitter, *, arity: int = 2, compares: bool = False) -> None:
    @lane_by_lane
    def define(*operands: Any) -> Any:
        common = common_type(*operands)
        result = flags_type(lanes_of(common)) if compares else common

        def emit_whole(builder: ir.IRBuilder, *values: ir.Value) -> ir.Value:
            parts = [
                parts_as(builder, *pair, common) for pair in zip(values, operands, strict=True)
            ]
            return joined(builder, emit(builder, common, *parts), result)

        return result, emit_whole

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, operands: tuple[Any, ...], _keywords: Any) -> Any:
            if any(isinstance(each, _OURS) for each in operands):
                return define(*operands)[0](*map(types.unliteral, operands))
            return None

    def lower(_context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return define(*signature.args)[1](builder, *values)

    infer_global(function)(Template)
    for kinds in itertools.product(_OURS + _PLAIN, repeat=arity):
        if not set(kinds) <= set(_PLAIN):
            lower_builtin(function, *kinds)(lower)


def _word_by_word(instruction: str) -> Emitter:
    return lambda builder, _, *operands: list(map(getattr(builder, instruction), *operands))


def _with_carry(instruction: str) -> Emitter:
    """Addition or subtraction."""

    def emit(builder: ir.IRBuilder, _: Any, left: Parts, right: Parts) -> Parts:
        apply = getattr(builder, instruction)
        wrapped = "<" if instruction == "add" else ">"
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


def _shift(upwards: bool) -> Emitter:
    """A shift by the same distance in all lanes. If that is constant, LLVM drops the selects."""

    def emit(builder: ir.IRBuilder, common: Any, words: Parts, distance: Parts) -> Parts:
        if not isinstance(common, BitsType):
            return [(builder.shl if upwards else builder.ashr)(words[0], distance[0])]
        along, back = (builder.shl, builder.lshr) if upwards else (builder.lshr, builder.shl)
        number = functools.partial(constant, words[0].type)
        bits = builder.and_(distance[0], number(WORD_BITS - 1))
        whole_words = builder.lshr(distance[0], number(WORD_BITS.bit_length() - 1))

        trailing_first = words if upwards else words[::-1]
        shifted = [along(trailing_first[0], bits)]
        for previous, word in itertools.pairwise(trailing_first):
            # In two steps, because a shift by 64 is undefined.
            spill = back(back(previous, number(1)), builder.sub(number(WORD_BITS - 1), bits))
            shifted.append(builder.or_(along(word, bits), spill))

        result = [number(0)] * len(words)
        for skipped in range(len(words)):
            applies = builder.icmp_unsigned("==", whole_words, number(skipped))
            for index in range(skipped, len(words)):
                result[index] = builder.select(applies, shifted[index - skipped], result[index])
        return result if upwards else result[::-1]

    return emit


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
    "lshift": _shift(upwards=True),
    "rshift": _shift(upwards=False),
}.items():
    _define(getattr(operator, f"__{_name}__"), _emitter)
    _define(getattr(operator, f"__i{_name}__"), _emitter)

for _name, _relation in {
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
}.items():
    _define(getattr(operator, _name), _compare(_relation), compares=True)

_define(operator.invert, _word_by_word("not_"), arity=1)
