"""Reductions along a tile's free axes."""

import math
from typing import Any

from .assignment import masked
from .dtypes import float32
from .elementwise import copy, in_lanes, new_tile, result_type, write_unfitted
from .errors import KernelError, Unsupported, shape_mismatch
from .operands import IDENTITIES, LOGICAL, tile
from .shapes import as_tuple
from .storage import Operation
from .tensor import Tensor
from .window import Window

_BITWISE = ("bitwise_and", "bitwise_or", "bitwise_xor")
OPERATORS = (*IDENTITIES, *LOGICAL, "subtract", "abs_max", "abs_min", *_BITWISE)


def reduce(
    name: str, data: Tensor, axis: Any, keepdims: bool, dtype: Any, mask: Any, scale: float | None = 1.0
) -> Tensor:
    """With no `scale`, it divides by the number of elements, and integers give float32."""
    data = tile(data)
    data = data if data.shape == data.undivided_shape else copy(data, mask=mask)
    dtype = result_type(dtype, float32 if scale is None and not data.dtype.is_float else data.dtype)
    data = in_lanes(data)
    reduced = _free_axes(data, axis)
    kept = [axis for axis in range(data.ndim) if axis not in reduced]
    shape = tuple(
        1 if axis in reduced else size for axis, size in enumerate(data.shape) if keepdims or axis in kept
    )
    window = Window.of(mask, data.shape)
    if window and window.conditions:
        if scale is None:
            raise Unsupported("a mean under a mask that cuts across axes", "Take the sum, and divide it.")
        if name not in IDENTITIES:
            raise Unsupported(
                f"`{name}` under a mask that cuts across axes", "Use `nisa.affine_select` first."
            )
        data, window = masked(data, mask, IDENTITIES[name]), None
    data = window.apply(data) if window else data
    scale = 1 / max(math.prod(data.shape[axis] for axis in reduced), 1) if scale is None else scale
    # The machine reduces the last axes.
    source = data.rearranged(tuple(data.shape[axis] for axis in kept + reduced), kept + reduced)
    operation = Operation.of("reduce", function=name, scale=scale)
    return new_tile(operation, dtype, shape, [source], window and window.of_axes(kept))


def reduce_into(target: Tensor, name: str, data: Tensor, axis: Any, scale: float) -> None:
    """In today's package the axes are always the last ones, so the target's size says how many they are."""
    target, data = tile(target), tile(data)
    axes = _free_axes(data, axis)
    kept_sizes = {math.prod(data.shape[:kept]) for kept in range(1, data.ndim)}
    if target.shape[0] == data.shape[0] and target.size not in kept_sizes:
        raise shape_mismatch(
            f"reducing {data.shape} over the axes {axes} does not give {target.shape}",
            "Only the last axes can be reduced, and `dst` has the ones before them.",
        )
    write_unfitted(Operation.of("reduce", function=name, scale=scale), target, data)


def _free_axes(data: Tensor, axis: Any) -> list[int]:
    given = range(data.ndim) if axis is None else as_tuple(axis)
    axes = sorted({int(axis) + data.ndim * (axis < 0) for axis in given})
    if not axes or axes[0] < 1 or axes[-1] >= data.ndim:
        what = "the partition axis" if 0 in axes else f"axis {axis}"
        raise KernelError(
            "bad-axis",
            f"this reduces over {what} of the shape {data.shape}, but only free axes can be reduced",
            "To reduce across partitions, transpose first, or multiply by a column of ones.",
        )
    return axes
