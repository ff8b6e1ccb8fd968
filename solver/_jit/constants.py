"""Objects whose attributes are compile-time constants inside kernels.

Such an object is passed like any argument, but its value is part of its numba type. So numba
compiles and caches one version of a kernel for each value, with every attribute folded in.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, unbox

from cnsolve._jit.wide_types import (
    GROUP_LANES,
    NUMBER,
    WORD,
    WORD_BITS,
    BitsType,
    NumbersType,
    from_groups,
    in_lanes,
)


@dataclass(frozen=True)
class Constants:
    """The base of frozen dataclasses whose attributes are ints, BitsValues or NumbersValues."""

    @cached_property
    def _numba_type_(self) -> Any:
        return _ConstantsType(self)


@dataclass(frozen=True)
class BitsValue:
    """A constant of type Bits, `words` words wide: one value, or a value for each lane."""

    words: int
    value: int | tuple[int, ...]


@dataclass(frozen=True)
class NumbersValue:
    value: tuple[int, ...]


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


def _emit(builder: ir.IRBuilder, value: Any) -> ir.Value:
    if isinstance(value, int):
        return WORD(value)
    if isinstance(value, BitsValue) and isinstance(value.value, int):
        return cgutils.pack_array(builder, _words(value.value, value.words))

    lanes = value.value
    groups = [lanes[start : start + GROUP_LANES] for start in range(0, len(lanes), GROUP_LANES)]
    if isinstance(value, NumbersValue):
        return from_groups(builder, [in_lanes(NUMBER, len(each))(list(each)) for each in groups])
    vectors = []
    for group in groups:
        by_word = zip(*(_words(bits, value.words) for bits in group), strict=True)
        words = [in_lanes(WORD, len(group))(list(word)) for word in by_word]
        vectors.append(cgutils.pack_array(builder, words))
    return from_groups(builder, vectors)


def _words(bits: int, count: int) -> list[ir.Value]:
    return [WORD((bits >> index * WORD_BITS) % (1 << WORD_BITS)) for index in range(count)]


lower_getattr_generic(_ConstantsType)(
    lambda _context, builder, owner, _value, name: _emit(builder, getattr(owner.constants, name))
)
