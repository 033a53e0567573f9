"""Instructions whose results have a shape of their own: statistics, searches, gathers and shuffles."""

import math
from collections.abc import Sequence
from typing import Any

from . import allocation
from .dtypes import DType, float32, uint32
from .elementwise import result_type
from .errors import Unsupported, shape_mismatch
from .instruction import Instruction
from .operands import function_name, number, tile
from .shapes import Shape
from .storage import SBUF, Operation
from .tensor import Tensor
from .window import Window

# How many values Vector searches for at once, and how many partitions each of GpSimd's processors reaches.
SOUGHT, GROUP = 8, 16
QUADRANT = 32


def _make(operation: Operation, dtype: DType, free: Shape, sources: Sequence[Tensor], mask: Any) -> Tensor:
    """A result with the partitions of the first source and `free` axes. The mask is on that source."""
    first, *rest = map(tile, sources)
    shape, window = (first.shape[0], *free), None if mask is None else Window(mask, first.shape)
    if window and window.conditions:
        raise Unsupported(
            f"a mask that cuts across axes, in `{operation[0][1]}`", "Use `nisa.affine_select` first."
        )
    if window:
        first, rest, window = (
            window.apply(first),
            [it[window.slices()[0]] for it in rest],
            window.of_rows(shape),
        )
    return allocation.result_of(Instruction(operation, dtype, [first, *rest], window), shape, dtype, SBUF)


def bn_stats(data: Tensor, *, mask: Any = None, dtype: Any = None) -> Tensor:
    return _make((("op", "bn_stats"),), result_type(dtype, float32), (6,), [data], mask)


def bn_aggr(data: Tensor, *, mask: Any = None, dtype: Any = None) -> Tensor:
    return _make((("op", "bn_aggr"),), result_type(dtype, float32), (2,), [data], mask)


def max8(src: Tensor, *, mask: Any = None, dtype: Any = None) -> Tensor:
    return _make((("op", "max8"),), result_type(dtype, tile(src).dtype), (SOUGHT,), [src], mask)


def nc_find_index8(data: Tensor, vals: Tensor, *, mask: Any = None, dtype: Any = None) -> Tensor:
    return _make((("op", "find_index8"),), result_type(dtype, uint32), (SOUGHT,), [data, vals], mask)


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
    places = (
        allocation.declare((data.shape[0], SOUGHT), uint32, SBUF, "result")
        if dst_idx is None
        else tile(dst_idx)
    )
    sources, window = [places, data, tile(vals)], None if mask is None else Window(mask, data.shape)
    if window:
        sources = [window.apply(it) if it is data else it[window.slices()[0]] for it in sources]
    instruction = Instruction((("op", "match_replace8"), ("value", number(imm))), dtype, sources, window)
    return allocation.result_of(instruction, data.shape, dtype, SBUF)


def gather_flattened(
    data: Tensor, indices: Tensor, axis: int = 0, dtype: Any = None, *, mask: Any = None
) -> Tensor:
    data, indices, dtype = tile(data), tile(indices), result_type(dtype, data.dtype)
    window = None if mask is None else Window(mask, indices.shape)
    sources = [data[window.slices()[0]], window.apply(indices)] if window else [data, indices]
    return allocation.result_of(
        Instruction((("op", "gather"),), dtype, sources, window), indices.shape, dtype, SBUF
    )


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
    return _make(
        (("op", "local_gather"), ("run", int(num_elem_per_idx))),
        src_buffer.dtype,
        free,
        [src_buffer, index],
        mask,
    )


def sequence_bounds(segment_ids: Tensor, *, dtype: Any = None) -> Tensor:
    ids = tile(segment_ids)
    return _make(
        (("op", "sequence_bounds"),), result_type(dtype, ids.dtype), (2, *ids.shape[1:]), [ids], None
    )


def tensor_partition_reduce(op: Any, data: Tensor, *, mask: Any = None, dtype: Any = None) -> Tensor:
    data, dtype = tile(data), result_type(dtype, data.dtype)
    name = function_name(op, ("add", "average", "maximum", "bitwise_or", "bitwise_and"))
    shape, window = (1, *data.shape[1:]), None if mask is None else Window(mask, data.shape)
    if window:
        data, window.shape, window.box[0] = window.apply(data), shape, range(min(len(window.box[0]), 1))
    scale = 1 / max(data.shape[0], 1) if name == "average" else 1.0
    operation = (("op", "partition_reduce"), ("function", name.replace("average", "add")), ("scale", scale))
    return allocation.result_of(Instruction(operation, dtype, [data], window), shape, dtype, SBUF)


def shuffle(target: Tensor, source: Tensor, order: Any) -> None:
    order = tuple(map(int, order))
    if len(order) != QUADRANT or not all(0 <= it <= 255 for it in order):
        raise shape_mismatch(
            "this is not a shuffle's mask", "Give 32 partitions from 0 to 31, or 255 to leave one alone."
        )
    write((("op", "shuffle"), ("order", order)), target, source)


def write(operation: Operation, target: Tensor, *operands: Tensor) -> None:
    """An instruction with no mask. Its further results lead its sources."""
    Instruction(operation, tile(target).dtype, [tile(it) for it in operands], None).write(tile(target))
