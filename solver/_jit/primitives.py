"""The formulas that all others are built from, written directly in LLVM IR.

A *definition* takes the arguments' numba types. It returns the result's type, and a function that
emits the result from an LLVM builder and the arguments' values.
"""

import functools
from collections.abc import Callable
from typing import Any

from numba import types

from cnsolve._jit.formulas import Value, as_value, emitted, formula

Definition = Callable[..., tuple[Any, Callable[..., Any]]]


def primitive(define: Definition) -> Callable[..., Any]:
    """Makes a definition callable from formulas and from kernels."""
    return formula(functools.wraps(define)(lambda *operands: applied(define, *operands)))


def applied(define: Definition, *operands: Any) -> Value | None:
    values = list(map(as_value, operands))
    result_type, emit = define(*(each.type for each in values))
    result = emitted(result_type, emit, *(each.code for each in values))
    return None if result_type is types.none else result
