"""Vectors of 16-bit integers, which a kernel keeps in registers from one addition to the next.

numba compiles a loop over an array to vector instructions too, but stores every partial sum.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target
from numba.extending import models, register_model

from cnsolve._jit.formulas import offer_to_kernels
from cnsolve._jit.primitives import applied, primitive
from cnsolve._jit.wide_types import NUMBER, WORD, call_llvm, constant, resized

Vector = Any
"""What kernels are annotated with. The type exists only in compiled code."""

_ELEMENT_BYTES = 2


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, length: int) -> None:
        self.llvm_type = ir.VectorType(ir.IntType(8 * _ELEMENT_BYTES), length)
        super().__init__(f"Vector{length}")


register_model(_VectorType)(
    lambda manager, each: models.PrimitiveModel(manager, each, each.llvm_type)
)


def _row_pointer(builder: ir.IRBuilder, table: Any, array: ir.Value, row: ir.Value) -> ir.Value:
    context = cpu_target.target_context
    start = context.make_array(table)(context, builder, array).data
    rows = builder.bitcast(start, _VectorType(table.shape[1]).llvm_type.as_pointer())
    return builder.gep(rows, [resized(builder, row, WORD)])


@primitive
def load_row(table: Any, row: Any) -> Any:
    """A row of a record's two-dimensional field."""
    return _VectorType(table.shape[1]), lambda builder, array, index: builder.load(
        _row_pointer(builder, table, array, index), align=_ELEMENT_BYTES
    )


@primitive
def store_row(table: Any, row: Any, vector: Any) -> Any:
    return types.none, lambda builder, array, index, value: builder.store(
        value, _row_pointer(builder, table, array, index), _ELEMENT_BYTES
    )


@primitive
def rectified(vector: Any) -> Any:
    """With zeros in place of its negative elements."""
    return vector, lambda builder, value: call_llvm(
        builder, "smax", value.type, value, constant(value.type, 0)
    )


@primitive
def dot(left: Any, right: Any) -> Any:
    """The sum of the elements' products, worked out in 32 bits."""

    def emit(builder: ir.IRBuilder, *vectors: ir.Value) -> ir.Value:
        products = builder.mul(*(resized(builder, each, NUMBER) for each in vectors))
        return builder.sext(call_llvm(builder, "vector.reduce.add", NUMBER, products), WORD)

    return types.int64, emit


def _offer(instruction: str) -> None:
    def define(left: Any, _right: Any) -> Any:
        return left, lambda builder, *vectors: getattr(builder, instruction)(*vectors)

    for name in instruction, f"i{instruction}":
        offer_to_kernels(
            getattr(operator, name),
            lambda left, right: applied(define, left, right),
            [(_VectorType, _VectorType)],
            lambda kinds: all(isinstance(kind, _VectorType) for kind in kinds),
        )


_offer("add")
_offer("sub")
