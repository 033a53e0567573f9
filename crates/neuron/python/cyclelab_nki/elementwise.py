"""Instructions that make one element from the matching element of each source."""

import math
from collections.abc import Sequence
from typing import Any

from . import allocation
from .allocation import PSUM, SBUF
from .dtypes import DType, dtype_of, float32, wider
from .errors import Unsupported, shape_mismatch
from .instruction import Instruction
from .operands import check_partitions, engine_name, number, tile
from .recording import current
from .shapes import Shape, common_shape
from .storage import PSUM_BANK_BYTES, Operation
from .tensor import Tensor
from .window import Window

DMA, COPY = Operation("dma"), Operation("copy")
# One step of `tensor_scalar`: a function's name, its other operand, and whether they change sides.
Step = tuple[str, Any, bool]


def _issue(
    operation: Operation,
    dtype: DType,
    shape: Shape,
    sources: Sequence[Tensor],
    mask: Any,
    total: Tensor | None = None,
) -> Instruction:
    """`total` is the accumulator of the operation's reduction, if it has one."""
    fitted = [source if source.shape == shape else source.fitted(shape) for source in sources]
    if shape[0] > 1 and not operation.op.startswith("dma"):
        fitted = [_spread(source) if source.strides[0] == 0 else source for source in fitted]
    window = mask if mask is None or isinstance(mask, Window) else Window(mask, shape)
    if window:
        fitted = [window.apply(it) for it in fitted]
    if total is not None:
        if window and window.conditions:
            raise Unsupported(
                "a reduction under a mask that cuts across axes", "Use `nisa.affine_select` first."
            )
        fitted.insert(0, total[window.slices()[0]] if window else total)
    return Instruction(operation, dtype, fitted, window)


def compute(
    operation: Operation,
    dtype: DType,
    shape: Shape,
    sources: Sequence[Tensor],
    mask: Any,
    total: Tensor | None = None,
) -> Tensor:
    """An instruction whose sources are fitted to `shape`, and whose result is a new tile."""
    return allocation.result_of(_issue(operation, dtype, shape, sources, mask, total), shape, dtype, SBUF)


def like_first(operation: Operation, dtype: Any, sources: Sequence[Tensor], mask: Any) -> Tensor:
    """Like `compute`, with the shape of the first source, and its type unless there is a `dtype`."""
    return compute(operation, result_type(dtype, sources[0].dtype), sources[0].undivided_shape, sources, mask)


def write(operation: Operation, target: Tensor, sources: Sequence[Tensor], mask: Any) -> None:
    """An instruction whose sources are fitted to its `target`."""
    _issue(operation, target.dtype, target.shape, sources, mask).write(target)


def new_tile(
    operation: Operation, dtype: DType, shape: Shape, sources: Sequence[Tensor], window: Window | None
) -> Tensor:
    """Like `compute`, for sources that have shapes of their own."""
    return allocation.result_of(Instruction(operation, dtype, sources, window), shape, dtype, SBUF)


def write_unfitted(operation: Operation, target: Tensor, *operands: Tensor) -> None:
    """Like `write`, for operands that have shapes of their own. Any further results lead its sources."""
    Instruction(operation, tile(target).dtype, [tile(it) for it in operands], None).write(tile(target))


def in_lanes(given: Tensor) -> Tensor:
    """An operand with a free axis, and with its own data in each partition, as an engine needs it."""
    operand = tile(given)
    operand = operand if operand.ndim > 1 else operand.stretched((*operand.shape, 1))
    return _spread(operand) if operand.strides[0] == 0 and operand.shape[0] > 1 else operand


def _spread(source: Tensor) -> Tensor:
    """Copies one partition to many. Only the Tensor engine can, as a product with ones."""
    if source.storage.buffer.memory == "hbm" or not source.size:
        return source
    moving = [axis for axis, stride in enumerate(source.strides) if stride and source.shape[axis] > 1]
    row = source.rearranged((1, *(source.shape[axis] for axis in moving), 1), [None, *moving, None])
    row = row if len(moving) < 2 and source.storage.buffer.memory == "sbuf" else copy(row)
    row, partitions = row.reshape(1, row.size), source.shape[0]
    whole = allocation.temporary((partitions, row.size), source.dtype)
    columns = PSUM_BANK_BYTES // 4
    for start in range(0, row.size, columns):
        part = slice(start, min(start + columns, row.size))
        instruction = Instruction(Operation("broadcast"), source.dtype, [row[:, part]], None)
        shape = (partitions, part.stop - start)
        whole[:, part] = allocation.result_of(instruction, shape, source.dtype, PSUM)
    sizes = [size if axis in moving else 1 for axis, size in enumerate(source.shape)]
    return whole.reshape(partitions, *sizes[1:]).stretched(source.shape)


