"""SIMD vectors for Numba, and the decorators that compile every CPU kernel.

A SIMD vector is one Numba value with a float in each of its lanes, so a kernel can say what stays
in registers. It has eight lanes, which LLVM maps to one AVX register, or to two of SSE or NEON. A
wide vector has sixteen where the processor has AVX-512. That pays only in a compute-bound loop.
A loop that waits for memory takes a line vector, which is a whole cache line on any processor.
"""

import atexit
import operator
import shutil
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_jitable, register_model

LANES = 8
WIDE_LANES = 16 if binding.get_host_cpu_features().get("avx512f") else LANES
CACHE_LINE = 16  # floats
# Every fast-math freedom but "no NaN" and "no infinity": a diverging run must show.
_FLAGS = ("reassoc", "contract", "arcp", "nsz", "afn")
_INT32 = ir.IntType(32)

_cached = njit(nogil=True, cache=True, error_model="numpy", fastmath=set(_FLAGS))
inlined = njit(forceinline=True, error_model="numpy", fastmath=set(_FLAGS))


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that releases the GIL, and cache its machine code on disk."""
    try:
        return _cached(function)
    except RuntimeError:  # Numba can write neither beside the source nor in the home folder
        config.CACHE_DIR = tempfile.mkdtemp(prefix="synvec-kernels-")
        atexit.register(shutil.rmtree, config.CACHE_DIR, ignore_errors=True)
        return _cached(function)


class _Lanes(types.Type):
    def __init__(self, count: int) -> None:
        super().__init__(f"Lanes{count}")
        self.count = count


def _llvm_type(kind: _Lanes) -> Any:
    return ir.VectorType(ir.FloatType(), kind.count)


_lanes = _Lanes(LANES)
_wide = _Lanes(WIDE_LANES)
_line = _Lanes(CACHE_LINE)
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _llvm_type(kind)))


def _first_lanes_type(*kinds: Any) -> _Lanes | None:
    return next((kind for kind in kinds if isinstance(kind, _Lanes)), None)


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, wanted: _Lanes) -> Any:
    if kind == wanted:
        return value
    return _broadcast(builder, context.cast(builder, value, kind, types.float32), wanted.count)


def _broadcast(builder: Any, scalar: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(scalar.type, count)(None), scalar, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, count)(None))


def _call(builder: Any, name: str, result: Any, *operands: Any, **options: Any) -> Any:
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, operands, **options)


def _elementwise(builder: Any, name: str, *vectors: Any, **options: Any) -> Any:
    kind = vectors[0].type
    return _call(builder, f"llvm.{name}.v{kind.count}f32", kind, *vectors, **options)


def _sum(builder: Any, x: Any) -> Any:
    name = f"llvm.vector.reduce.fadd.v{x.type.count}f32"
    zero = ir.FloatType()(0)
    return _call(builder, name, zero.type, zero, x, fastmath=_FLAGS)


def _address(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    """Return the address of `row[column]`, from an intrinsic's first two arguments."""
    column = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(args[0], [column]), kind)


def _typed(
    emit: Callable[..., Any], *kinds: Any, result: Any = None, lanes: _Lanes = _lanes
) -> Any:
    """Return an intrinsic's signature and code. A number stands for itself in every lane."""
    lanes = _first_lanes_type(*kinds) or lanes

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, *(_as_vector(context, builder, *pair, lanes) for pair in pairs))

    return (result or lanes)(*kinds), lower


def _unary(emit: Callable[[Any, Any], Any], result: Any = None) -> Any:
    return intrinsic(lambda _, x: _typed(emit, x, result=result))


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Any:
    return intrinsic(lambda _, x, y: _typed(emit, x, y))


def _define_operator(instruction: str, *operators: Any) -> None:
    apply = _binary(lambda builder, x, y: getattr(builder, instruction)(x, y, flags=_FLAGS))
    for name in operators:
        overload(name)(lambda x, y: (lambda x, y: apply(x, y)) if _first_lanes_type(x, y) else None)


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub, operator.isub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv)

splat = _unary(lambda _, x: x)  # a number in every lane
wide_splat = intrinsic(lambda _, x: _typed(lambda _, x: x, x, lanes=_wide))
line_splat = intrinsic(lambda _, x: _typed(lambda _, x: x, x, lanes=_line))
absolute = _unary(lambda b, x: _elementwise(b, "fabs", x))
square_root = _unary(lambda b, x: _elementwise(b, "sqrt", x, fastmath=_FLAGS))
at_most = _binary(lambda b, x, limit: b.select(b.fcmp_ordered(">", x, limit), limit, x))
with_sign_of = _binary(lambda b, x, y: _elementwise(b, "copysign", x, y))
total = _unary(_sum, result=types.float32)  # the sum of the lanes


