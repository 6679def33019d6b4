"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and keep the result on disk.

    Kernels release the GIL and start no threads, since numba's own thread pool aborts the
    process when two users of one server enter it at once.
    """
    return njit(nogil=True, cache=True, no_cfunc_wrapper=True)(function)


def subroutine(function: Function) -> Function:
    """A function that only kernels call. It needs no Python wrapper, so it compiles faster."""
    return njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)
