"""Formulas: functions without branches, which are compiled by running them.

    @formula
    def above(layout, cells):
        return cells << 1 & layout.above_bottom

When a kernel calls a formula, the formula runs once, as plain Python, on `Value`s. Each operation
on a `Value` writes its instructions into the kernel. That compiles far faster than numba does, and
lets a formula use any Python on constants, such as a loop over a tuple of directions.
"""

import functools
from collections.abc import Callable
from contextvars import ContextVar
from itertools import repeat
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from cnsolve._jit.constants import ConstantsType, constant_code, constant_type
from cnsolve._jit.decorators import Function

_builder: ContextVar[ir.IRBuilder | None] = ContextVar("builder")
"""Where the running formula writes its instructions. A trial run, which finds types, has none."""


class Value:
    """A value that will exist when the kernel runs. `operators.py` gives it Python's operators."""

    def __init__(self, numba_type: Any, code: ir.Value) -> None:
        self.type, self.code = numba_type, code

    def __bool__(self) -> bool:
        raise TypeError("a formula cannot branch on a value; use `where`")

    def __getattr__(self, field: str) -> "Value":
        """A field of a record."""
        context = cpu_target.target_context
        load = functools.partial(context.get_getattr(self.type, field), context)
        return emitted(self.type.typeof(field), load, self.type, self.code, field)


def emitted(numba_type: Any, emit: Callable[..., ir.Value], *arguments: Any) -> Value:
    """The value that `emit` writes, given the builder and these arguments."""
    builder = _builder.get()
    return Value(numba_type, builder and emit(builder, *arguments))


def as_value(operand: Any) -> Value:
    if isinstance(operand, Value):
        return operand
    return Value(constant_type(operand), constant_code(operand))


def formula(function: Function) -> Function:
    """Lets kernels call a function of Values, constants, and tuples of those."""
    offer_to_kernels(function, function, [(types.VarArg(types.Any),)])
    return function


def offer_to_kernels(
    name: Any,
    function: Callable[..., Any],
    patterns: list[tuple[Any, ...]],
    applies: Callable[[tuple[Any, ...]], bool] = lambda _: True,
) -> None:
    """Has numba run `function` where a kernel calls `name` with arguments that fit a pattern."""

    @functools.cache
    def result_type(argument_types: tuple[Any, ...]) -> Any:
        return _run(function, None, argument_types, repeat(None)).type

    class Template(AbstractTemplate):  # type: ignore[misc]
        key, prefer_literal = name, True

        def generic(self, arguments: tuple[Any, ...], _keywords: Any) -> Any:
            return result_type(arguments)(*arguments) if applies(arguments) else None

    def lower(_context: Any, builder: ir.IRBuilder, signature: Any, codes: Any) -> ir.Value:
        return _run(function, builder, signature.args, codes).code

    infer_global(name, types.Function(Template))
    for pattern in patterns:
        lower_builtin(name, *pattern)(lower)


def _run(function: Callable[..., Any], builder: Any, kinds: Any, codes: Any) -> Value:
    _builder.set(builder)
    return _packed(function(*map(_unpacked, kinds, codes)))


def _unpacked(numba_type: Any, code: ir.Value) -> Any:
    """A kernel's value as a formula sees it."""
    if isinstance(numba_type, ConstantsType):
        return _ConstantsView(numba_type.constants)
    if isinstance(numba_type, types.Literal):
        return numba_type.literal_value
    if isinstance(numba_type, types.BaseNamedTuple):
        codes = cgutils.unpack_tuple(_builder.get(), code) if _builder.get() else repeat(None)
        return numba_type.instance_class(*map(_unpacked, numba_type, codes))
    return Value(numba_type, code)


def _packed(result: Any) -> Value:
    context = cpu_target.target_context
    if result is None:
        return Value(types.none, context.get_dummy_value())
    if not isinstance(result, tuple):
        return as_value(result)
    fields = list(map(_packed, result))
    kind = types.BaseTuple.from_types([each.type for each in fields], type(result))
    return emitted(kind, context.make_tuple, kind, [each.code for each in fields])


class _ConstantsView:
    """Gives whole numbers and tuples as they are, for Python to loop over; the rest as Values."""

    def __init__(self, constants: object) -> None:
        self._constants = constants

    def __getattr__(self, name: str) -> Any:
        constant = getattr(self._constants, name)
        return constant if isinstance(constant, int | tuple) else as_value(constant)
