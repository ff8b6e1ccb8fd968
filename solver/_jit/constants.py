"""Objects whose attributes are compile-time constants inside kernels.

Such an object is passed like any argument, but its value is part of its numba type. So numba
compiles and caches one version of a kernel for each value, with every attribute folded in.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, unbox

from cnsolve._jit.wide_types import (
    FLAG,
    NUMBER,
    WORD,
    WORD_BITS,
    BitsType,
    NumbersType,
    in_lanes,
)


@dataclass(frozen=True)
class Constants:
    """The base of frozen dataclasses whose attributes are ints, BitsValues or NumbersValues."""

    @cached_property
    def _numba_type_(self) -> Any:
        return ConstantsType(self)


@dataclass(frozen=True)
class BitsValue:
    """A constant of type Bits, `words` words wide."""

    words: int
    value: int


@dataclass(frozen=True)
class NumbersValue:
    value: tuple[int, ...]


class ConstantsType(types.Type):  # type: ignore[misc]
    def __init__(self, constants: Constants) -> None:
        self.constants = replace(constants)  # A copy, without the cached reference to this type.
        super().__init__(repr(constants))


register_model(ConstantsType)(lambda manager, each: models.StructModel(manager, each, []))
unbox(ConstantsType)(lambda each, _, native: NativeValue(native.context.get_constant_null(each)))


def constant_type(value: object) -> Any:
    match value:
        case BitsValue(words):
            return BitsType(words)
        case NumbersValue(lanes):
            return NumbersType(len(lanes))
    return types.boolean if isinstance(value, bool) else types.int64


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = ConstantsType

    def generic_resolve(self, owner: ConstantsType, name: str) -> Any:
        return constant_type(getattr(owner.constants, name))


def constant_code(value: Any) -> ir.Value:
    if isinstance(value, int):
        return FLAG(value) if isinstance(value, bool) else WORD(value)
    if isinstance(value, NumbersValue):
        return in_lanes(NUMBER, len(value.value))(list(value.value))
    words = (value.value >> index * WORD_BITS for index in range(value.words))
    return ir.Constant.literal_array([WORD(word % (1 << WORD_BITS)) for word in words])


lower_getattr_generic(ConstantsType)(
    lambda _context, _builder, owner, _value, name: constant_code(getattr(owner.constants, name))
)