def result_type(dtype: Any, usual: DType) -> DType:
    return usual if dtype is None else dtype_of(dtype)


def copy(source: Tensor, dtype: Any = None, mask: Any = None, engine: Any = None) -> Tensor:
    source = tile(source)
    operation = COPY if engine is None else COPY.with_settings(engine=engine_name(engine))
    return like_first(operation, dtype, [source], mask)


def out_of_psum(operand: Tensor) -> Tensor:
    """For an engine that cannot read PSUM. The old compiler copies such an operand to SBUF by itself."""
    is_copied = operand.storage.buffer.memory == "psum" and not current().is_current_package
    return copy(operand) if is_copied else operand


def filling(value: Any, engine: Any = None) -> Operation:
    return Operation.of("fill", value=number(value), engine=engine_name(engine))


def fill(target: Tensor, value: Any, mask: Any = None) -> None:
    write(filling(value), target, [], mask)


def per_partition(data: Tensor, operand: Tensor) -> Tensor:
    operand = tile(operand)
    if operand.size != operand.shape[0]:
        raise shape_mismatch(
            f"this operand is {operand.shape}, but must be a number or one value for each partition",
            "For two whole tiles, use `nisa.tensor_tensor`.",
        )
    check_partitions(data, operand)
    return operand


def scalars(data: Tensor, *operands: Any) -> tuple[list[Any], list[Tensor]]:
    """For numbers or columns: each as a form has it, which is `None` for a column, and then the columns."""
    columns = [per_partition(data, it) for it in operands if isinstance(it, Tensor)]
    return [None if isinstance(it, Tensor) else number(it) for it in operands], columns


def with_scalars(data: Tensor, steps: Sequence[Step], dtype: DType, mask: Any, engine: Any = None) -> Tensor:
    columns = [operand for _, operand, _ in steps if isinstance(operand, Tensor)]
    recorded = tuple(
        (name, None if isinstance(it, Tensor) else number(it), bool(swap)) for name, it, swap in steps
    )
    operation = Operation.of("tensor_scalar", steps=recorded, engine=engine_name(engine))
    return compute(operation, dtype, data.undivided_shape, [data, *columns], mask)


def combine(
    name: str, first: Any, second: Any, dtype: Any = None, mask: Any = None, is_direct: bool = False
) -> Tensor:
    """Any two tiles or numbers, by whichever instruction suits their shapes.

    With `is_direct` the kernel has named the instruction, so its operands pair up wherever they can, and are
    used where they lie. Otherwise axes of size 1 stretch first, and a second tile in PSUM goes to SBUF.
    """
    if not isinstance(second, Tensor) or not isinstance(first, Tensor):
        is_reversed = not isinstance(first, Tensor)
        data, scalar = (tile(second), first) if is_reversed else (tile(first), second)
        is_whole = data.dtype.is_float or (name != "divide" and hasattr(scalar, "__index__"))
        usual = data.dtype if is_whole else float32
        return with_scalars(data, [(name, scalar, is_reversed)], result_type(dtype, usual), mask)
    first, second = tile(first), tile(second)
    shape = common_shape(first.undivided_shape, second.undivided_shape, stretches_first=not is_direct)
    usual = wider(first.dtype, second.dtype)
    dtype = result_type(dtype, usual if usual.is_float or name != "divide" else float32)
    for data, column, is_reversed in ((first, second, False), (second, first, True)):
        if column.size == column.shape[0] and math.prod(shape) > shape[0]:
            return with_scalars(data.fitted(shape), [(name, column, is_reversed)], dtype, mask)
    if not is_direct and first.buffer.memory == second.buffer.memory == "psum":
        unrounded = float32 if second.dtype.is_float else second.dtype
        second = compute(COPY, unrounded, shape, [second], mask)
    return compute(Operation.of("tensor_tensor", function=name), dtype, shape, [first, second], mask)
