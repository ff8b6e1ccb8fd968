"""A numba pipeline for functions that only kernels call.

numba optimises every function and makes machine code for it, and then does both again inside each
function that calls it. This pipeline leaves both to the kernel, which halves the time to compile.
"""

from collections.abc import Callable
from typing import Any

from numba import _dynfunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class LinkedOnly(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        context = self.state.targetctx
        self.state.library = _UnfinishedLibrary(context.codegen(), function.__qualname__)
        self.state.targetctx = context.subtarget(get_executable=_handle)
        return super().compile_extra(function)


class _UnfinishedLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """Only a kernel asks for this, so no code is copied from one helper into the next."""
        module = super()._get_module_for_linking().clone()
        self._link_callees_into(module)
        return module

    def _link_callees_into(self, module: Any) -> None:
        for callee in dict.fromkeys(self._linking_libraries):
            module.link_in(JITCodeLibrary._get_module_for_linking(callee), preserve=True)
            if isinstance(callee, _UnfinishedLibrary):
                callee._link_callees_into(module)


def _handle(library: Any, description: Any, environment: Any) -> Any:
    """What numba files the function under. As with any that has no wrapper, its address is 0."""
    module = description.lookup_module()
    return _dynfunc.make_function(module, description.qualname, "", 0, environment, (library,))