@intrinsic
def row_of(_: Any, table: Any, index: Any) -> Any:
    """Return a pointer to a C-contiguous matrix's row. Unlike a slice, it counts no references."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(table)(context, builder, args[0])
        rows = context.cast(builder, args[1], index, types.intp)
        return builder.gep(array.data, [builder.mul(rows, builder.extract_value(array.shape, 1))])

    return types.CPointer(table.dtype)(table, index), lower


@intrinsic
def as_row_list(_: Any, space: Any) -> Any:
    """Return an array of `intp` as a list that holds pointers to rows."""
    kind = types.CPointer(types.CPointer(types.float32))

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        array = context.make_array(space)(context, builder, args[0])
        return builder.bitcast(array.data, context.get_value_type(kind))

    return kind(space), lower


@intrinsic
def choose(_: Any, condition: Any, first: Any, second: Any) -> Any:
    """Return `first if condition else second`, without a branch that could be mispredicted."""
    return first(condition, first, second), lambda _, builder, __, args: builder.select(*args)


def _loading(kind: _Lanes) -> Any:
    """Make the intrinsic that loads `row[column : column + kind.count]`."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, _llvm_type(kind).as_pointer())
        return builder.load(address, align=4)

    return intrinsic(lambda _, row, column: (kind(row, column), lower))


load = _loading(_lanes)
wide_load = _loading(_wide)
line_load = _loading(_line)


@intrinsic
def store(_: Any, row: Any, column: Any, value: Any) -> Any:
    """Set `row[column : column + len(value)] = value`."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, args[2].type.as_pointer())
        builder.store(args[2], address, align=4)

    return types.void(row, column, value), lower


@intrinsic
def copy_plus(_: Any, target: Any, to: Any, source: Any, start: Any, addend: Any) -> Any:
    """Set `target[to : to + LANES] = source[start : start + LANES] + addend`, for int32."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def address(kind: Any, array: Any, index: Any) -> Any:
            element = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
            return builder.bitcast(element, ir.VectorType(_INT32, LANES).as_pointer())

        values = builder.load(address(source, *args[2:4]), align=4)
        sums = builder.add(values, _broadcast(builder, args[4], LANES))
        builder.store(sums, address(target, *args[:2]), align=4)

    return types.void(target, types.intp, source, types.intp, types.int32), lower


@intrinsic
def prefetch(_: Any, row: Any, column: Any) -> Any:
    """Start fetching the cache line of `row[column]`, which will soon be written."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, cgutils.voidptr_t)
        for_writing, keep_close, is_data = _INT32(1), _INT32(3), _INT32(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_writing, keep_close, is_data)

    return types.void(row, column), lower


@register_jitable(forceinline=True)
def aligned_rows(n_rows: int, width: int) -> np.ndarray:
    """Return zeros that start on a cache line. Outside a kernel, NumPy puts them on huge pages."""
    buffer = np.zeros(n_rows * width + CACHE_LINE, np.float32)
    start = -np.int64(buffer.ctypes.data) // 4 % CACHE_LINE
    return buffer[start : start + n_rows * width].reshape(n_rows, width)


@inlined
def prefetch_row(row: Any, width: int) -> None:
    for at in range(0, width, CACHE_LINE):
        prefetch(row, at)


@inlined
def prefetch_line(rows: Any, n_rows: int, at: int) -> None:
    """Prefetch the cache line that starts at column `at` of each row, if one starts there.

    Called all along the work on one example, this spreads out the next example's cache misses.
    """
    if at % CACHE_LINE == 0:
        for k in range(n_rows):
            prefetch(rows[k], at)


def _on_the_stack(kind: Any) -> Any:
    """Make an intrinsic that allocates a fixed number of values, which LLVM keeps in registers."""

    def allocate(_: Any, count: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return cgutils.alloca_once(builder, context.get_data_type(kind), count.literal_value)

        is_constant = isinstance(count, types.IntegerLiteral)
        return (types.CPointer(kind)(count), lower) if is_constant else None

    return intrinsic(prefer_literal=True)(allocate)


wide_registers = _on_the_stack(_wide)
line_registers = _on_the_stack(_line)
row_registers = _on_the_stack(types.CPointer(types.float32))
