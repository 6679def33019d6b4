"""How the tree's kernels are compiled.

They allocate nothing, so they can do without reference counting, which is slow both to compile
and to run when many arrays are passed from routine to routine.
"""

from typing import Any

from numba import njit, types
from numba.extending import register_jitable

from cifeatures.compiling import Function

_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A routine that Python calls. It is compiled on first use and kept on disk."""
    return njit(nogil=True, cache=True, **_OPTIONS)(function)


def subroutine(function: Function) -> Function:
    """A routine that only kernels call."""
    compiled = njit(no_cpython_wrapper=True, **_OPTIONS)(function)
    specialise = compiled.get_call_template
    # Left alone, numba compiles a copy for each constant argument and each width of integer.
    compiled.get_call_template = lambda args, kwargs: specialise(tuple(map(_widen, args)), kwargs)
    return compiled


def formula(function: Function) -> Function:
    """A plain Python function that kernels can call too."""
    return register_jitable(**_OPTIONS)(function)


def _widen(argument: Any) -> Any:
    return types.int64 if isinstance(argument, types.Integer) else types.unliteral(argument)
