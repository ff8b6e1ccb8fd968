"""The three kinds of compiled function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from cnsolve._jit.cache import KernelCache, remember_sources

Function = TypeVar("Function", bound=Callable[..., Any])

# numpy's error model leaves out the check for division by zero.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """An entry point from Python: compiled on first call, cached on disk, run without the GIL.

    It checks no bounds, and compiles anew for read-only or strided arrays, so callers pass
    validated, writable, contiguous ones.
    """
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    remember_sources(function.__module__)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """A helper that is compiled into each kernel that calls it, and stays plain Python too."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def subroutine(function: Function) -> Function:
    """A function for kernels to call that is recursive, or too large to inline."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))
