"""numba types for wide integers and vectors, which LLVM maps to whatever the processor has.

    Bits      an unsigned integer of one or more 64-bit words, or one such integer in each lane
    Numbers   a small signed integer in each lane
    Flags     a truth value in each lane

A *lane* is one element of a SIMD vector. A plain value combined with a vector is broadcast to every
lane, as in numpy. So a function written with the operators of `operators.py` works on one position,
or on several of its children at once.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

# What kernels are annotated with. The types exist only in compiled code.
Bits = Any
Numbers = Any
Flags = Any

WORD_BITS = 64
WORD = ir.IntType(WORD_BITS)
NUMBER = ir.IntType(32)
FLAG = ir.IntType(1)


class BitsType(types.Type):  # type: ignore[misc]
    def __init__(self, words: int, lanes: int = 0) -> None:
        self.words, self.lanes = words, lanes
        super().__init__(f"Bits{words}x{lanes}")


class NumbersType(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"Numbers{lanes}")


class FlagsType(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"Flags{lanes}")


def in_lanes(element: ir.Type, lanes: int) -> ir.Type:
    return ir.VectorType(element, lanes) if lanes else element


def _llvm_type(numba_type: Any) -> ir.Type:
    if isinstance(numba_type, BitsType):  # A vector for each word: no processor has 128-bit lanes.
        return ir.ArrayType(in_lanes(WORD, numba_type.lanes), numba_type.words)
    return in_lanes(NUMBER if isinstance(numba_type, NumbersType) else FLAG, numba_type.lanes)


for _kind in (BitsType, NumbersType, FlagsType):
    register_model(_kind)(
        lambda manager, each: models.PrimitiveModel(manager, each, _llvm_type(each))
    )


def common_type(*operands: Any) -> Any:
    """The type that these operands are brought to, with lanes if any of them has lanes."""
    lanes = max(lanes_of(operand) for operand in operands)
    if words := max(getattr(operand, "words", 0) for operand in operands):
        return BitsType(words, lanes)
    if all(isinstance(operand, FlagsType | types.Boolean) for operand in operands):
        return flags_type(lanes)
    return numbers_type(lanes)


def lanes_of(numba_type: Any) -> int:
    return getattr(numba_type, "lanes", 0)


def flags_type(lanes: int) -> Any:
    return FlagsType(lanes) if lanes else types.boolean


def numbers_type(lanes: int) -> Any:
    return NumbersType(lanes) if lanes else types.int64


def parts_as(builder: ir.IRBuilder, value: ir.Value, source: Any, target: Any) -> list[ir.Value]:
    """Converts a value to the target type, as a list of LLVM values: one per word for Bits."""
    if isinstance(source, BitsType):
        parts = [builder.extract_value(value, index) for index in range(source.words)]
    else:
        parts = [value]
    if isinstance(target, BitsType):
        element, count = WORD, target.words
    elif isinstance(target, FlagsType | types.Boolean):
        element, count = FLAG, 1
    else:
        element, count = NUMBER if lanes_of(target) else WORD, 1
    parts = [resized(builder, part, element) for part in parts[:count]]
    if lanes_of(target) and not lanes_of(source):
        parts = [broadcast(builder, part, target.lanes) for part in parts]
    return parts + [constant(parts[0].type, 0)] * (count - len(parts))


def joined(builder: ir.IRBuilder, parts: list[ir.Value], numba_type: Any) -> ir.Value:
    """The inverse of `parts_as`."""
    if not isinstance(numba_type, BitsType):
        return parts[0]
    return cgutils.pack_array(builder, parts)


def resized(builder: ir.IRBuilder, value: ir.Value, element: ir.IntType) -> ir.Value:
    """Truncates or sign-extends an integer, or each lane of a vector. Flags become 0 or 1."""
    width = getattr(value.type, "element", value.type).width
    if width == element.width:
        return value
    resize = builder.trunc if width > element.width else builder.sext if width > 1 else builder.zext
    return resize(value, in_lanes(element, getattr(value.type, "count", 0)))


def broadcast(builder: ir.IRBuilder, value: ir.Value, lanes: int) -> ir.Value:
    blank = ir.VectorType(value.type, lanes)(ir.Undefined)
    first = builder.insert_element(blank, value, NUMBER(0))
    return builder.shuffle_vector(first, blank, constant(in_lanes(NUMBER, lanes), 0))


def constant(llvm_type: ir.Type, value: int) -> ir.Value:
    """`value`, in every lane if the type has lanes."""
    if isinstance(llvm_type, ir.VectorType):
        return llvm_type([value] * llvm_type.count)
    return llvm_type(value)


def call_llvm(builder: ir.IRBuilder, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
    """Calls one of LLVM's portable intrinsics, in its version for the first argument's type."""
    kind = arguments[0].type
    suffix = f"v{kind.count}{kind.element}" if isinstance(kind, ir.VectorType) else str(kind)
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = builder.module.declare_intrinsic(f"llvm.{name}.{suffix}", fnty=signature)
    return builder.call(function, arguments)
