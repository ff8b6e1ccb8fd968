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

from cnsolve._jit.wide_types import NUMBER, WORD, WORD_BITS, BitsType, NumbersType, in_lanes, joined


@dataclass(frozen=True)
class Constants:
    """The base of frozen dataclasses whose attributes are ints, BitsValues or NumbersValues."""

    @cached_property
    def _numba_type_(self) -> Any:
        return _ConstantsType(self)


@dataclass(frozen=True)
class BitsValue:
    """Bits of so many words: one value, or a value for each lane."""

    words: int
    value: int | tuple[int, ...]


@dataclass(frozen=True)
class NumbersValue:
    lanes: tuple[int, ...]


class _ConstantsType(types.Type):  # type: ignore[misc]
    def __init__(self, constants: Constants) -> None:
        self.constants = replace(constants)  # A copy, without the cached reference to this type.
        super().__init__(repr(constants))


register_model(_ConstantsType)(lambda manager, each: models.StructModel(manager, each, []))
unbox(_ConstantsType)(lambda each, _, native: NativeValue(native.context.get_constant_null(each)))


def _type_of(value: object) -> Any:
    match value:
        case BitsValue(words, tuple(lanes)):
            return BitsType(words, len(lanes))
        case BitsValue(words):
            return BitsType(words)
        case NumbersValue(lanes):
            return NumbersType(len(lanes))
    return types.int64


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = _ConstantsType

    def generic_resolve(self, owner: _ConstantsType, name: str) -> Any:
        return _type_of(getattr(owner.constants, name))


def _emit_attribute(
    _context: Any, builder: ir.IRBuilder, owner: Any, _value: Any, name: str
) -> Any:
    value = getattr(owner.constants, name)
    if isinstance(value, NumbersValue):
        return in_lanes(NUMBER, len(value.lanes))(list(value.lanes))
    if not isinstance(value, BitsValue):
        return WORD(value)

    def word(bits: int | tuple[int, ...], index: int) -> ir.Value:
        if isinstance(bits, tuple):
            return in_lanes(WORD, len(bits))([word(each, index) for each in bits])
        return WORD((bits >> index * WORD_BITS) % (1 << WORD_BITS))

    return joined(
        builder, [word(value.value, index) for index in range(value.words)], _type_of(value)
    )


lower_getattr_generic(_ConstantsType)(_emit_attribute)
