"""Eight floats as one Numba value, so that a kernel can say what stays in registers.

LLVM maps the type to whatever the processor has: one AVX register, or two of SSE or NEON.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
# Every fast-math freedom but "no NaN" and "no infinity": a diverging run must show.
_FLAGS = ("reassoc", "contract", "arcp", "nsz", "afn")
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT32 = ir.IntType(32)

kernel = njit(nogil=True, cache=True, error_model="numpy", fastmath=set(_FLAGS))
inlined = njit(forceinline=True, error_model="numpy", fastmath=set(_FLAGS))


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _lanes:
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_VECTOR(None), scalar, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, LANES)(None))


def _call(builder: Any, name: str, result: Any, *operands: Any, **options: Any) -> Any:
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, operands, **options)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The address of `table[row, column]`, from an intrinsic's first three arguments."""
    table = context.make_array(signature.args[0])(context, builder, args[0])
    row, column = (context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2))
    width = builder.extract_value(table.shape, 1)
    return builder.gep(table.data, [builder.add(builder.mul(row, width), column)])


def _unary(emit: Callable[[Any, Any], Any], result: Any = _lanes) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, _as_vector(context, builder, args[0], signature.args[0]))

    return intrinsic(lambda _, x: (result(x), lower))


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x, y = (
            _as_vector(context, builder, *pair) for pair in zip(args, signature.args, strict=True)
        )
        return emit(builder, x, y)

    return intrinsic(lambda _, x, y: (_lanes(x, y), lower))


def _define_operator(instruction: str, *operators: Any) -> None:
    apply = _binary(lambda builder, x, y: getattr(builder, instruction)(x, y, flags=_FLAGS))
    for name in operators:
        overload(name)(lambda x, y: (lambda x, y: apply(x, y)) if _lanes in (x, y) else None)


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub, operator.isub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv)

splat = _unary(lambda _, x: x)
absolute = _unary(lambda b, x: _call(b, "llvm.fabs.v8f32", _VECTOR, x))
square_root = _unary(lambda b, x: _call(b, "llvm.sqrt.v8f32", _VECTOR, x, fastmath=_FLAGS))
at_most = _binary(lambda b, x, limit: b.select(b.fcmp_ordered(">", x, limit), limit, x))
with_sign_of = _binary(lambda b, x, y: _call(b, "llvm.copysign.v8f32", _VECTOR, x, y))
total = _unary(
    lambda b, x: _call(
        b, "llvm.vector.reduce.fadd.v8f32", ir.FloatType(), ir.FloatType()(0), x, fastmath=_FLAGS
    ),
    result=types.float32,
)


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column : column + LANES]` of a C-contiguous float32 matrix."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return _lanes(table, row, column), lower


@intrinsic
def store(_: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    """`table[row, column : column + LANES] = value`."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args)
        builder.store(args[3], builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return types.void(table, row, column, value), lower


@intrinsic
def prefetch(_: Any, table: Any, row: Any, column: Any) -> Any:
    """Start fetching the cache line of `table[row, column]`, which will soon be written."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        for_writing, keep_close, is_data = _INT32(1), _INT32(3), _INT32(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_writing, keep_close, is_data)

    return types.void(table, row, column), lower


@intrinsic(prefer_literal=True)
def registers(_: Any, count: Any) -> Any:
    """Room for a constant number of `Lanes`; LLVM unrolls loops over it and uses registers."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once(builder, _VECTOR, size=count.literal_value)

    return types.CPointer(_lanes)(count), lower
