"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit, types
from numba.extending import intrinsic, register_jitable

from cifeatures.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """A routine that Python calls. It is compiled on first use and kept on disk.

    Kernels release the GIL and start no threads, since numba's own thread pool aborts the
    process when two users of one server enter it at once.
    """
    compiled = njit(nogil=True, error_model="numpy")(function)
    compiled._cache = KernelCache(function)  # numba has no public way to handle a cache's errors
    return compiled


def subroutine(function: Function) -> Function:
    """A routine that kernels call, and that Python can call uncompiled."""
    return register_jitable(error_model="numpy")(function)


@intrinsic
def popcount(context: Any, word: Any) -> Any:
    """The number of ones in a word: one instruction, which numba has no name for."""
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])
