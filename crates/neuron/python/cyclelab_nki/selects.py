"""Instructions that make indices, or choose between values."""

import math
from typing import Any, NamedTuple

from . import accumulators, elementwise
from .accumulators import Reduction
from .dtypes import DType, dtype_of, wider
from .elementwise import compute, result_type, scalars
from .errors import shape_mismatch
from .grids import Grid, Mask
from .operands import COMPARISONS, function_name, number, tile
from .shapes import Shape, common_shape, pair_up
from .storage import Operation
from .tensor import Tensor
from .window import Window


class Affine(NamedTuple):
    """A linear function of an element's indices: a constant, then a step and a size for each axis."""

    offset: int
    axes: tuple[tuple[int, int], ...]

    @staticmethod
    def of_pattern(shape: Shape, pattern: Any, offset: int, partition_step: int) -> "Affine":
        axes = tuple((int(step), int(size)) for step, size in pattern)
        if math.prod(size for _, size in axes) != math.prod(shape[1:]):
            raise shape_mismatch(
                f"the pattern {pattern} does not fit the shape {shape}",
                "Its sizes must multiply to the elements of a partition.",
            )
        return Affine(int(offset), ((int(partition_step), shape[0]), *axes))

    @staticmethod
    def of_grid(grid: Grid, window: Window) -> "Affine":
        """A grid's values within the box of a window."""
        grid.check_is_linear()
        steps = (*grid.steps, *[0] * len(window.box))[: len(window.box)]
        offset = grid.base + sum(step * side.start for step, side in zip(steps, window.box, strict=True))
        return Affine(offset, tuple(zip(steps, map(len, window.box), strict=True)))


def iota(indices: Affine, shape: Shape, dtype: DType, window: Window | None = None) -> Tensor:
    return compute(Operation.of("iota", indices=indices), dtype, shape, [], window)


def iota_of_grid(expression: Any, dtype: Any, mask: Any) -> Tensor:
    grid = expression if isinstance(expression, Grid) else Grid((1, 1), int(expression), (0, 0))
    window = Window(True if mask is None else mask, grid.shape)
    if window.conditions:
        return elementwise.copy(iota_of_grid(grid, dtype, None), mask=mask)
    return iota(Affine.of_grid(grid, window), grid.shape, dtype_of(dtype), None if mask is None else window)


def affine_select(
    indices: Affine, comparison: str, data: Tensor, otherwise: Any, dtype: DType, window: Window | None = None
) -> Tensor:
    operation = Operation.of(
        "affine_select", indices=indices, comparison=comparison, otherwise=number(otherwise)
    )
    return compute(operation, dtype, window.shape if window else data.shape, [data], window)


def select_by_grid(predicate: Any, data: Tensor, otherwise: Any, dtype: Any, mask: Any) -> Tensor:
    """It takes an instruction for each condition of the predicate."""
    data, dtype = elementwise.out_of_psum(tile(data)), result_type(dtype, data.dtype)
    for grid in Mask.of(predicate).conditions or [Grid((1,), 0, (0,))]:
        shape = grid.shape if pair_up(grid.shape, data.shape) else common_shape(data.shape, grid.shape)
        window = Window(True if mask is None else mask, shape)
        if window.conditions:
            return elementwise.copy(select_by_grid(predicate, data, otherwise, dtype, None), mask=mask)
        data = affine_select(Affine.of_grid(grid, window), "greater_equal", data, otherwise, dtype, window)
    return data


def range_select(
    data: Tensor, tests: Any, start: int, otherwise: Any, dtype: Any, mask: Any, reduction: Reduction
) -> Tensor:
    """Each of the two `tests` is a comparison, and the column of bounds that an index is compared with."""
    data, names = tile(data), tuple(function_name(it, COMPARISONS) for it, _ in tests)
    start += 0 if mask is None else Window(mask, data.shape).box[-1].start
    operation = Operation.of("range_select", start=int(start), comparisons=names, otherwise=number(otherwise))
    sources = [data, *(elementwise.per_partition(data, it) for _, it in tests)]
    return accumulators.compute(operation, "vector", dtype, sources, mask, reduction)


def select(
    predicate: Tensor,
    data: Tensor,
    otherwise: Any,
    is_reversed: bool,
    dtype: DType,
    mask: Any,
    reduction: Reduction,
) -> Tensor:
    (otherwise,), columns = scalars(tile(data), otherwise)
    operation = Operation.of("select", otherwise=otherwise, is_reversed=bool(is_reversed))
    return accumulators.compute(
        operation, "vector", dtype, [data, tile(predicate), *columns], mask, reduction
    )


def copy_predicated(target: Tensor, source: Any, predicate: Tensor, is_reversed: bool, mask: Any) -> None:
    target, is_tile = tile(target), isinstance(source, Tensor)
    value = None if is_tile else number(source)
    operation = Operation.of("copy_predicated", value=value, is_reversed=bool(is_reversed))
    sources = [tile(predicate), tile(source)] if is_tile else [tile(predicate)]
    elementwise.write(operation, target, sources, mask)


def where(condition: Tensor, x: Any, y: Any, dtype: Any = None, *, mask: Any = None) -> Tensor:
    tiles = [it for it in (x, y) if isinstance(it, Tensor)] or [tile(condition)]
    shape = common_shape(common_shape(tiles[0].shape, tiles[-1].shape), tile(condition).shape)
    dtype = result_type(dtype, wider(tiles[0].dtype, tiles[-1].dtype))
    if isinstance(y, Tensor):
        result = compute(elementwise.COPY, dtype, shape, [y], mask)
    else:
        result = compute(elementwise.filling(y), dtype, shape, [], mask)
    copy_predicated(result, x, condition, False, mask)
    return result
