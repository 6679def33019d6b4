"""How every numba kernel is compiled.

Most are handed the memory that they work in and allocate nothing. They can then do without
reference counting, which is slow both to compile and to run when routines pass many arrays.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from cifeatures.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

AHEAD = 48  # turns of a loop that it takes for memory to answer a `prefetch`
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A routine that Python calls. It is compiled on first use and kept on disk.

    Kernels release the GIL and start no threads, since numba's own thread pool aborts the
    process when two users of one server enter it at once.
    """
    return _kept_on_disk(njit(nogil=True, _nrt=False, **_OPTIONS)(function), function)


def allocating_kernel(function: Function) -> Function:
    """A kernel that makes arrays of its own."""
    return _kept_on_disk(njit(nogil=True, **_OPTIONS)(function), function)


def subroutine(function: Function) -> Function:
    """A routine that only kernels call. It needs no Python wrapper, so it compiles faster."""
    compiled = njit(no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function)
    specialise = compiled.get_call_template
    # Left alone, numba compiles a copy for each constant argument and each width of integer.
    compiled.get_call_template = lambda args, kwargs: specialise(tuple(map(_widen, args)), kwargs)
    return compiled


def inlined(function: Function) -> Function:
    """A subroutine that is compiled as part of its caller.

    Numba optimises a routine again for each one above it, so a level less compiles sooner.
    """
    return njit(inline="always")(function)


def formula(function: Function) -> Function:
    """A plain Python function that kernels can call too."""
    return register_jitable(_nrt=False, **_OPTIONS)(function)


@intrinsic
def popcount(context: Any, word: Any) -> Any:
    """The number of ones in a word: one instruction, which numba has no name for."""
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start to load array[index], which a loop over scattered rows would otherwise wait for."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        start = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t)
        operands = [address, *map(cgutils.int32_t, (0, 3, 1))]  # to read, to keep, as data
        kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, operands)

    return types.void(array, types.intp), generate


def _kept_on_disk(compiled: Any, function: Function) -> Function:
    compiled._cache = KernelCache(function)  # numba has no public way to handle a cache's errors
    return compiled


def _widen(argument: Any) -> Any:
    is_signed = isinstance(argument, types.Integer) and argument.signed
    return types.int64 if is_signed else types.unliteral(argument)
