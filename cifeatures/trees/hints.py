"""Two hints that save time and change no result: one to the compiler, one to the processor."""

from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from cifeatures.compiling import Function

AHEAD = 48  # how many turns of a loop it takes for memory to answer


def inlined(function: Function) -> Function:
    """A subroutine that is compiled as part of its caller.

    Numba optimises a routine again for each one above it, so a level less compiles sooner.
    """
    return njit(inline="always")(function)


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
