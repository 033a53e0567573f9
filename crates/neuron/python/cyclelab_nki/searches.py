"""Instructions whose results have a shape of their own: statistics, searches, gathers and shuffles."""

import math
from collections.abc import Sequence
from typing import Any

from . import allocation
from .dtypes import DType, float32, uint32
from .elementwise import new_tile, result_type, write_unfitted
from .errors import Unsupported, shape_mismatch
from .operands import function_name, number, tile
from .shapes import Shape
from .storage import Operation
from .tensor import Tensor
from .window import Window

# How many values Vector searches for at once, and how many partitions each of GpSimd's processors reaches.
SOUGHT, GROUP = 8, 16
QUADRANT = 32


def _make(operation: Operation, dtype: DType, free: Shape, sources: Sequence[Tensor], mask: Any) -> Tensor:
    """A result with the partitions of the first source and `free` axes. The mask is on that source."""
    first, *rest = map(tile, sources)
    shape, window = (first.shape[0], *free), Window.of(mask, first.shape)
    if window and window.conditions:
        raise Unsupported(
            f"a mask that cuts across axes, in `{operation.op}`", "Use `nisa.affine_select` first."
        )
    if window:
        first, rest = window.apply(first), [it[window.slices()[0]] for it in rest]
        window = window.of_rows(shape)
    return new_tile(operation, dtype, shape, [first, *rest], window)


def bn_stats(data: Tensor, *, mask: Any = None, dtype: Any = None) -> Tensor:
    return _make(Operation("bn_stats"), result_type(dtype, float32), (6,), [data], mask)


def bn_aggr(data: Tensor, *, mask: Any = None, dtype: Any = None) -> Tensor:
    return _make(Operation("bn_aggr"), result_type(dtype, float32), (2,), [data], mask)


def max8(src: Tensor, *, mask: Any = None, dtype: Any = None) -> Tensor:
    return _make(Operation("max8"), result_type(dtype, tile(src).dtype), (SOUGHT,), [src], mask)


def nc_find_index8(data: Tensor, vals: Tensor, *, mask: Any = None, dtype: Any = None) -> Tensor:
    return _make(Operation("find_index8"), result_type(dtype, uint32), (SOUGHT,), [data, vals], mask)


def nc_match_replace8(
    data: Tensor,
    vals: Tensor,
    imm: float,
    dst_idx: Tensor | None = None,
    *,
    mask: Any = None,
    dtype: Any = None,
) -> Tensor:
    data, dtype = tile(data), result_type(dtype, data.dtype)
    if dst_idx is None:
        dst_idx = allocation.temporary((data.shape[0], SOUGHT), uint32)
    sources, window = [tile(dst_idx), data, tile(vals)], Window.of(mask, data.shape)
    if window:
        sources = [window.apply(it) if it is data else it[window.slices()[0]] for it in sources]
    return new_tile(Operation.of("match_replace8", value=number(imm)), dtype, data.shape, sources, window)


def gather_flattened(
    data: Tensor, indices: Tensor, axis: int = 0, dtype: Any = None, *, mask: Any = None
) -> Tensor:
    data, indices, dtype = tile(data), tile(indices), result_type(dtype, data.dtype)
    window = Window.of(mask, indices.shape)
    sources = [data[window.slices()[0]], window.apply(indices)] if window else [data, indices]
    return new_tile(Operation("gather"), dtype, indices.shape, sources, window)


def local_gather(
    src_buffer: Tensor,
    index: Tensor,
    num_elem_per_idx: int = 1,
    num_valid_indices: int | None = None,
    *,
    mask: Any = None,
) -> Tensor:
    count = num_valid_indices or GROUP * math.prod(tile(index).shape[1:])
    free = (count,) if num_elem_per_idx == 1 else (count, num_elem_per_idx)
    operation = Operation.of("local_gather", run=int(num_elem_per_idx))
    return _make(operation, src_buffer.dtype, free, [src_buffer, index], mask)


def sequence_bounds(segment_ids: Tensor, *, dtype: Any = None) -> Tensor:
    ids = tile(segment_ids)
    return _make(
        Operation("sequence_bounds"), result_type(dtype, ids.dtype), (2, *ids.shape[1:]), [ids], None
    )


def tensor_partition_reduce(op: Any, data: Tensor, *, mask: Any = None, dtype: Any = None) -> Tensor:
    data, dtype = tile(data), result_type(dtype, data.dtype)
    name = function_name(op, ("add", "average", "maximum", "bitwise_or", "bitwise_and"))
    shape, window = (1, *data.shape[1:]), Window.of(mask, data.shape)
    if window:
        data, window.shape, window.box[0] = window.apply(data), shape, range(min(len(window.box[0]), 1))
    scale = 1 / max(data.shape[0], 1) if name == "average" else 1.0
    operation = Operation.of("partition_reduce", function=name.replace("average", "add"), scale=scale)
    return new_tile(operation, dtype, shape, [data], window)


def shuffle(target: Tensor, source: Tensor, order: Any) -> None:
    order = tuple(map(int, order))
    if len(order) != QUADRANT or not all(0 <= it <= 255 for it in order):
        raise shape_mismatch(
            "this is not a shuffle's mask", "Give 32 partitions from 0 to 31, or 255 to leave one alone."
        )
    write_unfitted(Operation.of("shuffle", order=order), target, source)
