"""The kinds of compiled function. numba takes half a second to load, so that is put off."""

import os
import sys
import threading
from collections.abc import Callable
from functools import cached_property
from types import FunctionType
from typing import Any, TypeVar, cast

from cnsolve._jit.cache import KernelCache, remember_sources

Function = TypeVar("Function", bound=Callable[..., Any])

# numpy's error model leaves out the check for division by zero.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}

_unregistered: list[Callable[..., Any]] = []
"""The inline functions that numba has not been told about yet."""
_lock = threading.Lock()


def kernel(function: Function) -> Function:
    """An entry point from Python: compiled on first call, cached on disk, run without the GIL.

    It checks no bounds, and compiles anew for read-only or strided arrays, so callers pass
    validated, writable, contiguous ones.
    """
    remember_sources(function.__module__)
    return cast(Function, _Compiled(function, KernelCache(function)))


def subroutine(function: Function) -> Function:
    """A function for kernels to call that is recursive, or too large to inline."""
    return cast(Function, _Compiled(function, None))


def inline(function: Function) -> Function:
    """A helper that is compiled into each kernel that calls it, and stays plain Python too."""
    _unregistered.append(function)
    if "numba" in sys.modules:
        _register_inline_functions()
    return function


def _helper_options() -> dict[str, Any]:
    from cnsolve._jit.linked_only import LinkedOnly

    return _OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": LinkedOnly}


def _register_inline_functions() -> None:
    from numba.extending import register_jitable

    with _lock:
        while _unregistered:
            register_jitable(forceinline=True, **_helper_options())(_unregistered.pop())


def _uniquely_named(function: Any) -> Any:
    """A copy. Closures of one function, cached by different processes, could otherwise get the same
    symbol, and a process that loaded both would run the first in place of the second."""
    copy = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__qualname__ = f"{function.__qualname__}_{os.urandom(8).hex()}"
    return copy


class _Compiled:
    """Stands for a numba function, which it makes when Python or another kernel first calls it."""

    def __init__(self, function: Callable[..., Any], cache: KernelCache | None) -> None:
        self._function, self._cache = function, cache

    def __call__(self, *arguments: object) -> Any:
        return self._dispatcher(*arguments)

    @property
    def _numba_type_(self) -> Any:
        return self._dispatcher._numba_type_

    @cached_property
    def _dispatcher(self) -> Any:
        import numba

        _register_inline_functions()
        function = _uniquely_named(self._function)
        if not self._cache:
            return numba.njit(**_helper_options())(function)
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
        dispatcher._cache = self._cache
        return dispatcher
