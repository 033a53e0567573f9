"""Matrix multiplies and transposes."""

import math
from typing import Any, NamedTuple

from .allocation import PSUM, SBUF, result_of
from .dtypes import DType, float32
from .elementwise import copy, in_lanes, out_of_psum, result_type
from .enums import choice, matmul_perf_mode
from .errors import KernelError
from .instruction import Instruction
from .operands import engine_name, tile
from .recording import current
from .shapes import Shape, read_shape
from .storage import Operation
from .tensor import Tensor
from .window import Window

_MATMUL = Operation("matmul")


class _ArrayTile(NamedTuple):
    position: Shape
    size: Shape


def settings(perf_mode: Any, tile_position: Any, tile_size: Any) -> Operation:
    """A matmul with its modes, as a form has it."""
    operation = _MATMUL
    mode = perf_mode.removesuffix("_gen3") if isinstance(perf_mode, str) else perf_mode
    if choice(matmul_perf_mode, mode) is matmul_perf_mode.double_row:
        operation = operation.with_settings(double_row=True)
    if not tile_size:
        return operation
    position, size = read_shape(tile_position or (0, 0)), read_shape(tile_size)
    return operation.with_settings(array_tile=_ArrayTile(position, size))


def is_true_transpose(is_transpose: bool) -> bool:
    """Before trn2 the flag only labels an ordinary matmul."""
    return is_transpose and current().chip.generation >= 3


def with_ones(stationary: Tensor, moving: Tensor, are_ones_and_zeros: tuple[bool, bool]) -> list[Tensor]:
    """Gives an operand of ones and zeros the other's type, as the compiler does."""
    pairs = zip((stationary, moving), (moving, stationary), are_ones_and_zeros, strict=True)
    return [
        copy(own, other.dtype) if is_ones and not own.dtype.is_float else own for own, other, is_ones in pairs
    ]


def multiply(stationary: Tensor, moving: Tensor, mask: Any, operation: Operation = _MATMUL) -> Tensor:
    stationary, moving = out_of_psum(in_lanes(stationary)), out_of_psum(in_lanes(moving))
    first = 2 if ("double_row", True) in operation.settings else 1
    shape = (math.prod(stationary.shape[first:]), *moving.shape[first:])
    window = Window.of(mask, shape)
    if window and (window.conditions or stationary.ndim > 2):
        return copy(multiply(stationary, moving, None, operation), mask=mask)
    if window:
        rows, *columns = window.slices()
        stationary, moving = stationary[:, rows], moving[(slice(None), *columns)]
    return result_of(Instruction(operation, float32, [stationary, moving], window), shape, float32, PSUM)


def accumulates(target: Tensor, asked: Any) -> bool:
    """By default a matmul adds, unless nothing has used its tile. PSUM starts as zeros in any case."""
    return bool(tile(target).storage.ids if asked is None else asked)


def multiply_any(x: Tensor, y: Tensor, is_transposed: bool, mask: Any) -> Tensor:
    """`x @ y`, with the transpose and the conversions that the Tensor engine needs first."""
    is_wide = float32 in (tile(x).dtype, tile(y).dtype)
    x, y = (copy(it) if it.buffer.memory == "psum" else it for it in (x, y))

    def widened(operand: Tensor) -> DType:
        return float32 if is_wide and operand.dtype.is_float else operand.dtype

    if not is_transposed:
        x = copy(transpose_2d(x), widened(x))
    x, y = (it if it.dtype is widened(it) else copy(it, float32) for it in (x, y))
    return multiply(x, y, mask)


def transpose(data: Tensor, dtype: Any, mask: Any, engine: Any) -> Tensor:
    data, engine = in_lanes(data), engine_name(engine)
    data = data if engine == "vector" else out_of_psum(data)
    if data.ndim > 2 and sum(size > 1 for size in data.shape[1:]) < 2:
        data = data.reshape(data.shape[0], -1)
    shape, dtype = (data.size // max(data.shape[0], 1), data.shape[0]), result_type(dtype, data.dtype)
    window = Window.of(mask, data.shape)
    if window and (window.conditions or data.ndim > 2):
        return transpose(copy(data, mask=mask), dtype, None, engine)
    source, target = (window.apply(data), window.transposed()) if window else (data, None)
    instruction = Instruction(Operation.of("transpose", engine=engine), dtype, [source], target)
    return result_of(instruction, shape, dtype, SBUF if engine == "vector" else PSUM)


def transpose_2d(x: Tensor, dtype: Any = None, mask: Any = None) -> Tensor:
    if tile(x).ndim > 2 and sum(size > 1 for size in x.shape[1:]) > 1:
        raise KernelError(
            "size-limit",
            f"this transposes the shape {x.shape}, but only two axes can be swapped",
            "Index the other axes away, or reshape the free axes into one.",
        )
    return transpose(x, dtype, mask, None)
