"""Writing functions directly in LLVM IR, for kernels (numba-compiled functions) to call.

A *definition* takes the arguments' numba types. It returns the result's type, and a function that
emits the result from an LLVM builder and the arguments' values.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cnsolve._jit.wide_types import (
    GROUP_LANES,
    from_groups,
    groups_of,
    lane_groups,
    lanes_of,
    with_lanes,
)

Definition = Callable[..., tuple[Any, Callable[..., Any]]]


def primitive(define: Definition) -> Callable[..., Any]:
    """Makes a definition callable from kernels."""

    def typed(_context: Any, *argument_types: Any) -> Any:
        result_type, emit = define(*argument_types)

        def lower(context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> Any:
            result = emit(builder, *values)
            return context.get_dummy_value() if result_type is types.none else result

        return result_type(*argument_types), lower

    # numba reads the parameters off the signature, which must begin with the typing context.
    parameters = inspect.signature(define).parameters.values()
    context = inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    functools.update_wrapper(typed, define)
    typed.__signature__ = inspect.Signature([context, *parameters])  # type: ignore[attr-defined]
    return cast(Callable[..., Any], intrinsic(typed))


def lane_by_lane(define: Definition) -> Definition:
    """Makes a definition for up to GROUP_LANES independent lanes work on any number of lanes."""

    @functools.wraps(define)
    def define_for_all(*argument_types: Any) -> tuple[Any, Callable[..., Any]]:
        lanes = max(map(lanes_of, argument_types))
        if lanes <= GROUP_LANES:
            return define(*argument_types)
        result_type, _ = define(*argument_types)

        def emit(builder: ir.IRBuilder, *values: ir.Value) -> Any:
            split = [groups_of(builder, *pair) for pair in zip(values, argument_types, strict=True)]
            results = []
            for index, size in enumerate(lane_groups(lanes)):
                _, emit_group = define(*(with_lanes(each, size) for each in argument_types))
                results.append(emit_group(builder, *(each[index % len(each)] for each in split)))
            return None if result_type is types.none else from_groups(builder, results)

        return result_type, emit

    return define_for_all
