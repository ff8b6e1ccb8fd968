"""Mutable state for kernels, declared like a dataclass.

A record is passed down a recursion as one pointer, and the arrays inside it need no reference
counts. Passing the same state as separate arrays would take longer than searching a node.
"""

import functools
from collections.abc import Callable
from inspect import get_annotations
from typing import Any, TypeVar, cast, get_args

import numpy as np
from numpy.typing import NDArray

Fields = TypeVar("Fields")

Int8s = NDArray[np.int8]
Int16s = NDArray[np.int16]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Floats = NDArray[np.float64]

widened = cast(Callable[[Any], int], np.int64)
"""Casts a narrow or literal integer to int64, so that numba compiles the callee only once."""

_CACHE_LINE_BYTES = 64
_ELEMENTS: dict[object, str] = {Int8s: "i1", Int16s: "i2", Int32s: "i4", Int64s: "i8", Floats: "f8"}


def new_record(fields: type[Fields], **values: object) -> Fields:
    """A record with the annotated fields of a class, zero where no value is given.

    Python and kernels both use its fields as attributes. Passing it to a kernel copies nothing.
    A field is a bool, an int, a float, or an array with its shape: `Annotated[Int8s, 6, 7]`.
    A value that is smaller than its array fills the start of it. The class's own fields come
    first, from the start of a cache line, and then those that it inherits.
    """
    dtype = _dtype(cast(Any, fields))
    memory = np.zeros(dtype.itemsize + _CACHE_LINE_BYTES, np.uint8)
    box: Any = memory[-memory.ctypes.data % _CACHE_LINE_BYTES :][: dtype.itemsize].view(dtype)
    for name, value in values.items():
        box[name][(0, *map(slice, np.shape(cast(Any, value))))] = value
    return cast(Fields, box.view(np.recarray)[0])


@functools.cache
def _dtype(fields: type) -> np.dtype[np.void]:
    layout: list[Any] = []
    for name, kind in (item for each in fields.__mro__ for item in get_annotations(each).items()):
        if annotated := get_args(kind):
            array, *shape = annotated
            layout.append(
                (name, *shape) if array is Any else (name, _ELEMENTS[array], tuple(shape))
            )
        else:
            layout.append((name, kind))
    return np.dtype(layout, align=True)
