"""A numba value of 32 floats that stays in SIMD registers.

Left to vectorise a loop by itself, LLVM keeps DTW's running row in memory, which is a third slower.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, register_model

WIDTH = 32

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTS = ir.VectorType(ir.IntType(32), WIDTH)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


_LANES = _Lanes()


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [args[1]])


@intrinsic
def load(typing: Any, array: Any, group: Any) -> Any:
    """The `group`-th run of WIDTH floats in a contiguous float32 array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4, typ=_FLOATS)

    return _LANES(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, group: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(array, types.intp, _LANES), emit


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """One value in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_FLOATS(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INTS(None))

    return _LANES(types.float32), emit


@intrinsic
def add(typing: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fadd(*args, flags=["contract"])

    return _LANES(_LANES, _LANES), emit


@intrinsic
def squared_gap(typing: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        gap = builder.fsub(*args)
        return builder.fmul(gap, gap, flags=["contract"])

    return _LANES(_LANES, _LANES), emit


@intrinsic
def least(typing: Any, a: Any, b: Any) -> Any:
    """The smaller of two non-negative values. Their bits order as integers do, which is faster."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x, y = (builder.bitcast(arg, _INTS) for arg in args)
        return builder.bitcast(builder.select(builder.icmp_signed("<", x, y), x, y), _FLOATS)

    return _LANES(_LANES, _LANES), emit


@intrinsic
def root(typing: Any, a: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        sqrt = get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f32")
        return builder.call(sqrt, args)

    return _LANES(_LANES), emit
